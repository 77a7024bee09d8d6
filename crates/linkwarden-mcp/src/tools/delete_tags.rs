//! `delete_tags`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::TagId;
use crate::write::flow::WriteTool;
use crate::write::input;
use crate::write::plan::{Item, Plan};
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct DeleteTags;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 50))]
    tag_ids: Vec<TagId>,
}

impl WriteTool for DeleteTags {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "delete_tags",
        "Delete tags",
        "Delete tags, taking them off all links. The links stay. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input::distinct(&input.tag_ids);
        let (mut plan, tags) = session.plan_for_tags(&ids).await?;
        for id in ids {
            match plan.own_among(&tags, id) {
                Ok(tag) => plan.delete_tag(&tag),
                Err(problem) => plan
                    .items
                    .push(Item::of(id.0, Status::Deleted).failing(problem)),
            }
        }
        Ok(plan)
    }
}
