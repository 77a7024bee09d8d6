//! What is measured, and on what.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::{Result, ensure};
use harness::Program;

/// One of the two servers, and what it is compared with.
pub(super) struct Subject {
    /// What its variables' names start with.
    pub(super) prefix: &'static str,
    pub(super) ours: Program,
    pub(super) peer: Option<Program>,
}

/// Seeded data on a service, from which rows prepare their jobs.
pub(super) trait Scene {
    fn url(&self) -> &str;

    fn token(&self) -> Option<&str> {
        None
    }

    /// The data folder, in place of the default.
    fn data_dir(&self) -> Option<&str> {
        None
    }

    /// Removes what a row has added.
    async fn tidy(&self) -> Result<()> {
        Ok(())
    }
}

impl Subject {
    pub(super) fn new(prefix: &'static str, ours: PathBuf, peer: &Option<String>) -> Self {
        let mut words = peer.iter().flat_map(|command| command.split_whitespace());
        Self {
            prefix,
            ours: Program::new(ours),
            peer: words.next().map(|first| Program::new(first).args(words)),
        }
    }

    /// A program with one of this server's variables set.
    pub(super) fn set(&self, program: Program, suffix: &str, value: &str) -> Program {
        program.env(format!("{}_{suffix}", self.prefix), value)
    }

    pub(super) async fn ensure_covered(&self, with_rows: BTreeSet<&str>) -> Result<()> {
        let program = self.set(self.ours.clone(), "EXTRA_TOOLS", "true");
        let client = program.start().await?;
        let mut missing = client.tool_names();
        missing.retain(|tool| !with_rows.contains(tool));
        ensure!(missing.is_empty(), "these tools have no row: {missing:?}");
        Ok(())
    }
}
