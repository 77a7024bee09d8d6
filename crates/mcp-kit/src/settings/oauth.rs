//! The server's public address, and sign-in through a provider.

use reqwest::Certificate;
use url::Url;

use super::{
    environment::Environment,
    error::{SettingsError, invalid},
};
use crate::oauth::OAuthConfig;

const ISSUER: &str = "OAUTH_ISSUER";
const USERS: &str = "OAUTH_USERS";
const AUDIENCE: &str = "OAUTH_AUDIENCE";
const PUBLIC_URL: &str = "HTTP_PUBLIC_URL";

pub(super) fn public_url(environment: &Environment) -> Result<Option<Url>, SettingsError> {
    let complaint = "must be the address that clients use, such as https://mcp.example.net/mcp.";
    environment
        .get(PUBLIC_URL)
        .map(|value| plain_url(value).ok_or_else(|| invalid(environment, PUBLIC_URL, complaint)))
        .transpose()
}

pub(super) fn read(
    environment: &Environment,
    extra_roots: &[Certificate],
    warnings: &mut Vec<String>,
) -> Result<Option<OAuthConfig>, SettingsError> {
    let refuse = |suffix, complaint: &str| invalid(environment, suffix, complaint);
    let Some(issuer) = environment.get(ISSUER) else {
        return match environment.get(USERS).or(environment.get(AUDIENCE)) {
            Some(_) => Err(refuse(
                ISSUER,
                "must be set for the other sign-in settings to apply.",
            )),
            None => Ok(None),
        };
    };
    let issuer_url = plain_url(issuer).filter(OAuthConfig::is_secure).ok_or_else(|| {
        refuse(
            ISSUER,
            "must be the provider's issuer, such as https://auth.example.net. Plain http works only on loopback.",
        )
    })?;
    let public_url = public_url(environment)?.ok_or_else(|| {
        refuse(
            PUBLIC_URL,
            "must be set for sign-in: the address that clients use, such as https://mcp.example.net/mcp.",
        )
    })?;
    if !OAuthConfig::is_secure(&public_url) {
        warnings.push(format!(
            "{} is plain http: access tokens travel unencrypted, and most clients will not sign in.",
            environment.profile.variable(PUBLIC_URL)
        ));
    }
    let users: Vec<_> = environment
        .raw(USERS)
        .split([',', '\n'])
        .map(|user| user.trim().to_owned())
        .filter(|user| !user.is_empty())
        .collect();
    if users.is_empty() || users.iter().any(|user| user.contains('*')) {
        return Err(refuse(
            USERS,
            "must list who may sign in: subjects or verified e-mail addresses, comma-separated and without *.",
        ));
    }
    Ok(Some(OAuthConfig {
        issuer: issuer.to_owned(),
        issuer_url,
        public_url,
        audience: environment.get(AUDIENCE).map(str::to_owned),
        users,
        extra_roots: extra_roots.to_vec(),
    }))
}

/// A web address without credentials, a query or a fragment.
fn plain_url(value: &str) -> Option<Url> {
    Url::parse(value).ok().filter(|url| {
        matches!(url.scheme(), "http" | "https")
            && !url.authority().contains('@')
            && url.query().is_none()
            && url.fragment().is_none()
    })
}
