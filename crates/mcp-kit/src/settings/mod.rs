//! From environment variables to validated settings. No message repeats a value that could be a secret.

mod base_url;
mod credentials;
mod environment;
mod error;
mod listener;
mod oauth;
#[cfg(test)]
mod tests;
mod tls;

use std::{
    collections::HashMap,
    io,
    path::{self, Path, PathBuf},
};

use self::environment::strict_switch;
pub(crate) use self::{environment::Environment, error::SettingsError, listener::Listener};
use crate::{
    Profile,
    catalogue::Filter,
    oauth::OAuthConfig,
    redact::{Redactor, shown},
    upstream::Connection,
};

/// Everything that the environment decides.
#[derive(Debug)]
pub(crate) struct Settings {
    pub(crate) connection: Result<Connection, NotSetUp>,
    pub(crate) filter: Filter,
    pub(crate) elicitation: bool,
    pub(crate) listener: Option<Listener>,
    pub(crate) oauth: Option<OAuthConfig>,
    pub(crate) redactor: Redactor,
    /// The server's own.
    pub(crate) variables: HashMap<&'static str, String>,
}

/// A required variable is missing. The server still lists its tools, so that it can be inspected.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotSetUp(String);

impl Settings {
    pub(crate) fn read(
        environment: &Environment,
        warnings: &mut Vec<String>,
    ) -> Result<Self, SettingsError> {
        let mut redactor = Redactor::default();
        let url = base_url::read(environment, warnings)?;
        let headers = credentials::read(environment, &mut redactor, warnings)?;
        let tls = tls::read(environment, url.as_ref(), warnings)?;
        let oauth = oauth::read(environment, &tls.extra_roots, warnings)?;
        let lacks_token = environment.profile.token.is_some() && environment.get("TOKEN").is_none();
        let connection = match url {
            Some(url) if !lacks_token => Ok(Connection { url, headers, tls }),
            url => Err(NotSetUp::new(
                environment.profile,
                url.is_none(),
                lacks_token,
            )),
        };
        let filter = Filter {
            prefix: environment.profile.prefix,
            read_only: read_only(environment, warnings),
            extra: strict_switch(environment, "EXTRA_TOOLS", warnings),
            allow: environment.raw("ALLOW_TOOLS").to_owned(),
            deny: environment.raw("DENY_TOOLS").to_owned(),
        };
        let elicitation = elicitation(environment, warnings)?;
        let listener = listener::read(environment, oauth.as_ref(), &mut redactor)?;
        let variables = environment.profile.variables.iter();
        let variables = variables
            .filter_map(|&(suffix, _)| Some((suffix, environment.get(suffix)?.to_owned())));
        Ok(Self {
            variables: variables.collect(),
            connection,
            filter,
            elicitation,
            listener,
            oauth,
            redactor,
        })
    }
}

impl NotSetUp {
    fn new(profile: &Profile, lacks_url: bool, lacks_token: bool) -> Self {
        let Profile {
            product,
            prefix,
            example_url,
            token,
            ..
        } = profile;
        let url = lacks_url.then(|| {
            format!("{prefix}_URL to the address of your {product}, such as {example_url}")
        });
        let token = token.as_ref().filter(|_| lacks_token);
        let token = token.map(|token| format!("{prefix}_TOKEN to a token from {}", token.source));
        let steps = url
            .into_iter()
            .chain(token)
            .collect::<Vec<_>>()
            .join(", and ");
        Self(format!(
            "This server is not set up. In its environment, set {steps}. Then start it again."
        ))
    }
}

/// The absolute path that a setting means. A client's settings file passes no shell, so a `~`
/// arrives as it was typed.
pub fn typed_path(value: &str) -> io::Result<PathBuf> {
    match (Path::new(value).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => Ok(home.join(rest)),
        _ => path::absolute(value),
    }
}

/// A protection: a typo must not leave it off.
fn read_only(environment: &Environment, warnings: &mut Vec<String>) -> bool {
    let value = environment.get("READ_ONLY").unwrap_or("false");
    match value.to_lowercase().as_str() {
        "false" | "0" | "no" | "off" => false,
        "true" | "1" | "yes" => true,
        _ => {
            let variable = environment.profile.variable("READ_ONLY");
            warnings.push(format!(
                "{variable} has an unusual value{}, which counts as on.",
                shown(value)
            ));
            true
        }
    }
}

/// On by default, so a typo must not pass for "off".
fn elicitation(
    environment: &Environment,
    warnings: &mut Vec<String>,
) -> Result<bool, SettingsError> {
    let value = environment.unprefixed("ELICITATION").unwrap_or("true");
    let is_on: bool = value
        .to_lowercase()
        .parse()
        .map_err(|_| SettingsError::Invalid {
            variable: "ELICITATION".to_owned(),
            complaint: format!(
                "has an unknown value{}. Set it to true or false.",
                shown(value)
            ),
        })?;
    if !is_on {
        warnings.push(
            "ELICITATION is false: guarded tools hand out a confirmation token and show no dialog."
                .to_owned(),
        );
    }
    Ok(is_on)
}
