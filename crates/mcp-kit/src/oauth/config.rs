//! The sign-in settings, and what clients are told about them (RFC 9728).

use reqwest::Certificate;
use serde_json::{Value, json};
use url::Url;

use crate::upstream::is_loopback;

#[derive(Debug, Clone)]
pub(crate) struct OAuthConfig {
    /// As it was typed, since clients compare it with the provider's own spelling.
    pub(crate) issuer: String,
    pub(crate) issuer_url: Url,
    pub(crate) public_url: Url,
    pub(crate) audience: Option<String>,
    /// Subjects and e-mail addresses.
    pub(crate) users: Vec<String>,
    pub(crate) extra_roots: Vec<Certificate>,
}

impl OAuthConfig {
    pub(crate) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

    /// Whether tokens and keys may travel to or from this address.
    pub(crate) fn is_secure(url: &Url) -> bool {
        url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
    }

    pub(crate) fn metadata(&self) -> Value {
        json!({
            "resource": self.resource(),
            "authorization_servers": [self.issuer],
            "scopes_supported": self.scopes(),
            "bearer_methods_supported": ["header"],
        })
    }

    /// The parameters of `WWW-Authenticate` that tell a client how to sign in.
    pub(crate) fn challenge(&self) -> String {
        format!(
            r#"resource_metadata="{}{}{}", scope="{}""#,
            self.public_url.origin().ascii_serialization(),
            Self::METADATA_PATH,
            self.public_url.path().trim_end_matches('/'),
            self.scopes().join(" ")
        )
    }

    /// Clients ask for a token under the address from our metadata or the one that they were
    /// given, and some add a slash. All of these are this server's.
    pub(super) fn audiences(&self) -> Vec<String> {
        if let Some(audience) = &self.audience {
            return vec![audience.clone()];
        }
        let resource = self.resource();
        let endpoint = (!resource.ends_with("/mcp")).then(|| format!("{resource}/mcp"));
        [resource.to_owned()]
            .into_iter()
            .chain(endpoint)
            .flat_map(|address| [address.clone(), address + "/"])
            .collect()
    }

    pub(super) fn admits(&self, subject: &str, verified_email: Option<&str>) -> bool {
        let is_email =
            |user: &str| verified_email.is_some_and(|email| email.eq_ignore_ascii_case(user));
        self.users
            .iter()
            .any(|user| user == subject || (user.contains('@') && is_email(user)))
    }

    fn resource(&self) -> &str {
        self.public_url.as_str().trim_end_matches('/')
    }

    fn scopes(&self) -> &'static [&'static str] {
        if self.users.iter().any(|user| user.contains('@')) {
            &["openid", "email"]
        } else {
            &["openid"]
        }
    }
}
