//! Finding out what became of a write that got no good answer, within the write's own deadline.

use std::pin::pin;
use std::time::Duration;

use futures_util::future::maybe_done;
use mcp_kit::Service;

use super::Failure;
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

/// Awaits `write`, and `read_back` if that may have landed without a good answer. It is never sent
/// again. An overdue write keeps its whole deadline, unless what is read back `is_conclusive`.
pub(super) async fn watch<T, Seen>(
    write: impl Future<Output = Result<T, ApiError>>,
    read_back: impl Future<Output = Result<Seen, ApiError>>,
    is_conclusive: impl Fn(&Seen) -> bool,
) -> Result<T, Unconfirmed<Seen>> {
    let mut read_back = pin!(maybe_done(read_back));
    let mut was_overdue = false;
    let concluded = async {
        tokio::time::sleep(OVERDUE).await;
        was_overdue = true;
        read_back.as_mut().await;
        if !matches!(read_back.as_mut().output_mut(), Some(Ok(seen)) if is_conclusive(seen)) {
            std::future::pending::<()>().await;
        }
    };
    let error = tokio::select! {
        biased;
        sent = write => match sent {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        },
        () = concluded => ApiError::Overdue(OVERDUE),
    };
    if error.may_have_landed() && !was_overdue {
        read_back.as_mut().await;
    }
    // A read from before Linkwarden broke off must not pass for proof that nothing changed.
    let counts = !was_overdue || error.may_land_later();
    let seen = read_back.take_output().and_then(Result::ok);
    Err(Unconfirmed {
        error,
        seen: seen.filter(|_| counts),
    })
}

/// The result of a write whose effect `read_back` either finds or does not.
pub(super) async fn settle<T>(
    write: impl Future<Output = Result<T, ApiError>>,
    read_back: impl Future<Output = Result<Option<T>, ApiError>>,
) -> Result<T, Failure> {
    watch(write, read_back, Option::is_some)
        .await
        .or_else(Unconfirmed::found)
}

impl<T> Unconfirmed<Option<T>> {
    /// The write's effect, if that was found.
    pub(super) fn found(self) -> Result<T, Failure> {
        let was_read = self.seen.is_some();
        let found = self.seen.flatten();
        found.ok_or_else(|| Failure::of_write(&self.error, was_read))
    }
}
