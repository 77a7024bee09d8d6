//! `delete_link_preservations`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::files::QUEUED;
use crate::write::flow::WriteTool;
use crate::write::input;
use crate::write::plan::{Item, Plan, Right};
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct DeleteLinkPreservations;

#[derive(Debug, Deserialize, JsonSchema)]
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
        "Delete the archives of links, which stay. Linkwarden then tries to archive them again, so \
         this frees no space for long. Asks first.",
    )
    .destructive()
    .open_world();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input::distinct(&input.link_ids);
        let mut plan = session.plan_for(&ids).await?;
        for id in ids {
            let planned = plan.delete_archives(id, Right::Delete);
            plan.items
                .push(Item::of(id.0, Status::Queued).attempting(planned));
        }
        plan.note = Some(QUEUED.to_owned());
        Ok(plan)
    }
}
