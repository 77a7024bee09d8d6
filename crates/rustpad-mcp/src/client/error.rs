//! Why a pad's socket is of no use.

use std::time::Duration;

use mcp_kit::upstream::HttpError;

use super::{pool::MAX_OPEN, socket::LOG_CEILING};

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
