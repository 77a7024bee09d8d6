//! Keeps one call from waiting out one deadline after another.

use std::time::Duration;

use mcp_kit::upstream::{Failure, HttpError};
use parking_lot::Mutex;
use tokio::time::Instant;

/// What one call has heard of Linkwarden.
#[derive(Debug, Default)]
pub(super) struct Silence(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    last_answer: Option<Instant>,
    has_fallen: bool,
}

impl Silence {
    /// Whether a request took its whole deadline, and nothing else was answered in the latter half
    /// of it. One stuck request among others that go through is no reason to stop.
    pub fn has_fallen(&self) -> bool {
        self.0.lock().has_fallen
    }

    pub fn note<T>(&self, outcome: &Result<T, HttpError>) {
        match outcome.as_ref().map_err(HttpError::failure) {
            Ok(_) => self.0.lock().last_answer = Some(Instant::now()),
            Err(Failure::TimedOut(deadline)) => self.note_timeout(*deadline),
            Err(_) => {}
        }
    }

    pub fn note_timeout(&self, deadline: Duration) {
        let mut state = self.0.lock();
        state.has_fallen |= state
            .last_answer
            .is_none_or(|answer| answer.elapsed() >= deadline / 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timeout_stops_a_call_only_if_nothing_else_was_answered_lately() {
        let silence = Silence::default();
        silence.note(&Ok(()));
        silence.note_timeout(Duration::from_secs(3_600));
        assert!(!silence.has_fallen());
        silence.note_timeout(Duration::ZERO);
        assert!(silence.has_fallen());
    }
}
