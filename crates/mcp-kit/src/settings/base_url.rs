//! The instance's address.

use url::{ParseError, Url};

use super::{Environment, SettingsError, error::invalid};
use crate::upstream::is_loopback;

pub(super) fn read(
    environment: &Environment,
    warnings: &mut Vec<String>,
) -> Result<Option<Url>, SettingsError> {
    let Some(value) = environment.get("URL") else {
        return Ok(None);
    };
    let profile = environment.profile;
    let refuse = |fault: &str| {
        invalid(
            environment,
            "URL",
            format!("{fault}. It should look like {}.", profile.example_url),
        )
    };

    let mut url = match Url::parse(value) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        Ok(_) | Err(ParseError::RelativeUrlWithoutBase) => {
            return Err(refuse("must start with http:// or https://"));
        }
        Err(error) => return Err(refuse(&format!("is not a URL ({error})"))),
    };
    if !url.username().is_empty() || url.password().is_some() {
        let headers = profile.variable("HEADERS");
        return Err(refuse(&format!(
            "must not hold credentials; those of a proxy belong in {headers}"
        )));
    }
    if url.query().is_some() || url.fragment().is_some() {
        return Err(refuse("must not have a query (?) or a fragment (#)"));
    }

    let path = url.path().trim_end_matches('/');
    let path = profile
        .api_path
        .and_then(|api_path| path.strip_suffix(api_path))
        .unwrap_or(path)
        .to_owned();
    url.set_path(&path);

    if url.scheme() == "http" && !is_loopback(&url) {
        let exposed = if profile.token.is_some() {
            "the token and all content travel"
        } else {
            "all content travels"
        };
        warnings.push(format!(
            "{} is plain http to another machine: {exposed} unencrypted.",
            profile.variable("URL")
        ));
    }
    Ok(Some(url))
}
