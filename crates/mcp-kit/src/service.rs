//! What a server tells the kit about itself, and what it gets in return.

use std::collections::HashMap;

use crate::{Catalogue, Profile, Surface, Upstream};

/// One MCP server: the state that its tools share.
pub trait Service: Sized + Send + Sync + 'static {
    /// The facts from which settings, help and messages derive.
    const PROFILE: &'static Profile;

    /// Every tool, resource and prompt, before any filter.
    fn catalogue() -> Catalogue<Self>;

    /// Builds the state. Runs at start-up, so it must not touch the network.
    fn new(setup: Setup) -> Result<Self, InvalidSetting>;

    /// The service's own part of `doctor`, run once the instance is known to answer.
    /// It must not change any user's data.
    fn checks(&self) -> impl Future<Output = Vec<Check>> + Send;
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
    /// Those of [`Profile::variables`] that are set, trimmed. Empty counts as unset.
    pub variables: HashMap<&'static str, String>,
}

/// A value of one of [`Profile::variables`] that stops the program.
#[derive(Debug)]
pub struct InvalidSetting {
    /// The variable's name after the prefix.
    pub suffix: &'static str,
    /// The rest of a sentence that starts with the variable's name, and the remedy.
    pub complaint: String,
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
