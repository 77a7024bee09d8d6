//! `bulk_delete_links`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::{BatchReport, Claim, Plan, Reader, WriteTool, input};

pub(crate) struct BulkDeleteLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    link_ids: Vec<LinkId>,
}

impl WriteTool for BulkDeleteLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "bulk_delete_links",
        "Delete many links",
        "Delete many links with their archives and highlights, with a result for each. There is no \
         bin. Asks first.",
    )
    .destructive()
    .idempotent();

    fn claims(input: &Input) -> Vec<Claim> {
        Claim::links(input.link_ids.iter().copied())
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        reader
            .plan_deleting(&input::distinct(&input.link_ids))
            .await
    }
}
