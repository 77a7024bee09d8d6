//! `delete_collection`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::CollectionId;
use crate::write::flow::WriteTool;
use crate::write::plan::Plan;
use crate::write::report::SingleReport;
use crate::write::session::Session;

pub(crate) struct DeleteCollection;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    collection_id: CollectionId,
}

impl WriteTool for DeleteCollection {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_collection",
        "Delete a collection",
        "Delete a collection with all its sub-collections and every link in them. For a \
         member who is not the owner, this only leaves the collection. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        session.plan_collection_deletion(input.collection_id).await
    }
}
