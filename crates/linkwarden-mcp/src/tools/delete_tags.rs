//! `delete_tags`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::TagId;
use crate::write::{BatchReport, Claim, Item, Plan, Reader, Status, WriteTool, input};

pub(crate) struct DeleteTags;

#[derive(Deserialize, JsonSchema)]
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

    fn claims(_: &Input) -> Vec<Claim> {
        vec![Claim::Tags]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids = input::distinct(&input.tag_ids);
        let (mut plan, tags) = tokio::try_join!(reader.plan(), reader.tags(&ids))?;
        for id in ids {
            match plan.own_among(&tags, id) {
                Ok(tag) => plan.delete_tag(tag),
                Err(problem) => plan.report(Item::of(id.0, Status::Deleted).failing(problem)),
            }
        }
        Ok(plan)
    }
}
