//! What became of an item, and why one was not done.

use mcp_kit::ToolError;
use schemars::JsonSchema;
use serde::Serialize;

use crate::api::{ApiError, Record};

/// The order matters: successes, `Kept`, what was ruled out, and what went wrong on the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "What became of it")]
pub(crate) enum Status {
    Created,
    Updated,
    Renamed,
    Merged,
    Deleted,
    Left,
    Queued,
    Restored,
    Exists,
    Repeated,
    Unchanged,
    Kept,
    Invalid,
    NotFound,
    Refused,
    Skipped,
    Conflict,
    NotAttempted,
    Failed,
    Partial,
    Unknown,
}

impl Status {
    /// Whether things stand as the caller wanted.
    pub fn is_success(self) -> bool {
        self < Self::Kept
    }

    /// `Kept` is neither: an undo leaves what has come into use, and that is no fault.
    pub fn is_failure(self) -> bool {
        self > Self::Kept
    }

    /// Whether it is worth trying again.
    pub fn is_unfinished(self) -> bool {
        self >= Self::NotAttempted
    }

    /// Whether something may have changed although it failed.
    pub fn is_in_doubt(self) -> bool {
        self >= Self::Partial
    }
}

/// Why an item or a step was not done.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    pub status: Status,
    pub message: String,
    /// The next request is likely to fail too.
    pub is_outage: bool,
}

impl Problem {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            is_outage: false,
        }
    }

    /// The input is wrong.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Status::Invalid, message)
    }

    pub fn cancelled() -> Self {
        Self::new(Status::NotAttempted, "The call was cancelled.")
    }

    /// The input names nothing to change.
    pub fn no_change() -> Self {
        Self::invalid(
            "No change was given. Name at least one field to change. An empty value counts only if \
             the unused arguments are left out.",
        )
    }

    /// The library's state, or the account's rights, do not allow it.
    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(Status::Refused, message)
    }

    pub fn not_found(record: Record) -> Self {
        ApiError::NotFound(record).into()
    }

    /// Someone else has changed `what` since it was read.
    pub fn conflict(what: &str) -> Self {
        let message = format!("Its {what} changed meanwhile, so it was left as it is.");
        Self::new(Status::Conflict, message)
    }

    /// Someone has changed `what` since the change that is being undone.
    pub fn edited_since(what: &str) -> Self {
        let message = format!("Its {what} changed since, and that was left as it is.");
        Self::new(Status::Conflict, message)
    }

    /// A write failed with `error`. `was_read_back` if a read since has not shown the change.
    pub fn of_write(error: &ApiError, was_read_back: bool) -> Self {
        let problem = Self::from(error.clone());
        if !error.may_have_landed() || (was_read_back && !error.may_land_later()) {
            return problem;
        }
        let doubt = match was_read_back {
            true => "The change does not show, but may still arrive.",
            false => "The change could not be read back.",
        };
        problem.becoming(Status::Unknown, doubt)
    }

    /// Linkwarden reported success, but the record says otherwise.
    pub fn not_shown() -> Self {
        let message = "Linkwarden reported success, but the change does not show. Read it again.";
        Self::new(Status::Unknown, message)
    }

    /// With another status, and a sentence on why.
    pub fn becoming(self, status: Status, sentence: &str) -> Self {
        Self {
            status,
            message: format!("{} {sentence}", self.message),
            ..self
        }
    }
}

/// For a request that changed nothing.
impl From<ApiError> for Problem {
    fn from(error: ApiError) -> Self {
        let status = match error {
            ApiError::NotFound(_) => Status::NotFound,
            ApiError::SharedPrefix(_) => Status::Refused,
            ApiError::OutOfTime => Status::NotAttempted,
            _ => Status::Failed,
        };
        Self {
            is_outage: error.is_outage(),
            ..Self::new(status, error.to_string())
        }
    }
}

impl From<Problem> for ToolError {
    fn from(problem: Problem) -> Self {
        match problem.status {
            Status::Invalid => Self::argument(problem.message),
            _ => Self::new(problem.message),
        }
    }
}
