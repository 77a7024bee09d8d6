//! For a shell command that writes by itself, such as an import, and records that as one change.

use jiff::Timestamp;
use mcp_kit::{Call, ToolError};

use super::turn::Turn;
use crate::history::change::{Change, NewIds};
use crate::history::store::{History, HistoryEntry, StepKey};
use crate::service::Linkwarden;
use crate::transfer::dated::newest_link;

/// An open entry of the history. It holds the writer's lock until it is dropped.
pub(crate) struct Recording<'a> {
    history: &'a History,
    entry: HistoryEntry,
    _turn: Turn<'a>,
}

impl<'a> Recording<'a> {
    /// `summary` says what the command sets out to do.
    pub async fn start(
        service: &'a Linkwarden,
        call: &Call,
        tool: &str,
        summary: String,
    ) -> Result<Self, ToolError> {
        let Linkwarden {
            api, writes, data, ..
        } = service;
        let turn = writes.turn(data, None, call).await?;
        let (account, newest) = tokio::try_join!(api.identity(), newest_link(api))?;
        let history = writes.history(data, account).await?;
        let entry = HistoryEntry {
            id: history.new_id()?,
            time: Timestamp::now(),
            tool: tool.to_owned(),
            summary,
            newest_link: Some(newest),
            ..HistoryEntry::default()
        };
        Ok(Self {
            history,
            entry,
            _turn: turn,
        })
    }

    /// Writes down what a request is about to make, each under the id `PLACEHOLDER`.
    pub fn sending(&self, changes: &[Change]) -> Result<StepKey, ToolError> {
        Ok(self.history.add_step(&self.entry, changes)?)
    }

    /// Replaces that by what it made. Leave this out if that is in doubt: an undo then looks.
    pub fn done(&self, step: StepKey, changes: &[Change]) -> Result<(), ToolError> {
        Ok(match changes {
            [] => self.history.remove_step(step),
            _ => self.history.confirm_step(step, changes, &NewIds::default()),
        }?)
    }

    /// Ends the entry. Gives its `change_id` if it holds anything and outlives this process.
    pub fn finish(self, is_complete: bool) -> Result<Option<u32>, ToolError> {
        let has_steps = self.history.close_entry(self.entry.id, is_complete)?;
        Ok((has_steps && self.history.bin().is_some()).then_some(self.entry.id))
    }
}
