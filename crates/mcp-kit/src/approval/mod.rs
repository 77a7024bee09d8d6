//! Asking before a step that loses something.

mod pending;
mod question;

use std::time::Duration;

pub(crate) use self::pending::{Pending, Route, Waiting};
pub use self::question::{Question, Undo};

/// How long a question, and the token or handle that stands for it, stays open.
pub(crate) const QUESTION_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// The argument that carries a token back.
pub(crate) const CONFIRM_TOKEN: &str = "confirm_token";

/// Proof that a plan was approved. Only the dispatcher makes one, so a function that takes it
/// cannot run unasked.
#[derive(Debug)]
pub struct Approval(pub(crate) ());

/// What came of asking a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
    /// The question expired.
    None,
    /// The client said that it can show a dialog, and then could not.
    DialogFailed,
    /// A shell without a terminal, and without `--yes`.
    NobodyToAsk,
}
