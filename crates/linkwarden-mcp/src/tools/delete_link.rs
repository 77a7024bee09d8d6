//! `delete_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::flow::WriteTool;
use crate::write::plan::Plan;
use crate::write::report::SingleReport;
use crate::write::session::Session;

pub(crate) struct DeleteLink;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
}

impl WriteTool for DeleteLink {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_link",
        "Delete a link",
        "Delete a link with its archives and highlights. Asks first.",
    )
    .destructive()
    .idempotent()
    .essential();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        session.plan_deleting(&[input.link_id]).await
    }
}
