//! Finding out what became of a write that got no good answer, within the write's own deadline.

use std::time::Duration;

use mcp_kit::Service;

use super::{Failure, Run};
use crate::Linkwarden;
use crate::api::ApiError;

/// After a write has failed, finding out what became of it must not take as long again.
pub(in crate::write) const READ_BACK_DEADLINE: Duration = Duration::from_secs(5);
/// A write that is unanswered for this long is read back while it waits.
const OVERDUE: Duration = Linkwarden::PROFILE
    .deadline
    .saturating_sub(READ_BACK_DEADLINE);

/// A write without a good answer.
pub(super) struct Unconfirmed<Seen> {
    pub error: ApiError,
    /// What the read-back gave, if the write may have landed and that could be read.
    pub seen: Option<Seen>,
}

impl Run<'_> {
    /// Awaits `write`, and `read_back` if that may have landed without a good answer. It is never
    /// sent again. An overdue write keeps its whole deadline, unless what is read back `is_conclusive`.
    pub(super) async fn watch<T, Seen, Reading: Future<Output = Result<Seen, ApiError>>>(
        &self,
        write: impl Future<Output = Result<T, ApiError>>,
        read_back: impl Fn() -> Reading,
        is_conclusive: impl Fn(&Seen) -> bool,
    ) -> Result<T, Unconfirmed<Seen>> {
        let (mut was_overdue, mut seen) = (false, None);
        let concluded = async {
            tokio::time::sleep(OVERDUE).await;
            was_overdue = true;
            seen = read_back().await.ok();
            if !seen.as_ref().is_some_and(is_conclusive) {
                std::future::pending::<()>().await;
            }
        };
        let error = tokio::select! {
            biased;
            sent = write => match sent {
                Ok(answer) => return Ok(answer),
                Err(error) => error,
            },
            () = concluded => self.api.stop_waiting(OVERDUE),
        };
        let seen = match error.may_have_landed() {
            false => None,
            true if was_overdue && error.is_silence() => seen,
            // Only a read from after the failure shows what that left behind.
            true => read_back().await.ok(),
        };
        Err(Unconfirmed { error, seen })
    }

    /// The result of a write whose effect `read_back` either finds or does not.
    pub(super) async fn settle<T, Reading: Future<Output = Result<Option<T>, ApiError>>>(
        &self,
        write: impl Future<Output = Result<T, ApiError>>,
        read_back: impl Fn() -> Reading,
    ) -> Result<T, Failure> {
        let sent = self.watch(write, read_back, Option::is_some).await;
        sent.or_else(Unconfirmed::found)
    }
}

impl<T> Unconfirmed<Option<T>> {
    /// The write's effect, if that was found.
    pub(super) fn found(self) -> Result<T, Failure> {
        let was_read = self.seen.is_some();
        let found = self.seen.flatten();
        found.ok_or_else(|| Failure::of_write(&self.error, was_read))
    }
}
