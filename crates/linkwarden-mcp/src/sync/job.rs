//! Long work that one call starts and waits for, and that may outlast it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use mcp_kit::{Call, Surface, ToolError, offload, scaled};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use crate::api::ApiError;
use crate::store::{LibraryCopy, Lock, StoreError};

/// Clients commonly give up on a call after 30 seconds.
pub(super) const PATIENCE: Duration = Duration::from_secs(25);
const QUERY_TIME: Duration = Duration::from_secs(4);

/// Why a sync or a query failed.
#[derive(Debug)]
pub(crate) enum Failure {
    /// The call ends with this.
    Call(ToolError),
    /// The call can go on with another copy.
    Store(StoreError),
}

impl From<ToolError> for Failure {
    fn from(error: ToolError) -> Self {
        Self::Call(error)
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self::Call(error.into())
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

/// Runs `work` on a thread that may block.
pub(super) async fn on_copy<T: Send + 'static>(
    copy: &Arc<LibraryCopy>,
    work: impl FnOnce(&LibraryCopy) -> Result<T, StoreError> + Send + 'static,
) -> Result<T, Failure> {
    let copy = Arc::clone(copy);
    Ok(offload(usize::MAX, move || work(&copy)).await?)
}

/// A call, and when it must answer with what it has.
#[derive(Clone, Copy)]
pub(super) struct Waiting<'a> {
    pub call: &'a Call,
    deadline: Option<Instant>,
}

impl<'a> Waiting<'a> {
    /// A shell waits as long as it takes, and could not go on in a second call.
    pub fn new(call: &'a Call) -> Self {
        let deadline =
            (call.surface() != Surface::CommandLine).then(|| Instant::now() + scaled(PATIENCE));
        Self { call, deadline }
    }

    /// The same, with a little time for the query if the sync has used it all.
    pub fn for_the_query(self) -> Self {
        let at_least = Instant::now() + QUERY_TIME;
        Self {
            deadline: self.deadline.map(|deadline| deadline.max(at_least)),
            ..self
        }
    }

    /// What `work` gives, or `None` if time runs out first.
    pub async fn until_deadline<T>(
        self,
        work: impl Future<Output = T>,
    ) -> Result<Option<T>, ToolError> {
        let passed = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.call.cancelled() => Err(ToolError::cancelled()),
            outcome = work => Ok(Some(outcome)),
            () = passed => Ok(None),
        }
    }

    /// Runs `job` once `lock` is free. If time runs out, this gives `None` and a job that has
    /// begun goes on for the next call to find. If the call is cancelled, the job ends.
    pub async fn run<T: Send + 'static>(
        self,
        lock: &Lock,
        job: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<Option<T>, Failure> {
        let Some(turn) = self.until_deadline(lock.acquire()).await? else {
            return Ok(None);
        };
        self.run_in(turn.map_err(StoreError::from)?, job).await
    }

    /// As [`Waiting::run`], with the lock in hand.
    pub async fn run_in<T: Send + 'static>(
        self,
        turn: impl Send + 'static,
        job: impl Future<Output = Result<T, Failure>> + Send + 'static,
    ) -> Result<Option<T>, Failure> {
        let mut task = AbortOnDropHandle::new(tokio::spawn(async move {
            let _turn = turn;
            job.await
        }));
        match self.until_deadline(&mut task).await? {
            Some(Ok(outcome)) => outcome.map(Some),
            Some(Err(_)) => Err(ToolError::new(
                "Reading the library failed inside this server. Try again.",
            )
            .into()),
            None => {
                task.detach();
                Ok(None)
            }
        }
    }
}

/// Lets one job pass over the few links on which Linkwarden fails, so that they spoil no others.
#[derive(Default)]
pub(super) struct Tolerance(AtomicUsize);

impl Tolerance {
    /// More failures than this are not the links' fault.
    const MOST_FAILURES: usize = 20;

    /// What `request` gives, or `None` if Linkwarden breaks off twice or sends too much.
    pub async fn read<T, Request>(
        &self,
        request: impl Fn() -> Request,
    ) -> Result<Option<T>, ApiError>
    where
        Request: Future<Output = Result<T, ApiError>>,
    {
        for _ in 0..2 {
            match request().await {
                Err(ApiError::Internal(_))
                    if self.0.fetch_add(1, Ordering::Relaxed) < Self::MOST_FAILURES => {}
                Err(error) if error.is_too_large() => break,
                outcome => return outcome.map(Some),
            }
        }
        Ok(None)
    }
}

pub(super) fn too_slow() -> ToolError {
    ToolError::new(format!(
        "Linkwarden did not answer within {} s. It may be overloaded. Try again.",
        PATIENCE.as_secs()
    ))
}
