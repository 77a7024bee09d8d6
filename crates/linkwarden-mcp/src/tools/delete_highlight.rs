//! `delete_highlight`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{HighlightId, LinkId};
use crate::write::{Change, Claim, Item, Plan, Reader, SingleReport, Status, WriteTool};

pub(crate) struct DeleteHighlight;

#[derive(Deserialize, JsonSchema)]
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

    fn claims(input: &Input) -> Vec<Claim> {
        vec![Claim::Link(input.link_id)]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (link, id) = (input.link_id, input.highlight_id);
        let (mut plan, highlights) = tokio::try_join!(reader.plan_without_collections(), async {
            Ok(reader.api.highlights(link).await?)
        })?;
        let highlight = highlights.into_iter().find(|highlight| highlight.id == id);
        let highlight = highlight.ok_or_else(|| {
            ToolError::new(format!(
                "Highlight {id} was not found on link {link}. Check both ids."
            ))
        })?;
        plan.report_change(
            Item::of(id.0, Status::Deleted),
            Change::DeleteHighlight { link, highlight },
        );
        Ok(plan)
    }
}
