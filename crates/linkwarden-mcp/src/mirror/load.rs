//! Reading the whole library: the export for what the account owns, and pages for the rest.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, maybe_done};
use jiff::Timestamp;
use mcp_kit::ToolError;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::interrupted;
use super::journal::Tick;
use super::reads::{intact, read_collections, read_newest, read_tree};
use super::whole::{LibraryCopy, State};
use crate::api::{Api, CollectionId, Link};
use crate::library::entry::{Entry, TagPool};
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;

/// One reading of the library, which any number of calls share. Dropping it stops it.
pub(super) struct Load {
    pub started: Tick,
    pub began: Instant,
    gathered: Arc<Gathered>,
    nudge: Arc<Notify>,
    outcome: Shared<BoxFuture<'static, Result<(), ToolError>>>,
}

#[derive(Default)]
struct Gathered {
    tree: OnceLock<Arc<Tree>>,
    links: Mutex<Vec<Arc<Entry>>>,
    /// Links that have come in the export. They count only once its end has told their pins.
    arriving: AtomicUsize,
}

impl Load {
    /// Starts to read. The result goes into `state` only once it is complete.
    pub fn start(api: &Api, started: Tick, state: Weak<Mutex<State>>) -> Self {
        let gathered = Arc::new(Gathered::default());
        let nudge = Arc::new(Notify::new());
        let api = api.nudged_by(Arc::clone(&nudge));
        let filling = Arc::clone(&gathered);
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            let copy = read(&api, &filling, started).await;
            if let Some(state) = state.upgrade() {
                state.lock().finish_load(copy.as_ref().ok().cloned());
            }
            copy.map(drop)
        }));
        let outcome = task.map(|ended| ended.unwrap_or_else(|_| Err(interrupted())));
        Self {
            started,
            began: Instant::now(),
            gathered,
            nudge,
            outcome: outcome.boxed().shared(),
        }
    }

    pub async fn ended(&self) -> Result<(), ToolError> {
        self.outcome.clone().await
    }

    /// For a call that joins later: a request may hang from a fault that is over by now.
    pub fn nudge(&self) {
        self.nudge.notify_waiters();
    }

    pub fn has_ended(&self) -> bool {
        self.outcome.peek().is_some()
    }

    /// How many links have been read, and of how many.
    pub fn progress(&self) -> (usize, Option<usize>) {
        let Gathered {
            tree,
            links,
            arriving,
        } = &*self.gathered;
        let read = links.lock().len() + arriving.load(Ordering::Relaxed);
        let total = tree.get().map(|tree| tree.link_count());
        (read.min(total.unwrap_or(read)), total)
    }

    /// What has been read so far.
    pub fn part(&self) -> Option<Snapshot> {
        let tree = Arc::clone(self.gathered.tree.get()?);
        Some(Snapshot::new(
            tree,
            self.gathered.links.lock().iter().cloned(),
        ))
    }
}

async fn read(
    api: &Api,
    gathered: &Arc<Gathered>,
    started: Tick,
) -> Result<LibraryCopy, ToolError> {
    let as_of = Timestamp::now();
    // The export is the slow part, so it sets out before it is known to be needed.
    let mut export = Box::pin(maybe_done(read_export(api, gathered)));
    let outline = async { tokio::try_join!(read_tree(api), read_newest(api)) };
    let (tree, newest) = tokio::select! {
        biased;
        outline = outline => outline?,
        never = export.as_mut().then(|()| std::future::pending()) => never,
    };
    let page_size = newest.has_more.then_some(newest.links.len());
    // In front, because these entries have their archive state.
    gathered.links.lock().splice(0..0, newest.links);
    gathered.tree.get_or_init(|| Arc::clone(&tree));

    if page_size.is_some() {
        let exported = async {
            export.as_mut().await;
            Ok(export.as_mut().take_output().unwrap_or_default())
        };
        let (exported, shared) = tokio::try_join!(exported, read_shared(api, &tree, gathered))?;
        let all = tree.all().iter().map(|collection| collection.id);
        let unread = all
            .filter(|id| !exported.contains(id) && !shared.contains(id))
            .collect();
        read_collections(api, unread, &gathered.links).await?;
    }
    let snapshot = Snapshot::new(tree, gathered.links.lock().iter().cloned());
    Ok(LibraryCopy {
        snapshot,
        page_size,
        as_of,
        read_at: Timestamp::now(),
        checked: started,
    })
}

/// Reads the collections that others own, and says which those are.
async fn read_shared(
    api: &Api,
    tree: &Tree,
    gathered: &Gathered,
) -> Result<HashSet<CollectionId>, ToolError> {
    if tree
        .all()
        .iter()
        .all(|collection| collection.members.is_empty())
    {
        return Ok(HashSet::new());
    }
    let account = api.user_id().await?;
    let shared = tree
        .all()
        .iter()
        .filter(|collection| collection.owner_id != account);
    let shared: HashSet<_> = shared.map(|collection| collection.id).collect();
    read_collections(api, shared.iter().copied().collect(), &gathered.links).await?;
    Ok(shared)
}

/// Reads the export, and says which collections it held. If it fails, that is none: a proxy may
/// block it or cut it short, and pages give the same links, only more slowly.
async fn read_export(api: &Api, gathered: &Arc<Gathered>) -> HashSet<CollectionId> {
    let counting = Arc::clone(gathered);
    let mut tags = TagPool::default();
    let keep = move |link: Link| {
        counting.arriving.fetch_add(1, Ordering::Relaxed);
        intact(link)
            .ok()
            .map(|link| Arc::new(Entry::exported(link, &mut tags)))
    };
    let export = api.export(keep).await;
    gathered.arriving.store(0, Ordering::Relaxed);
    let Ok(Some(mut export)) = export else {
        tracing::warn!("The export failed, so the library is read page by page.");
        return HashSet::new();
    };
    for link in export
        .links
        .iter_mut()
        .filter(|link| export.pinned.contains(&link.id))
    {
        Arc::make_mut(link).pinned = true;
    }
    gathered.links.lock().extend(export.links);
    export.collections
}
