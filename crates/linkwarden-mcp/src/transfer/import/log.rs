//! What an import has done: for its report, and for the history.

use crate::api::ApiError;
use crate::history::change::Change;
use crate::history::store::StepKey;
use crate::transfer::dated::NotMade;
use crate::write::recording::Recording;

/// What an import did.
#[derive(Debug, Default)]
pub struct Outcome {
    pub collections: usize,
    pub tags: usize,
    pub links: usize,
    pub highlights: usize,
    pub feeds: usize,
    /// The links that were there, and got files back.
    pub completed: usize,
    /// A sentence for each thing that is not, or may not be, as planned.
    pub failures: Vec<String>,
    /// Whether something may have been made that is not counted.
    pub is_uncertain: bool,
    /// Why the rest was not tried.
    pub stopped: Option<String>,
}

/// The error says why the import stops.
pub(super) type Step<T = ()> = Result<T, String>;

pub(super) struct Log<'a> {
    pub recording: &'a Recording<'a>,
    pub outcome: Outcome,
}

impl Log<'_> {
    /// Writes down what is about to be made.
    pub fn sending(&self, changes: &[Change]) -> Step<StepKey> {
        (self.recording.sending(changes)).map_err(|error| error.message().to_owned())
    }

    /// Replaces that by what was made.
    pub fn done(&self, step: StepKey, changes: &[Change]) -> Step {
        (self.recording.done(step, changes)).map_err(|error| error.message().to_owned())
    }

    /// Sends one request that makes things, and records them before and after.
    pub async fn make<T>(
        &mut self,
        label: &str,
        planned: &[Change],
        request: impl Future<Output = Result<T, ApiError>>,
        changes_of: impl FnOnce(&T) -> Vec<Change>,
    ) -> Step<Option<T>> {
        let step = self.sending(planned)?;
        let result = request.await;
        match &result {
            Ok(made) => self.done(step, &changes_of(made))?,
            // An undo looks for what stays planned.
            Err(error) if error.may_have_landed() => {}
            Err(_) => self.done(step, &[])?,
        }
        self.or_note(label, result)
    }

    pub fn note_problems(&mut self, label: &str, problems: Vec<String>) {
        let lines = problems.iter().map(|problem| format!("{label}: {problem}"));
        self.outcome.failures.extend(lines);
    }

    pub fn note(&mut self, label: &str, failure: NotMade) -> Step {
        self.outcome.is_uncertain |= failure.may_exist;
        if failure.is_outage {
            return Err(failure.message);
        }
        self.note_problems(label, vec![failure.message]);
        Ok(())
    }

    pub fn or_note<T>(&mut self, label: &str, result: Result<T, ApiError>) -> Step<Option<T>> {
        let failure = match result {
            Ok(made) => return Ok(Some(made)),
            Err(error) => NotMade::after(&error, error.may_have_landed()),
        };
        self.note(label, failure).map(|()| None)
    }
}
