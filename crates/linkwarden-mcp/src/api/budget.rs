//! The one deadline of a call that writes.
//!
//! A write may take five sixths of the deadline. The first request that times out ends the call's
//! writing, and what is left of that request's deadline is for reading back. So a call never waits
//! out one deadline after another.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::error::ApiError;

/// The time that one call may still wait for Linkwarden.
#[derive(Debug)]
pub(super) struct Budget {
    deadline: Duration,
    /// Set once a request has timed out.
    ends: Mutex<Option<Instant>>,
    knowledge: Mutex<Knowledge>,
}

/// How good what the call has read still is.
#[derive(Debug, Clone, Copy)]
enum Knowledge {
    None,
    ReadAt(Instant),
    /// The call's own write may have changed any of it.
    Outdated,
}

impl Budget {
    pub fn new(deadline: Duration) -> Self {
        Self {
            deadline,
            ends: Mutex::default(),
            knowledge: Mutex::new(Knowledge::None),
        }
    }

    pub fn note_answer(&self, is_write: bool) {
        let mut knowledge = self.knowledge.lock();
        match *knowledge {
            _ if is_write => *knowledge = Knowledge::Outdated,
            Knowledge::None => *knowledge = Knowledge::ReadAt(Instant::now()),
            _ => {}
        }
    }

    pub fn has_read_within(&self, limit: Duration) -> bool {
        matches!(*self.knowledge.lock(), Knowledge::ReadAt(first) if first.elapsed() < limit)
    }

    pub fn has_timed_out(&self) -> bool {
        self.ends.lock().is_some()
    }

    /// How long a request that starts now may take.
    pub fn allow(&self, is_write: bool) -> Result<Duration, ApiError> {
        match *self.ends.lock() {
            None if is_write => Ok(self.deadline * 5 / 6),
            None => Ok(self.deadline),
            Some(ends) if !is_write && ends > Instant::now() => Ok(ends - Instant::now()),
            Some(_) => Err(ApiError::OutOfTime),
        }
    }

    /// Takes note that a request which was allowed `waited` has timed out.
    pub fn time_out(&self, is_write: bool, waited: Duration) {
        let rest = match is_write {
            true => self.deadline.saturating_sub(waited),
            false => Duration::ZERO,
        };
        let mut ends = self.ends.lock();
        *ends = (*ends).max(Some(Instant::now() + rest));
    }
}
