//! What came of a row.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;

use super::options::Runner;

#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    /// Through the relay, only the time with no request under way.
    pub(super) time: Duration,
    pub(super) requests: usize,
    /// The longest chain of requests of which each waited for the one before.
    pub(super) round_trips: usize,
    /// Without the repeats that carry a confirmation token.
    pub(super) calls: usize,
    pub(super) approvals: usize,
    pub(super) characters: usize,
    pub(super) peak_memory: Option<u64>,
    /// What no other process can share, once the work is done.
    pub(super) private_memory: Option<u64>,
}

/// What came of a row: each runner's median sample, or why it failed.
pub(super) struct Figures {
    pub(super) scene: String,
    pub(super) label: String,
    pub(super) goals: Vec<&'static str>,
    pub(super) by_runner: BTreeMap<Runner, Result<Sample>>,
}

impl Figures {
    pub(super) fn of(&self, runner: Runner) -> Option<&Sample> {
        self.by_runner.get(&runner)?.as_ref().ok()
    }

    /// Ours over stdio, or over HTTP in a row that has only that.
    pub(super) fn ours(&self) -> Option<&Sample> {
        self.by_runner.values().next()?.as_ref().ok()
    }

    pub(super) fn milliseconds(&self, runner: Runner) -> Option<f64> {
        Some(self.of(runner)?.time.as_secs_f64() * 1e3)
    }

    /// How many times as long `runner` takes as ours over stdio.
    pub(super) fn ratio(&self, runner: Runner) -> Option<f64> {
        Some(self.milliseconds(runner)? / self.milliseconds(Runner::Stdio)?)
    }
}

impl Sample {
    pub(super) fn megabytes(&self) -> Option<f64> {
        Some(self.peak_memory? as f64 / 1e6)
    }

    pub(super) fn private_megabytes(&self) -> Option<f64> {
        Some(self.private_memory? as f64 / 1e6)
    }
}
