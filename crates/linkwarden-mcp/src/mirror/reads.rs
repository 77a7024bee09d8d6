//! The requests from which the copy is made, in the library's own types.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use mcp_kit::ToolError;
use parking_lot::Mutex;

use super::SIDE_BY_SIDE;
use super::walk::{BothEnds, List, Walk};
use crate::api::{Api, CollectionId, Condition, Link, LinkFilter};
use crate::library::entry::Entry;
use crate::library::shortcut::Listing;
use crate::library::tree::Tree;

impl List for LinkFilter {
    type Row = Arc<Entry>;

    async fn page(
        &self,
        api: &Api,
        cursor: Option<u32>,
    ) -> Result<(Vec<Arc<Entry>>, bool), ToolError> {
        let page = api.search_page(self, cursor).await?;
        let entries = page
            .links
            .into_iter()
            .map(entry)
            .collect::<Result<_, _>>()?;
        Ok((entries, page.next_cursor.is_some()))
    }

    fn id(row: &Arc<Entry>) -> u32 {
        row.id.0
    }
}

/// Refuses a row that has lost its fields on the way, which would be kept as a link without a
/// title or an article. Every version dates every row.
pub(crate) fn intact(link: Link) -> Result<Link, ToolError> {
    if link.created_at.is_some() {
        Ok(link)
    } else {
        Err(blanked())
    }
}

pub(super) fn entry(link: Link) -> Result<Arc<Entry>, ToolError> {
    intact(link).map(|link| Arc::new(Entry::new(link)))
}

/// The error for a reply whose fields are null although no version sends them so.
pub(crate) fn blanked() -> ToolError {
    ToolError::new(
        "Linkwarden's reply lacks fields that it always has. Try again, and \
         check any proxy in front of it.",
    )
}

/// The filter that gives `listing`, highest id first.
pub(super) fn filter_for(listing: Listing) -> LinkFilter {
    let (collection, condition) = match listing {
        Listing::All => (None, None),
        Listing::Collection(id) => (Some(id), None),
        Listing::Tag(id) => (None, Some(Condition::Tag(id))),
        Listing::Pinned => (None, Some(Condition::Pinned)),
    };
    LinkFilter {
        collection,
        condition,
        oldest_first: false,
    }
}

/// The start of a listing, highest id first.
pub(crate) struct FirstLinks {
    pub links: Vec<Arc<Entry>>,
    /// False if these are certainly all.
    pub has_more: bool,
}

/// As many pages of `listing` as it takes to have `at_least` links.
pub(crate) async fn first_links(
    api: &Api,
    listing: Listing,
    at_least: usize,
) -> Result<FirstLinks, ToolError> {
    let mut walk = Walk::new(filter_for(listing));
    let mut links = Vec::new();
    while walk.has_more() && links.len() < at_least {
        links.extend(walk.next(api).await?);
    }
    Ok(FirstLinks {
        links,
        has_more: walk.has_more(),
    })
}

/// The newest page of the library.
pub(super) async fn read_newest(api: &Api) -> Result<FirstLinks, ToolError> {
    first_links(api, Listing::All, 1).await
}

/// Every collection.
pub(crate) async fn read_tree(api: &Api) -> Result<Arc<Tree>, ToolError> {
    let collections = api.collections().await?;
    if collections
        .iter()
        .any(|collection| collection.created_at.is_none())
    {
        return Err(blanked());
    }
    Ok(Arc::new(Tree::new(collections)))
}

/// Adds the links of `collections` to `links`, page by page. Some may be added twice.
pub(super) async fn read_collections(
    api: &Api,
    collections: Vec<CollectionId>,
    links: &Mutex<Vec<Arc<Entry>>>,
) -> Result<(), ToolError> {
    let api = &api.limited_to(SIDE_BY_SIDE);
    let walks = stream::iter(collections).map(|id| async move {
        let down = filter_for(Listing::Collection(id));
        let up = LinkFilter {
            oldest_first: true,
            ..down.clone()
        };
        let mut walk = BothEnds::new([down, up]);
        while walk.has_more() {
            let page = walk.next(api).await?;
            links.lock().extend(page);
        }
        Ok(())
    });
    walks.buffer_unordered(SIDE_BY_SIDE).try_collect().await
}
