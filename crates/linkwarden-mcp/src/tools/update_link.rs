//! `update_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionId, LinkFilter, LinkId};
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG};
use crate::write::link::edit::LinkEdit;
use crate::write::plan::{Item, Plan};
use crate::write::report::LinkReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct UpdateLink;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    name: Option<String>,
    /// A new URL deletes the link's archives
    url: Option<String>,
    /// "" erases it
    #[schemars(transform = mcp_kit::empty_counts)]
    description: Option<String>,
    /// Move it here
    collection_id: Option<CollectionId>,
    /// In place of collection_id: a name or path, created if missing
    collection_name: Option<String>,
    /// Replaces all its tags; [] removes them
    #[schemars(transform = mcp_kit::empty_counts)]
    tags: Option<Vec<String>>,
    #[serde(default)]
    add_tags: Vec<String>,
    #[serde(default)]
    remove_tags: Vec<String>,
}

impl WriteTool for UpdateLink {
    type Input = Input;
    type Output = LinkReport;
    const SPEC: Spec = Spec::write(
        "update_link",
        "Edit a link",
        "Edit, retag or move a link. Only what is given changes. Asks first if it changes the URL, \
         erases the tags or description, or moves the link to a public or another account's \
         collection.",
    )
    .destructive()
    .idempotent()
    .open_world()
    .essential();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let mut changes = LinkEdit {
            name: input::optional("name", input.name.as_deref(), LONG)?,
            url: input::optional("url", input.url.as_deref(), LONG)?,
            description: input
                .description
                .as_deref()
                .map(|text| input::text("description", text, LONG))
                .transpose()?,
            destination: Destination::given(input.collection_id, input.collection_name.as_deref())?,
            tags: input
                .tags
                .as_deref()
                .map(|tags| input::tags("tags", tags))
                .transpose()?,
            add_tags: input::tags("add_tags", &input.add_tags)?,
            remove_tags: input::tags("remove_tags", &input.remove_tags)?,
        }
        .nonempty()?;
        let id = input.link_id;
        let (mut plan, feeds) = session
            .plan_for_edits(&LinkFilter::default(), &[id], &[&changes])
            .await?;
        let before = plan.planned_fields(id)?;
        // The link's own URL, sent back with the rest, need not be one that could be saved today.
        if changes.url != before.url {
            changes.url = changes.url.as_deref().map(input::url).transpose()?;
        }
        let step = plan.edit_link(id, &changes)?;
        plan.items.push(Item::of(id.0, Status::Updated).by([step]));

        // Models send these two as placeholders.
        let after = plan.planned_fields(id)?;
        let strips_tags =
            changes.tags.as_ref().is_some_and(Vec::is_empty) && !before.tags.is_subset(&after.tags);
        plan.must_ask =
            strips_tags || (after.description.is_empty() && !before.description.is_empty());
        session.warn_of_stranded_files(&mut plan, &feeds).await?;
        Ok(plan)
    }
}
