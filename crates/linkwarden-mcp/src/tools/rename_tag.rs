//! `rename_tag`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::TagId;
use crate::write::flow::WriteTool;
use crate::write::input::{self, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct RenameTag;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    tag_id: TagId,
    name: String,
}

impl WriteTool for RenameTag {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "rename_tag",
        "Rename a tag",
        "Rename a tag on all its links. If the name is taken, use merge_tags. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let names = [input::name("name", &input.name, SHORT)?];
        let ids = [input.tag_id];
        let (mut plan, tags, namesakes) = tokio::try_join!(
            session.plan_without_collections(),
            session.tags(&ids),
            session.tags_named(&names)
        )?;
        let [name] = names;
        let tag = plan.own_among(&tags, input.tag_id)?;
        plan.know_tags(namesakes);
        if let Some(other) = plan.own_tag(&name).filter(|other| other.id != tag.id) {
            return Err(ToolError::new(format!(
                "Tag {} has that name already. To combine the two, use merge_tags.",
                other.id
            )));
        }
        let step = plan.rename_tag(&tag, &name);
        plan.items
            .push(Item::of(tag.id.0, Status::Renamed).named(&name).by([step]));
        Ok(plan)
    }
}
