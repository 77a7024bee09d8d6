//! Where, and for whom, MCP is served over HTTP.

use std::net::{Ipv4Addr, SocketAddr};

use axum::http::uri::Authority;
use secrecy::SecretString;

use super::{Environment, SettingsError, error::invalid};
use crate::redact::Redactor;

const SHORTEST_TOKEN: usize = 32;
const LOOPBACK_NAMES: &str = "localhost,127.0.0.1,[::1]";

#[derive(Debug, Clone)]
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    pub(crate) token: SecretString,
    pub(crate) allowed_hosts: Vec<Authority>,
}

pub(super) fn read(
    environment: &Environment,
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

    // On loopback too: any program or web page on the machine can reach that.
    let is_usable = |token: &&str| {
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())
    };
    let token = environment
        .get("HTTP_TOKEN")
        .filter(is_usable)
        .ok_or_else(|| {
            let complaint = format!(
                "must be set to serve HTTP: {SHORTEST_TOKEN} or more ASCII characters \
             without spaces. `openssl rand -hex 32` makes one."
            );
            invalid(environment, "HTTP_TOKEN", complaint)
        })?;
    redactor.add(token);

    let hosts = environment
        .get("HTTP_ALLOWED_HOSTS")
        .unwrap_or(LOOPBACK_NAMES);
    let allowed_hosts = parse_hosts(hosts).ok_or_else(|| {
        invalid(
            environment,
            "HTTP_ALLOWED_HOSTS",
            "must list host names without a scheme or *, such as mcp.example.net,localhost.",
        )
    })?;
    Ok(Some(Listener {
        address,
        token: token.into(),
        allowed_hosts,
    }))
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
