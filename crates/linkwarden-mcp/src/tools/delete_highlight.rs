//! `delete_highlight`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{HighlightId, LinkId};
use crate::history::change::{Change, HighlightState, Pair};
use crate::write::flow::WriteTool;
use crate::write::plan::{Item, Plan};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct DeleteHighlight;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    /// From get_link
    highlight_id: HighlightId,
}

impl WriteTool for DeleteHighlight {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_highlight",
        "Delete a highlight",
        "Delete a highlight and its comment. Asks first.",
    )
    .destructive()
    .idempotent()
    .extra();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (ids @ [link], id) = ([input.link_id], input.highlight_id);
        let (mut plan, highlights) =
            tokio::try_join!(session.plan_for(&ids), session.api.highlights(link))?;
        let highlight = highlights.iter().find(|highlight| highlight.id == id);
        let highlight = highlight.ok_or_else(|| {
            ToolError::new(format!(
                "Highlight {id} was not found on link {link}. Check both ids."
            ))
        })?;
        let change = Change::Highlight(Pair::deleted(id, HighlightState::of(link, highlight)));
        plan.report_change(Item::of(id.0, Status::Deleted), change);
        Ok(plan)
    }
}
