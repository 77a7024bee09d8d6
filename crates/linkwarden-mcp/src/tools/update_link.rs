//! `update_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionId, LinkId};
use crate::write::input::{self, LONG};
use crate::write::{
    Claim, Destination, Item, LinkChanges, LinkReport, Plan, Reader, Status, WriteTool,
};

pub(crate) struct UpdateLink;

#[derive(Deserialize, JsonSchema)]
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

    fn claims(input: &Input) -> Vec<Claim> {
        [Claim::Link(input.link_id)]
            .into_iter()
            .chain(input.url.as_deref().and_then(Claim::url))
            .chain(Claim::tagging(
                input.tags.iter().flatten().chain(&input.add_tags),
            ))
            .collect()
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let mut changes = LinkChanges {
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
        let tag_names = changes.tag_names();
        let (mut plan, link, tags, feeds) = tokio::try_join!(
            reader.plan(),
            reader.link(input.link_id),
            reader.tags_named(&tag_names),
            reader.feeds_if(changes.destination.is_some())
        )?;
        // The link's own URL, sent back with the rest, need not be one that could be saved today.
        if changes.url != link.url {
            changes.url = changes.url.as_deref().map(input::url).transpose()?;
        }
        plan.know_tags(tags);
        let step = plan.change_link(&link, &changes)?;
        plan.report(Item::of(link.id.0, Status::Updated).by([step]));

        // Models send these two as placeholders.
        let after = plan.planned_fields(&link);
        let strips_tags = changes.tags.as_ref().is_some_and(Vec::is_empty)
            && link.tags.iter().any(|tag| !after.tags.contains(&tag.name));
        if strips_tags || (after.description.is_empty() && !link.description.is_empty()) {
            plan.ask();
        }
        reader.watch_for_stranded_files(&mut plan, &feeds).await?;
        Ok(plan)
    }
}
