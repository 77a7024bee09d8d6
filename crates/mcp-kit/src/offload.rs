//! Keeping long computations off the one thread that serves all calls.

/// Below this, the work takes less time than handing it over.
const INLINE_BYTES: usize = 24 << 10;

/// Runs `work`, which goes through about this many `bytes`, on another thread if that is worthwhile.
/// `usize::MAX` stands for work that is always long.
pub async fn offload<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    if bytes <= INLINE_BYTES {
        return work();
    }
    match tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| error.try_into_panic())
    {
        Ok(outcome) => outcome,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // Only a runtime that is shutting down cancels the work, and it drops this task next.
        Err(Err(_)) => std::future::pending().await,
    }
}
