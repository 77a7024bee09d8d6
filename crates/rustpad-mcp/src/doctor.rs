//! Rustpad's part of `doctor`.

use mcp_kit::Check;

use crate::{client::Client, kept::KeptPads, pad::id::PadId};

pub(crate) async fn stats(client: &Client) -> Check {
    const SUBJECT: &str = "pads";
    match client.stats().await {
        Ok(stats) if stats.database_size == 0 => Check::pass(
            SUBJECT,
            format!(
                "{} in memory, none saved. Pads outlive a restart only if Rustpad runs with SQLITE_URI.",
                stats.num_documents
            ),
        ),
        Ok(stats) => Check::pass(
            SUBJECT,
            format!(
                "{} in memory, {} saved.",
                stats.num_documents, stats.database_size
            ),
        ),
        Err(error) => Check::fail(SUBJECT, error.to_string()),
    }
}

/// Opens a pad of its own, which stays empty and is never saved.
pub(crate) async fn socket(client: &Client) -> Check {
    const SUBJECT: &str = "WebSocket";
    let opened = match PadId::random() {
        Ok(id) => client.open(&id).await.map_err(|error| error.to_string()),
        Err(error) => Err(error.to_string()),
    };
    match opened {
        Ok(_) => Check::pass(SUBJECT, "The upgrade works, and Rustpad answers over it."),
        Err(cause) => Check::fail(
            SUBJECT,
            format!("{cause} Without it, only get_document and get_stats work."),
        ),
    }
}

pub(crate) fn kept(kept: &KeptPads) -> Check {
    const SUBJECT: &str = "kept pads";
    match kept.count() {
        Ok(pads) => Check::pass(SUBJECT, format!("{pads} in {}.", kept.path().display())),
        Err(error) => Check::fail(SUBJECT, error.to_string()),
    }
}
