//! The headers sent with every request: the access token, and what a proxy asks for.

use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

use super::{Environment, SettingsError, error::invalid};
use crate::{TokenProfile, redact::Redactor};

/// Set by the client for each request; a fixed value would break it.
const RESERVED: [HeaderName; 4] = [
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// Their values, such as `application/json` or a host name, are ordinary text that must not be masked.
const NOT_SECRET: [&str; 9] = [
    "accept",
    "accept-language",
    "content-type",
    "host",
    "origin",
    "referer",
    "user-agent",
    "x-forwarded-host",
    "x-forwarded-proto",
];

pub(super) fn read(
    environment: &Environment,
    redactor: &mut Redactor,
    warnings: &mut Vec<String>,
) -> Result<HeaderMap, SettingsError> {
    let mut headers = proxy_headers(environment, redactor)?;
    if let Some(profile) = &environment.profile.token
        && let Some(value) = environment.get("TOKEN")
    {
        let token = value.strip_prefix("Bearer ").unwrap_or(value).trim_start();
        redactor.add(token);
        if !token.starts_with(profile.starts_with) {
            warnings.push(format!(
                "{} does not start with \"{}\", so it may be a password or a cookie. Tokens come from {}.",
                environment.profile.variable("TOKEN"),
                profile.starts_with,
                profile.source
            ));
        }
        add_token(&mut headers, token, profile).ok_or_else(|| {
            invalid(
                environment,
                "TOKEN",
                "holds a line break or another control character. Paste it again.",
            )
        })?;
    }
    Ok(headers)
}

fn proxy_headers(
    environment: &Environment,
    redactor: &mut Redactor,
) -> Result<HeaderMap, SettingsError> {
    let Some(json) = environment.get("HEADERS") else {
        return Ok(HeaderMap::new());
    };
    let refuse = |fault: &str| {
        invalid(
            environment,
            "HEADERS",
            format!("{fault}. It should look like {{\"Header-Name\": \"value\"}}."),
        )
    };
    let entries: Map<String, Value> =
        serde_json::from_str(json).map_err(|_| refuse("is not a JSON object"))?;

    let mut headers = HeaderMap::new();
    for (number, (name, value)) in (1..).zip(&entries) {
        let name = HeaderName::try_from(name.trim())
            .ok()
            .filter(|name| !RESERVED.contains(name));
        let name = name
            .ok_or_else(|| refuse(&format!("has a name in entry {number} that cannot be set")))?;
        let text = value.as_str().map(str::trim);
        let value = text
            .and_then(sensitive)
            .ok_or_else(|| refuse(&format!("needs one line of text in entry {number}")))?;
        if !NOT_SECRET.contains(&name.as_str()) {
            redactor.add(text.unwrap_or_default());
        }
        headers
            .try_insert(name, value)
            .map_err(|_| refuse("has too many entries"))?;
    }
    Ok(headers)
}

fn add_token(headers: &mut HeaderMap, token: &str, profile: &TokenProfile) -> Option<()> {
    if !headers.contains_key(header::AUTHORIZATION) {
        headers.insert(
            header::AUTHORIZATION,
            sensitive(&format!("Bearer {token}"))?,
        );
        return Some(());
    }
    // Basic authentication at a proxy has taken the header.
    let given = headers
        .get(header::COOKIE)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let cookies: Vec<_> = given
        .into_iter()
        .chain(profile.cookies.iter().map(|name| format!("{name}={token}")))
        .collect();
    headers.insert(header::COOKIE, sensitive(&cookies.join("; "))?);
    Some(())
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}
