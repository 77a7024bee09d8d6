//! `represerve_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::{Change, Claim, Item, Plan, Reader, Right, SingleReport, Status, WriteTool};

pub(crate) struct RepreserveLink;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
}

impl WriteTool for RepreserveLink {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "represerve_link",
        "Archive a link again",
        "Archive a link's page anew, in the background. Its present archives are deleted first, so \
         if the page has gone, the only copy is lost. Asks first.",
    )
    .destructive()
    .open_world();

    fn claims(input: &Input) -> Vec<Claim> {
        vec![Claim::Link(input.link_id)]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (mut plan, link) = tokio::try_join!(reader.plan(), reader.link(input.link_id))?;
        plan.check_rearchiving(&link, Right::Update)?;
        let item = Item::of(link.id.0, Status::Queued)
            .noting("The old archives are deleted. Linkwarden makes new ones in the background.");
        plan.report_change(item, Change::Rearchive(link));
        Ok(plan)
    }
}
