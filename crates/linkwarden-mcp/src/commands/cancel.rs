//! Ctrl-C, for work that may be dropped where it stands.

use mcp_kit::{Call, ToolError};

pub(super) async fn unless_cancelled<T>(
    call: &Call,
    work: impl Future<Output = T>,
) -> Result<T, ToolError> {
    tokio::select! {
        outcome = work => Ok(outcome),
        () = call.cancelled() => Err(ToolError::cancelled()),
    }
}
