//! The state that tools and commands share.

use std::sync::Arc;

use mcp_kit::{ToolError, offload};

use crate::{
    client::Client,
    kept::{KeptPads, StoreError},
    pad::{id::PadId, log::Snapshot},
};

/// The server's state: the way to one Rustpad instance, and what is kept of its pads.
pub struct Rustpad {
    pub(crate) client: Client,
    /// `None` unless `RUSTPAD_DATA_DIR` is set.
    pub(crate) kept: Option<Arc<KeptPads>>,
    /// The names of the registered tools, so that no result points to another.
    pub(crate) tools: Vec<&'static str>,
}

/// A write or a sync went through, and its text was not stored.
#[derive(Debug, thiserror::Error)]
#[error("The pad has the text, but no copy of it was kept. {0}")]
pub(crate) struct NotKept(StoreError);

impl Rustpad {
    pub(crate) fn pad_id(&self, input: &str) -> Result<PadId, ToolError> {
        PadId::parse(input, self.client.base_url())
            .map_err(|problem| ToolError::argument(format!("`id` {problem}.")))
    }

    /// The key under which writes to one pad take turns, however its id is spelled.
    pub(crate) fn queue_key(&self, input: &str) -> Option<String> {
        self.pad_id(input).ok().map(|id| id.to_string())
    }

    pub(crate) fn link(&self, id: impl std::fmt::Display) -> String {
        format!("{}/#{id}", self.client.base_url())
    }

    /// Stores these texts of a pad, oldest first, if pads are kept.
    pub(crate) async fn keep<const N: usize>(
        &self,
        id: &PadId,
        texts: [Arc<Snapshot>; N],
    ) -> Result<(), NotKept> {
        let Some(kept) = self.kept.clone() else {
            return Ok(());
        };
        let id = id.clone();
        offload(usize::MAX, move || {
            kept.keep(&id, &texts, jiff::Timestamp::now())
        })
        .await
        .map_err(NotKept)
    }
}
