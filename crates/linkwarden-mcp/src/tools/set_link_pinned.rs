//! `set_link_pinned`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{LinkFields, LinkId};
use crate::write::flow::WriteTool;
use crate::write::plan::{Item, Plan};
use crate::write::report::LinkReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct SetLinkPinned;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    pinned: bool,
}

impl WriteTool for SetLinkPinned {
    type Input = Input;
    type Output = LinkReport;
    const SPEC: Spec = Spec::write(
        "set_link_pinned",
        "Pin or unpin a link",
        "Pin a link to this account's dashboard, or unpin it.",
    )
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let id = input.link_id;
        let mut plan = session.plan_for(&[id]).await?;
        let fields = LinkFields {
            pinned: input.pinned,
            ..plan.planned_fields(id)?
        };
        let step = plan.set_fields(id, fields)?;
        plan.items.push(Item::of(id.0, Status::Updated).by([step]));
        Ok(plan)
    }
}
