//! `represerve_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::files::QUEUED;
use crate::write::flow::WriteTool;
use crate::write::plan::{Item, Plan, Right};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct RepreserveLink;

#[derive(Debug, Deserialize, JsonSchema)]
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
         if the page has gone, none are made. Asks first.",
    )
    .destructive()
    .open_world();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let id = input.link_id;
        let mut plan = session.plan_for(&[id]).await?;
        let step = plan.delete_archives(id, Right::Update)?;
        plan.items
            .push(Item::of(id.0, Status::Queued).noting(QUEUED).by([step]));
        Ok(plan)
    }
}
