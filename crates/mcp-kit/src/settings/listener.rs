//! Where, and for whom, MCP is served over HTTP.

use std::net::{Ipv4Addr, SocketAddr};

use axum::http::uri::Authority;
use secrecy::SecretString;

use super::{
    environment::Environment,
    error::{SettingsError, invalid},
    oauth::public_url,
};
use crate::{oauth::OAuthConfig, redact::Redactor};

const MIN_TOKEN_LENGTH: usize = 32;
const LOOPBACK_NAMES: &str = "localhost,127.0.0.1,[::1]";

#[derive(Debug, Clone)]
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    pub(crate) token: Option<SecretString>,
    pub(crate) oauth: Option<OAuthConfig>,
    pub(crate) allowed_hosts: Vec<Authority>,
}

pub(super) fn read(
    environment: &Environment,
    oauth: Option<&OAuthConfig>,
    redactor: &mut Redactor,
) -> Result<Option<Listener>, SettingsError> {
    let Some(address) = environment.get("HTTP_ADDR") else {
        return Ok(None);
    };
    let address = parse_address(address).ok_or_else(|| {
        invalid(
            environment,
            "HTTP_ADDR",
            "must be an IP address and a port, such as 127.0.0.1:8080.",
        )
    })?;

    // Needed on loopback too: any program or web page on the machine can reach that.
    let token = match environment.get("HTTP_TOKEN") {
        Some(token) if is_strong(token) => {
            redactor.add(token);
            Some(token.into())
        }
        None if oauth.is_some() => None,
        _ => {
            let complaint = format!(
                "must be {MIN_TOKEN_LENGTH} or more ASCII characters without spaces; `openssl rand -hex 32` \
                 makes one. Serving HTTP needs it, or sign-in through {}.",
                environment.profile.variable("OAUTH_ISSUER")
            );
            return Err(invalid(environment, "HTTP_TOKEN", complaint));
        }
    };

    let hosts = environment
        .get("HTTP_ALLOWED_HOSTS")
        .unwrap_or(LOOPBACK_NAMES);
    let mut allowed_hosts = parse_hosts(hosts).ok_or_else(|| {
        invalid(
            environment,
            "HTTP_ALLOWED_HOSTS",
            "must list host names without a scheme or *, such as mcp.example.net,localhost.",
        )
    })?;
    let public_host =
        public_url(environment)?.and_then(|url| url.authority().parse::<Authority>().ok());
    allowed_hosts.extend(public_host);
    Ok(Some(Listener {
        address,
        token,
        oauth: oauth.cloned(),
        allowed_hosts,
    }))
}

fn is_strong(token: &str) -> bool {
    token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic())
}

fn parse_address(text: &str) -> Option<SocketAddr> {
    let loopback_port = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse::<u16>();
    loopback_port
        .map(|port| (Ipv4Addr::LOCALHOST, port).into())
        .ok()
        .or_else(|| text.parse().ok())
}

/// Never empty: the transport would take an empty list as "any host".
fn parse_hosts(list: &str) -> Option<Vec<Authority>> {
    let entries = list
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty());
    let hosts: Vec<Authority> = entries
        .map(|entry| entry.parse().ok().filter(|_| !entry.contains(['*', '@'])))
        .collect::<Option<_>>()?;
    (!hosts.is_empty()).then_some(hosts)
}
