//! Why a pad's socket is of no use, and the limits that it can meet.

use std::time::Duration;

use mcp_kit::{ToolError, upstream::HttpError};

/// The sockets that may be open at once. A call that needs one more waits for its turn.
pub(super) const MAX_OPEN: usize = 128;
/// The bytes of log that one socket takes in: about 1.7 million keystrokes.
pub(super) const LOG_CEILING: usize = 64 << 20;

/// The cause and the remedy. What it means for the pad is for the caller to add.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum SocketError {
    #[error(transparent)]
    Upgrade(#[from] HttpError),
    #[error("Rustpad, or a proxy in front of it, closed the pad's WebSocket. Try again.")]
    Dropped,
    #[error(
        "Rustpad did not finish answering on the pad's WebSocket within {:.0} s. \
         It may be overloaded; try again.",
        .0.as_secs_f32()
    )]
    TimedOut(Duration),
    #[error(
        "What came over the pad's WebSocket cannot be read ({0}). Check that RUSTPAD_URL points at Rustpad."
    )]
    Malformed(&'static str),
    #[error(
        "The pad's edit log is larger than the limit of {} MB. get_document still reads its text; go on in a new pad.",
        LOG_CEILING >> 20
    )]
    LogTooLarge,
    #[error(
        "{MAX_OPEN} other pads are in use at once. Try again when fewer calls or subscriptions are waiting."
    )]
    TooManyPads,
}

impl From<SocketError> for ToolError {
    fn from(error: SocketError) -> Self {
        Self::new(error.to_string())
    }
}
