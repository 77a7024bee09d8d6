//! `undo_change`.

use mcp_kit::{Spec, Surface, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::write::{BatchReport, Claim, Plan, Reader, WriteTool, plan_undo};

pub(crate) struct UndoChange;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// From the write's result. Default: the last, except over HTTP
    #[schemars(range(min = 1, max = i32::MAX))]
    change_id: Option<u32>,
}

impl WriteTool for UndoChange {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "undo_change",
        "Undo a change",
        "Take back one of the last 50 writes that gave a change_id; undo several newest first. \
         What was edited since is left alone and reported as a conflict. A deleted link comes back \
         with a new id, its tags, pin and highlights, but not its date or archives. Asks first.",
    )
    .destructive()
    .open_world()
    .extra()
    .not_on_command_line();

    fn claims(_: &Input) -> Vec<Claim> {
        vec![Claim::Everything]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        if input.change_id.is_none() && reader.call.surface() == Surface::Http {
            return Err(ToolError::argument(
                "`change_id` is required over HTTP, where the last change may be another client's.",
            ));
        }
        plan_undo(reader, input.change_id).await
    }
}
