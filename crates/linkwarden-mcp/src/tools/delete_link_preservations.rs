//! `delete_link_preservations`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::{
    BatchReport, Change, Claim, Item, Plan, Reader, Right, Status, WriteTool, found, input,
};

pub(crate) struct DeleteLinkPreservations;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    link_ids: Vec<LinkId>,
}

impl WriteTool for DeleteLinkPreservations {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "delete_link_preservations",
        "Delete links' archives",
        "Delete the archives of links, which stay. Linkwarden then archives them again, so this \
         frees no space for long, and a page that has gone is lost. Asks first.",
    )
    .destructive()
    .open_world();

    fn claims(input: &Input) -> Vec<Claim> {
        Claim::links(input.link_ids.iter().copied())
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input::distinct(&input.link_ids);
        let (mut plan, links) = tokio::try_join!(reader.plan(), reader.links(&ids))?;
        for id in ids {
            let planned = found(&links, id).and_then(|link| {
                plan.check_rearchiving(link, Right::Delete)?;
                Ok(plan.push(Change::DeleteArchives(link.clone())))
            });
            plan.report(Item::of(id.0, Status::Queued).attempting(planned));
        }
        plan.note(
            "Linkwarden deletes the archives of each queued link now, and will archive it again.",
        );
        Ok(plan)
    }
}
