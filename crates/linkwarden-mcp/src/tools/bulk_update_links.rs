//! `bulk_update_links`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionId, LinkId};
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::input;
use crate::write::link::edit::{LinkEdit, Target};
use crate::write::plan::Plan;
use crate::write::report::BatchReport;
use crate::write::session::Session;

pub(crate) struct BulkUpdateLinks;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    link_ids: Vec<LinkId>,
    /// Tag names to add
    #[schemars(transform = mcp_kit::empty_counts)]
    tags: Option<Vec<String>>,
    /// Make `tags` their only tags; with tags: [] this removes all
    #[serde(default)]
    replace_tags: bool,
    /// Move them here
    collection_id: Option<CollectionId>,
}

impl WriteTool for BulkUpdateLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "bulk_update_links",
        "Tag or move many links",
        "Give many links the same tags, move them to one collection, or both, with a result for \
         each. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let tags = input
            .tags
            .as_deref()
            .map(|tags| input::tags("tags", tags))
            .transpose()?;
        let (tags, add_tags) = if input.replace_tags {
            (tags, Vec::new())
        } else {
            (None, tags.unwrap_or_default())
        };
        let destination = input.collection_id.map(Destination::Id);
        let changes = LinkEdit {
            tags,
            add_tags,
            destination,
            ..LinkEdit::default()
        }
        .nonempty()?;
        let for_each = input::distinct(&input.link_ids)
            .into_iter()
            .map(|id| Ok((Target::Link(id), changes.clone())));
        session.plan_editing(&for_each.collect::<Vec<_>>()).await
    }
}
