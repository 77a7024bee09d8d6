//! `bulk_delete_links`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::flow::WriteTool;
use crate::write::input;
use crate::write::plan::Plan;
use crate::write::report::BatchReport;
use crate::write::session::Session;

pub(crate) struct BulkDeleteLinks;

#[derive(Debug, Deserialize, JsonSchema)]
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
        "Delete many links with their archives and highlights, with a result for each. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        session
            .plan_deleting(&input::distinct(&input.link_ids))
            .await
    }
}
