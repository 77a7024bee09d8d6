//! `delete_collection`.

use futures_util::future::try_join_all;
use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionId, LinkFilter};
use crate::write::{
    Change, Claim, DoomedTree, Item, Plan, Reader, SingleReport, Status, WriteTool, count,
};

pub(crate) struct DeleteCollection;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    collection_id: CollectionId,
}

impl WriteTool for DeleteCollection {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_collection",
        "Delete a collection",
        "Delete a collection with all its sub-collections and every link in them, for good. For a \
         member who is not the owner, this only leaves the collection. Asks first.",
    )
    .destructive()
    .idempotent();

    fn claims(_: &Input) -> Vec<Claim> {
        vec![Claim::Everything]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let id = input.collection_id;
        let newest_page = |id| async move {
            let filter = LinkFilter {
                collection: Some(id),
                ..LinkFilter::default()
            };
            Ok::<_, ToolError>(reader.api.search_page(&filter, None).await?)
        };
        let (mut plan, mut feeds, first_page) =
            tokio::try_join!(reader.plan(), reader.feeds(), newest_page(id))?;
        let root = plan.collection(id)?.clone();
        let path = plan.tree.path(id);
        if root.owner_id != plan.me {
            let item = Item::of(id.0, Status::Left)
                .named(&path)
                .noting("This account left the collection. Nothing was deleted.");
            plan.report_change(item, Change::LeaveCollection(root));
            return Ok(plan);
        }
        let subtree = plan.tree.subtree(id);
        if subtree.iter().any(|below| Some(below.id) == root.parent_id) {
            return Err(ToolError::new(format!(
                "Collection {id} lies inside itself, and Linkwarden would never finish deleting \
                 it. First move it to the top level with update_collection."
            )));
        }
        let filled: Vec<_> = subtree
            .iter()
            .filter(|below| below.id != id && below.link_count > 0)
            .map(|below| below.id)
            .collect();
        let pages = try_join_all(filled.into_iter().map(newest_page)).await?;
        feeds.retain(|feed| subtree.iter().any(|below| below.id == feed.collection_id));
        let doomed = DoomedTree {
            descendants: subtree.into_iter().skip(1).cloned().collect(),
            newest_links: pages
                .iter()
                .chain([&first_page])
                .flat_map(|page| &page.links)
                .map(|link| link.id)
                .collect(),
            root,
            feeds,
        };
        let counts = plan.tree.subtree_counts(id);
        let note = format!(
            "With {} and {}.",
            count(counts.descendants, "sub-collection"),
            count(counts.links as usize, "link")
        );
        plan.report_change(
            Item::of(id.0, Status::Deleted).named(&path).noting(note),
            Change::DeleteCollection(doomed),
        );
        Ok(plan)
    }
}
