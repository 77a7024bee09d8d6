//! The cheap check that every call makes of the copy: the collections and the newest page.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mcp_kit::ToolError;

use super::SIDE_BY_SIDE;
use super::journal::Tick;
use super::reads::{entry, read_collections, read_newest, read_tree};
use super::whole::LibraryCopy;
use crate::api::{Api, LinkId, if_found};
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;

/// The export gives about this many links in the time of one small request.
const LINKS_PER_REQUEST: usize = 200;

pub(super) enum Checked {
    /// The copy, with what the check revealed.
    Passed(LibraryCopy),
    /// So much has changed that it is quicker to read everything anew.
    Failed,
}

/// Checks `copy`, and reads the links that are known to be `outdated` again.
pub(super) async fn check(
    api: &Api,
    copy: &LibraryCopy,
    outdated: HashSet<LinkId>,
    started: Tick,
) -> Result<Checked, ToolError> {
    let old = &copy.snapshot;
    let affordable = SIDE_BY_SIDE + old.links.len() / LINKS_PER_REQUEST;
    // The newest page will most likely bring the links that were on it before.
    let on_newest_page = |id: LinkId| {
        let oldest = copy
            .page_size
            .and_then(|size| old.links.get(size.saturating_sub(1)));
        oldest.is_none_or(|oldest| id >= oldest.id)
    };
    let (recent, older): (Vec<_>, Vec<_>) = outdated.iter().partition(|&&id| on_newest_page(id));
    if older.len() > affordable {
        return Ok(Checked::Failed);
    }

    let as_of = Timestamp::now();
    let (tree, newest, mut fresh) =
        tokio::try_join!(read_tree(api), read_newest(api), read_links(api, older))?;
    let Some(oldest) = newest
        .links
        .last()
        .map(|link| link.id)
        .filter(|_| newest.has_more)
    else {
        let snapshot = Snapshot::new(tree, newest.links);
        let copy = LibraryCopy {
            snapshot,
            page_size: None,
            as_of,
            read_at: as_of,
            checked: started,
        };
        return Ok(Checked::Passed(copy));
    };
    let pushed_off: Vec<_> = recent.into_iter().filter(|&id| id < oldest).collect();
    let outgrew_one_page = copy.page_size.is_none();
    if outgrew_one_page || pushed_off.len() > affordable {
        return Ok(Checked::Failed);
    }
    let page_size = newest.links.len();
    let passed = |snapshot| {
        Ok(Checked::Passed(LibraryCopy {
            snapshot,
            page_size: Some(page_size),
            checked: started,
            ..*copy
        }))
    };
    if outdated.is_empty()
        && let Some(snapshot) = old.confirmed_by(&tree, &newest.links)
    {
        return passed(snapshot);
    }
    fresh.extend(newest.links);
    fresh.extend(read_links(api, pushed_off).await?);

    let is_replaced = |link: &Entry| link.id >= oldest || outdated.contains(&link.id);
    let mut snapshot = old.patched(Arc::clone(&tree), is_replaced, fresh.iter().cloned());
    if snapshot.disagrees_on_tags(&fresh) {
        return Ok(Checked::Failed);
    }

    let miscounted = snapshot.miscounted();
    if !miscounted.is_empty() {
        let changed = miscounted.iter().filter_map(|&id| tree.get(id));
        let pages = changed.map(|collection| 1 + collection.link_count as usize / page_size);
        if pages.sum::<usize>() > affordable {
            return Ok(Checked::Failed);
        }
        let reread = parking_lot::Mutex::new(Vec::new());
        read_collections(api, miscounted.iter().copied().collect(), &reread).await?;
        let is_reread = |link: &Entry| miscounted.contains(&link.collection_id);
        snapshot = snapshot.patched(Arc::clone(&tree), is_reread, reread.into_inner());
    }
    passed(snapshot)
}

/// Those of `ids` that still exist.
async fn read_links(api: &Api, ids: Vec<LinkId>) -> Result<Vec<Arc<Entry>>, ToolError> {
    let reads = stream::iter(ids)
        .map(|id| async move { if_found(api.link(id).await) })
        .buffer_unordered(SIDE_BY_SIDE);
    let entries: Vec<_> = reads.map_ok(|link| link.map(entry)).try_collect().await?;
    entries.into_iter().flatten().collect()
}
