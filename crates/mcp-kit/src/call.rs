//! A running call as its handler sees it: cancellation, progress and the room for output.

use std::time::Duration;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::{
    caller::{Caller, Principal},
    output::{CONTENT_BUDGET, Slice, ToolError},
};

/// How the process is being used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// One MCP client on stdin and stdout.
    Stdio,
    /// Any number of MCP clients, who share this process.
    Http,
    /// One call from a shell. Its output has no budget, and no second call can continue it.
    CommandLine,
}

/// How far long work has come.
#[derive(Debug, Clone, Default)]
pub(crate) struct Progress {
    pub(crate) done: u64,
    pub(crate) total: Option<u64>,
    pub(crate) activity: &'static str,
}

/// A running call.
#[derive(Debug, Clone)]
pub struct Call {
    surface: Surface,
    caller: Caller,
    cancellation: CancellationToken,
    closing: CancellationToken,
    progress: watch::Sender<Progress>,
}

impl Call {
    pub(crate) fn new(surface: Surface, cancellation: CancellationToken) -> Self {
        Self {
            surface,
            caller: Caller::default(),
            cancellation,
            closing: CancellationToken::new(),
            progress: watch::Sender::default(),
        }
    }

    pub(crate) fn made_by(self, caller: Caller) -> Self {
        Self { caller, ..self }
    }

    /// Whose call it is. Whatever one call leaves for a later one must be bound to this.
    pub fn principal(&self) -> &Principal {
        &self.caller.principal
    }

    pub(crate) fn closing_with(self, closing: CancellationToken) -> Self {
        Self { closing, ..self }
    }

    /// Waits for `event`, but for no longer than `limit`, and not once the client has gone or
    /// the server is about to exit.
    pub async fn wait_for<T>(&self, event: impl Future<Output = T>, limit: Duration) -> Option<T> {
        let waiting = tokio::time::timeout(limit, event);
        let waiting = self.caller.disconnected.run_until_cancelled(waiting);
        self.closing.run_until_cancelled(waiting).await??.ok()
    }

    /// How the process is being used.
    pub fn surface(&self) -> Surface {
        self.surface
    }

    /// How many characters of content the result may hold, with room left for its header.
    /// It is less for a client that cuts long results.
    pub fn budget(&self) -> usize {
        match self.surface {
            Surface::CommandLine => usize::MAX,
            Surface::Stdio | Surface::Http => {
                self.caller.max_content_bytes.unwrap_or(CONTENT_BUDGET)
            }
        }
    }

    /// The size of a slice or page. Unless one is requested, a shell gets everything.
    pub fn max_chars(&self, requested: Option<usize>, default: usize) -> usize {
        match (requested, self.surface) {
            (_, Surface::CommandLine) => requested.unwrap_or(usize::MAX),
            // Its user may have raised the client's limit.
            (Some(requested), _) => requested.min(CONTENT_BUDGET),
            (None, _) => default.min(self.budget()),
        }
    }

    /// The slice of `text` at `offset`, sized as by [`max_chars`](Self::max_chars). Clients that
    /// cut results count bytes, so they get fewer characters of a text that is not ASCII.
    pub fn slice<'a>(
        &self,
        text: &'a str,
        offset: usize,
        requested: Option<usize>,
        default: usize,
    ) -> Result<Slice<'a>, ToolError> {
        let slice = Slice::of(text, offset, self.max_chars(requested, default))?;
        match (requested, self.caller.max_content_bytes) {
            (None, Some(bytes)) if slice.text.len() > bytes => {
                let (fitting, _) = slice.text.split_at(slice.text.floor_char_boundary(bytes));
                Slice::of(text, offset, fitting.chars().count())
            }
            _ => Ok(slice),
        }
    }

    /// Whether the caller has given up.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// Resolves when the caller gives up.
    pub async fn cancelled(&self) {
        self.cancellation.cancelled().await;
    }

    /// Fails if the caller has given up. For use just before a call's first write.
    pub fn ensure_active(&self) -> Result<(), ToolError> {
        if self.is_cancelled() {
            Err(ToolError::cancelled())
        } else {
            Ok(())
        }
    }

    /// Reports progress. Never waits, and is cheap enough to call for each item.
    pub fn progress(&self, done: usize, total: Option<usize>, activity: &'static str) {
        let total = total.map(|total| total as u64);
        self.progress.send_replace(Progress {
            done: done as u64,
            total,
            activity,
        });
    }

    pub(crate) fn watch_progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }
}
