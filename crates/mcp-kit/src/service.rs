//! What a server tells the kit about itself, and what it gets in return.

use std::time::Duration;

use crate::{Catalogue, Surface, Upstream};

/// One MCP server: the state that its tools share.
pub trait Service: Sized + Send + Sync + 'static {
    /// The facts from which settings, help and messages derive.
    const PROFILE: &'static Profile;

    /// Every tool, resource and prompt, before any filter.
    fn catalogue() -> Catalogue<Self>;

    /// Builds the state. Runs at start-up, so it must not touch the network.
    fn new(setup: Setup) -> Self;

    /// The service's own part of `doctor`, run once the instance is known to answer.
    /// It must not change any user's data.
    fn checks(&self) -> impl Future<Output = Vec<Check>> + Send;
}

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
    /// How long one request may take, retries and body included.
    pub deadline: Duration,
}

impl Profile {
    /// The full name of this server's variable, such as `RUSTPAD_URL` for `URL`.
    pub fn variable(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.prefix)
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

/// What a service is built from.
#[derive(Debug)]
pub struct Setup {
    /// The way to the configured instance.
    pub upstream: Upstream,
    /// How this process is being used.
    pub surface: Surface,
    /// The names of the tools that the settings register.
    pub tools: Vec<&'static str>,
}

/// One line of `doctor`.
#[derive(Debug, Clone)]
pub struct Check {
    pub(crate) subject: &'static str,
    pub(crate) verdict: Verdict,
    pub(crate) finding: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    Warn,
    Fail,
}

impl Check {
    /// All is well; `finding` says what was seen.
    pub fn pass(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Verdict::Pass, finding)
    }

    /// It works, with a limit that `finding` explains.
    pub fn warn(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Verdict::Warn, finding)
    }

    /// It does not work; `finding` says why, and how to mend it.
    pub fn fail(subject: &'static str, finding: impl Into<String>) -> Self {
        Self::new(subject, Verdict::Fail, finding)
    }

    fn new(subject: &'static str, verdict: Verdict, finding: impl Into<String>) -> Self {
        Self {
            subject,
            verdict,
            finding: finding.into(),
        }
    }
}
