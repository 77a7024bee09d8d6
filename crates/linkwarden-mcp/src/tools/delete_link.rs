//! `delete_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::{Claim, Plan, Reader, SingleReport, WriteTool};

pub(crate) struct DeleteLink;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
}

impl WriteTool for DeleteLink {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_link",
        "Delete a link",
        "Delete a link with its archives and highlights. There is no bin. Asks first.",
    )
    .destructive()
    .idempotent()
    .essential();

    fn claims(input: &Input) -> Vec<Claim> {
        vec![Claim::Link(input.link_id)]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        reader.plan_deleting(&[input.link_id]).await
    }
}
