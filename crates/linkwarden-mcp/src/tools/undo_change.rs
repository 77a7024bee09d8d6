//! `undo_change`.

use mcp_kit::{Spec, Surface, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::write::flow::WriteTool;
use crate::write::plan::Plan;
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::undo;

pub(crate) struct UndoChange;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// From the write's result or list_changes. Default, except over HTTP: the newest that is neither undone nor an undo
    #[schemars(range(min = 1, max = i32::MAX))]
    pub change_id: Option<u32>,
}

impl WriteTool for UndoChange {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "undo_change",
        "Undo a change",
        "Take back a write of the last 30 days; undo several newest first. What was edited since is \
         left alone and reported. Deleted links and collections come back under new ids, with \
         their dates, highlights and files. Undoing an undo by its id redoes. Asks first.",
    )
    .destructive()
    .open_world()
    .extra();
    const RESUMES: bool = true;

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        if input.change_id.is_none() && session.call.surface() == Surface::Http {
            return Err(ToolError::argument(
                "`change_id` is required over HTTP, where the last change may be another client's.",
            ));
        }
        undo::plan(session, input.change_id).await
    }
}
