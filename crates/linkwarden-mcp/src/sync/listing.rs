//! Reading all links: the export for what the account owns, and pages for the rest.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use mcp_kit::Call;
use parking_lot::Mutex;

use super::check::read_tree;
use crate::api::{Api, ApiError, CollectionId, Link, LinkFilter, REQUESTS_AT_ONCE, Version};
use crate::library::entry::Entry;
use crate::library::tree::Tree;

const ACTIVITY: &str = "Reading the library";

pub(super) type ListedLinks = Mutex<Vec<Arc<Entry>>>;

/// One reading of all links.
pub(super) struct Lister {
    pub api: Api,
    pub call: Call,
    /// How many links there probably are.
    pub expected: usize,
    /// What has been read so far, for a call that runs out of time.
    pub links: Arc<ListedLinks>,
}

impl Lister {
    /// Gives every collection and every link. Some links may come twice.
    pub async fn read(self) -> Result<(Arc<Tree>, Vec<Arc<Entry>>), ApiError> {
        self.call.progress(0, Some(self.expected), ACTIVITY);
        let shared = async {
            let (tree, user) = tokio::try_join!(read_tree(&self.api), self.api.user_id())?;
            let shared = tree
                .all()
                .iter()
                .filter(|c| c.owner_id != user)
                .map(|c| c.id)
                .collect();
            self.read_collections(shared).await?;
            Ok((tree, user))
        };
        let (exported, (tree, user)) = tokio::try_join!(self.read_export(), shared)?;
        let own = tree
            .all()
            .iter()
            .filter(|c| c.owner_id == user)
            .map(|c| c.id);
        self.read_collections(own.filter(|id| !exported.contains(id)).collect())
            .await?;
        let links = self.links.lock().clone();
        Ok((tree, links))
    }

    /// Reads the export, and says which collections it held. If it fails, that is none: a proxy may
    /// block it or cut it short, and pages give the same links, only more slowly.
    async fn read_export(&self) -> Result<HashSet<CollectionId>, ApiError> {
        // An older one holds every article, and can stall Linkwarden.
        if !self.api.is_at_least(Version::LEAN_EXPORT).await? {
            return Ok(HashSet::new());
        }
        let (call, expected, mut read) = (self.call.clone(), self.expected, 0);
        let keep = move |link: Link| {
            read += 1;
            call.progress(expected.min(read), Some(expected), ACTIVITY);
            Arc::new(Entry::exported(link))
        };
        let Ok(Some(mut export)) = self.api.export(keep).await else {
            tracing::warn!("The export failed, so the library is read page by page.");
            return Ok(HashSet::new());
        };
        for link in export
            .links
            .iter_mut()
            .filter(|link| export.pinned.contains(&link.id))
        {
            Arc::make_mut(link).pinned = true;
        }
        self.links.lock().extend(export.links);
        Ok(export.collections)
    }

    async fn read_collections(&self, ids: Vec<CollectionId>) -> Result<(), ApiError> {
        let readings = stream::iter(ids).map(|id| self.read_collection(id));
        readings
            .buffer_unordered(REQUESTS_AT_ONCE)
            .try_collect()
            .await
    }

    /// Reads from both ends at once, since one collection may hold most of a library.
    async fn read_collection(&self, id: CollectionId) -> Result<(), ApiError> {
        let filter = LinkFilter::in_collection(id);
        let rising = self.api.links(LinkFilter {
            oldest_first: true,
            ..filter.clone()
        });
        let falling = self.api.links(filter);
        falling.meeting(rising, |page| self.add(page)).await
    }

    fn add(&self, page: Vec<Link>) {
        let mut links = self.links.lock();
        links.extend(page.into_iter().map(|link| Arc::new(Entry::new(link))));
        self.call.progress(
            self.expected.min(links.len()),
            Some(self.expected),
            ACTIVITY,
        );
    }
}
