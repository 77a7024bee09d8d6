//! How a row is declared: what is called, what must come of it, and the least that it needs.

use futures_util::future::LocalBoxFuture;
use harness::Outcome;
use serde_json::Value;

use super::{floor::Bare, goals::Goal};

/// In place of a tool's name: starting the server and listing its tools.
pub(super) const START: &str = "start";

type Prepare<S> = dyn Fn(&S) -> LocalBoxFuture<'_, anyhow::Result<Job>>;

/// One line of the table, for scenes of type `S`.
pub(super) struct Row<S> {
    pub(super) tool: &'static str,
    note: &'static str,
    /// Runs before each sample, outside the timing.
    pub(super) prepare: Box<Prepare<S>>,
    pub(super) goals: Vec<&'static Goal>,
    pub(super) is_cold: bool,
    pub(super) is_extra: bool,
    pub(super) needs_session: bool,
    pub(super) clients: usize,
}

impl<S> Row<S> {
    pub(super) fn new(
        tool: &'static str,
        prepare: impl AsyncFn(&S) -> anyhow::Result<Job> + Copy + 'static,
    ) -> Self {
        Self {
            tool,
            note: "",
            prepare: Box::new(move |scene| Box::pin(async move { prepare(scene).await })),
            goals: Vec::new(),
            is_cold: false,
            is_extra: false,
            needs_session: false,
            clients: 1,
        }
    }

    /// Starting the server, up to its tool list.
    pub(super) fn start() -> Self {
        Self::new(START, async |_| Ok(Job::default()))
            .cold()
            .in_session()
    }

    /// Tells it from other rows of the same tool.
    pub(super) fn note(self, note: &'static str) -> Self {
        Self { note, ..self }
    }

    pub(super) fn goals(mut self, goals: impl IntoIterator<Item = &'static Goal>) -> Self {
        self.goals.extend(goals);
        self
    }

    /// Each sample is the first call of a new process.
    pub(super) fn cold(mut self) -> Self {
        self.is_cold = true;
        self
    }

    /// Uses a tool or an argument that the peers lack.
    pub(super) fn extra(mut self) -> Self {
        self.is_extra = true;
        self
    }

    /// Has no meaning on the command line, where no process outlives a call.
    pub(super) fn in_session(mut self) -> Self {
        self.needs_session = true;
        self
    }

    /// Is run by this many clients of one HTTP server at once.
    pub(super) fn crowd(self, clients: usize) -> Self {
        Self { clients, ..self }
    }

    pub(super) fn label(&self) -> String {
        match self.note {
            "" => self.tool.to_owned(),
            note => format!("{}, {note}", self.tool),
        }
    }
}

/// One call of a job.
pub(super) struct Step {
    /// The row's own tool, unless given.
    pub(super) tool: Option<&'static str>,
    /// Made from the result of the step before.
    pub(super) arguments: Box<dyn Fn(&Outcome) -> Value>,
    pub(super) is_timed: bool,
}

/// What the service must answer once a job is done.
pub(super) struct Effect {
    pub(super) path: String,
    pub(super) holds: Box<dyn Fn(&str) -> bool>,
}

/// The work of one sample.
#[derive(Default)]
pub(super) struct Job {
    pub(super) steps: Vec<Step>,
    /// A text that the last result must contain.
    pub(super) shows: String,
    /// Whether the last result must be an error.
    pub(super) is_refused: bool,
    pub(super) effects: Vec<Effect>,
    /// Rounds of requests. Those of one round go side by side.
    pub(super) floor: Vec<Vec<Bare>>,
}

impl Job {
    /// One call of the row's tool.
    pub(super) fn call(arguments: Value) -> Self {
        Self::using(move |_| arguments.clone())
    }

    /// The same, with arguments from the result of an earlier step.
    pub(super) fn using(arguments: impl Fn(&Outcome) -> Value + 'static) -> Self {
        let step = Step {
            tool: None,
            arguments: Box::new(arguments),
            is_timed: true,
        };
        Self {
            steps: vec![step],
            ..Self::default()
        }
    }

    /// Puts a call in front that only sets the stage.
    pub(super) fn after(self, tool: &'static str, arguments: Value) -> Self {
        self.preceded(tool, arguments, false)
    }

    /// Puts a call in front that is part of the work.
    pub(super) fn beginning_with(self, tool: &'static str, arguments: Value) -> Self {
        self.preceded(tool, arguments, true)
    }

    fn preceded(mut self, tool: &'static str, arguments: Value, is_timed: bool) -> Self {
        let step = Step {
            tool: Some(tool),
            arguments: Box::new(move |_| arguments.clone()),
            is_timed,
        };
        self.steps.insert(0, step);
        self
    }

    pub(super) fn shows(mut self, text: impl ToString) -> Self {
        self.shows = text.to_string();
        self
    }

    /// The last result must be an error that has this text.
    pub(super) fn refused_with(mut self, text: &str) -> Self {
        self.is_refused = true;
        self.shows(text)
    }

    /// Afterwards, the reply to a GET of `path` must satisfy `holds`.
    pub(super) fn leaves(mut self, path: &str, holds: impl Fn(&str) -> bool + 'static) -> Self {
        self.effects.push(Effect {
            path: path.to_owned(),
            holds: Box::new(holds),
        });
        self
    }

    /// Afterwards, `text` must be at `path` this many times.
    pub(super) fn leaves_count(self, path: &str, text: impl ToString, count: usize) -> Self {
        let text = text.to_string();
        self.leaves(path, move |reply| reply.matches(&text).count() == count)
    }

    /// Adds a round to the floor.
    pub(super) fn floor(mut self, round: impl IntoIterator<Item = Bare>) -> Self {
        self.floor.push(round.into_iter().collect());
        self
    }
}
