//! The fixed facts of a server, from which settings, help and messages derive.

use std::time::Duration;

/// The fixed facts of a server.
#[derive(Debug)]
pub struct Profile {
    /// The executable's name, such as `rustpad-mcp`.
    pub program: &'static str,
    /// The executable's version.
    pub version: &'static str,
    /// The upstream product's name, such as `Rustpad`.
    pub product: &'static str,
    /// What the variables' names start with, such as `RUSTPAD`.
    pub prefix: &'static str,
    /// One sentence for `--help`.
    pub about: &'static str,
    /// What the model is told on connecting. Must hold under any tool filter.
    pub instructions: &'static str,
    /// A base URL to show in set-up steps.
    pub example_url: &'static str,
    /// A path that people paste with the base URL although the client adds it itself.
    pub api_path: Option<&'static str>,
    /// A cheap path that answers with JSON without a token, by which `doctor` tests the way there.
    pub probe_path: &'static str,
    /// The access token, if the product wants one.
    pub token: Option<TokenProfile>,
    /// Paths whose rest is a user's own text, such as a pad's id, and stays out of the log.
    pub private_paths: &'static [&'static str],
    /// The server's own variables: the name after the prefix, and a few words for `--help`.
    pub variables: &'static [(&'static str, &'static str)],
    /// How long one request may take, retries and body included.
    pub deadline: Duration,
}

impl Profile {
    /// The full name of this server's variable, such as `RUSTPAD_URL` for `URL`.
    pub fn variable(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.prefix)
    }

    /// What to do when the instance answers, but not at the path that was asked for.
    pub(crate) fn url_advice(&self) -> String {
        format!(
            "Check that {} is where {} itself is served. If it ends in the path of one of its pages, leave that out.",
            self.variable("URL"),
            self.product
        )
    }
}

/// How a product's access token looks and travels.
#[derive(Debug)]
pub struct TokenProfile {
    /// What every real token starts with.
    pub starts_with: &'static str,
    /// Where a person gets one, such as `Settings → Access Tokens`.
    pub source: &'static str,
    /// Cookies that carry the token when a proxy needs the `Authorization` header for itself.
    pub cookies: &'static [&'static str],
}
