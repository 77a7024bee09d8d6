//! What a server's tests tell the drivers about their service.

use std::{fmt::Debug, time::Duration};

use anyhow::Result;
use harness::{Client, Program};
use sandbox::Wire;
use serde_json::Value;

/// A stand-in's state, one fact a line, such as `<a> has tag home`. What is doubled is there twice.
pub type Facts = Vec<String>;

/// What it takes for a call to get past a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    /// Next to nothing.
    Quick,
    /// A whole deadline of waiting.
    Stall,
    /// Reading up to a ceiling.
    Flood,
}

/// A stand-in with a little data in it. Every one that is set up in the same way is alike.
#[expect(async_fn_in_trait, reason = "the drivers stay on one thread")]
pub trait Scene: Sized {
    /// What the server's variables start with.
    const PREFIX: &str;
    /// How many of each case's quick trials the sample holds.
    const QUICK_SAMPLE: usize;
    /// The most memory that the server may take under any fault.
    const MOST_MEMORY: u64;
    /// How long the server waits for one answer, and so how long a fault may hold up a call.
    const DEADLINE: Duration;
    /// By how much the server's waits are divided in a trial that sits out a deadline.
    const CLOCK_SPEED: u32 = 1;

    /// A fault that only this service can have.
    type OwnFault: Copy + Debug;

    /// The server, with all its tools.
    fn program(&self) -> Program;

    /// The server's access token, if it has one.
    fn token(&self) -> Option<&str>;

    /// At least one call of each tool that succeeds when nothing goes wrong.
    fn cases(&self) -> Vec<Case>;

    /// A read that leaves a connection open, and whatever else the server remembers.
    fn warm_up(&self) -> Case;

    /// The way to the stand-in.
    fn wire(&self) -> &Wire;

    /// The faults to try beside those of HTTP.
    fn own_faults() -> Vec<(Self::OwnFault, Cost)>;

    /// Switches one on.
    fn switch_on(&self, fault: Self::OwnFault);

    /// Someone else adds a record of their own while a request of the call waits. The value
    /// checks afterwards that it is whole, and removes it.
    async fn write_meanwhile(&self) -> Result<impl Future<Output = Result<()>>>;

    /// Switches every fault off.
    fn heal(&self);

    /// Restarts the stand-in with its data.
    fn restart(&self);

    /// The state, read around the server.
    async fn facts(&self) -> Result<Facts>;

    /// Fails unless the server can still write, and sees the state as it is.
    async fn check_server(&self, client: &Client) -> Result<()>;
}

/// One call.
#[derive(Debug, Clone)]
#[must_use]
pub struct Case {
    pub(crate) tool: &'static str,
    pub(crate) arguments: Value,
    pub(crate) prelude: Vec<Case>,
    pub(crate) items: &'static [&'static str],
    pub(crate) outlives_restart: bool,
    pub(crate) resumes: bool,
    pub(crate) cleans_up_twice: bool,
    pub(crate) needs_disk: bool,
    pub(crate) optional: Option<&'static str>,
}

impl Case {
    /// The first call of a new process.
    pub fn new(tool: &'static str, arguments: Value) -> Self {
        Self {
            tool,
            arguments,
            prelude: Vec::new(),
            items: &[],
            outlives_restart: true,
            resumes: true,
            cleans_up_twice: false,
            needs_disk: false,
            optional: None,
        }
    }

    /// Lets another call go first, undisturbed.
    pub fn after(mut self, earlier: Self) -> Self {
        self.prelude.push(earlier);
        self
    }

    /// For a batch: what the facts about each item start with, in the order of the results.
    pub fn items(self, items: &'static [&'static str]) -> Self {
        Self { items, ..self }
    }

    /// For a call whose answer rests on what a restart forgets.
    pub fn forgotten_on_restart(self) -> Self {
        Self {
            outlives_restart: false,
            ..self
        }
    }

    /// For a write that is refused where half of it has been done.
    pub fn only_from_the_start(self) -> Self {
        Self {
            resumes: false,
            ..self
        }
    }

    /// For a write that makes temporary records, and deletes them again if a read shows that
    /// they are still there.
    pub fn cleans_up_twice(self) -> Self {
        Self {
            cleans_up_twice: true,
            ..self
        }
    }

    /// For a read of what only the disk holds.
    pub fn needs_disk(self) -> Self {
        Self {
            needs_disk: true,
            ..self
        }
    }

    /// For an answer with a field that upstream may rightly send as null, and that is then left out.
    pub fn optional(self, field: &'static str) -> Self {
        Self {
            optional: Some(field),
            ..self
        }
    }

    /// The tool that it calls.
    pub fn tool(&self) -> &'static str {
        self.tool
    }
}
