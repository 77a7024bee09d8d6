//! The measure that a faulty call is held against.

use harness::Outcome;
use sandbox::Seen;

use crate::{Case, Facts};

/// What a case does when nothing goes wrong.
pub(super) struct Baseline {
    pub(super) index: usize,
    pub(super) case: Case,
    pub(super) before: Facts,
    pub(super) after: Facts,
    pub(super) answer: Outcome,
    pub(super) requests: Vec<Seen>,
    pub(super) asks: bool,
}

impl Baseline {
    pub(super) fn writes(&self) -> bool {
        self.before != self.after
    }
}
