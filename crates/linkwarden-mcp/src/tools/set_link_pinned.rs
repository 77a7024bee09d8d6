//! `set_link_pinned`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{LinkFields, LinkId};
use crate::write::{Claim, Item, LinkReport, Plan, Reader, Status, WriteTool};

pub(crate) struct SetLinkPinned;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    pinned: bool,
}

impl WriteTool for SetLinkPinned {
    type Input = Input;
    type Output = LinkReport;
    const SPEC: Spec = Spec::write(
        "set_link_pinned",
        "Pin or unpin a link",
        "Pin a link to this account's dashboard, or unpin it.",
    )
    .idempotent();

    fn claims(input: &Input) -> Vec<Claim> {
        vec![Claim::Link(input.link_id)]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (mut plan, link) = tokio::try_join!(reader.plan(), reader.link(input.link_id))?;
        let step = plan.set_fields(
            &link,
            LinkFields {
                pinned: input.pinned,
                ..plan.planned_fields(&link)
            },
        )?;
        plan.report(Item::of(link.id.0, Status::Updated).by([step]));
        Ok(plan)
    }
}
