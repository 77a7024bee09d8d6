//! Reading what the copy lacks for some of its links: their archive state, or their articles.
//!
//! Whatever has been read is kept at once, so work that runs out of time goes on in the next call.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use mcp_kit::upstream::Failure;
use mcp_kit::{Call, ToolError, offload};

use super::find::{Basis, Deadline, index_failed};
use super::indexer::{self, Indexing};
use super::reads::intact;
use super::{Mirror, SIDE_BY_SIDE, interrupted};
use crate::api::{Api, ApiError, Link, LinkFilter, LinkId, if_found};
use crate::library::entry::{Archives, Entry};
use crate::library::snapshot::Snapshot;
use crate::library::text_index::{Article, TextIndex};

/// For fewer links than this, single requests are cheaper than their page.
const LINKS_WORTH_A_PAGE: usize = 3;
/// How much text is indexed at a time.
const BATCH_BYTES: usize = 4 << 20;

/// One call's reading of details.
pub(super) struct Detailing<'a> {
    pub mirror: &'a Mirror,
    pub api: &'a Api,
    pub basis: &'a Basis,
    pub deadline: Deadline,
    pub call: &'a Call,
}

/// Where details go.
trait Store {
    const ACTIVITY: &'static str;

    /// The page of links after `cursor` with this detail, or `None` if no route gives that.
    async fn page(api: &Api, cursor: Option<LinkId>) -> Result<Option<Vec<Link>>, ApiError>;
    fn lacks(&self, entry: &Entry) -> bool;
    /// `link` is `None` if it has just been deleted, or is too large to read.
    async fn put(&mut self, entry: &Entry, link: Option<Link>) -> Result<(), ToolError>;
    async fn finish(self) -> Result<(), ToolError>;
}

impl Detailing<'_> {
    /// Fills in the archive state that `links` lack. Gives the number left when time ran out.
    pub async fn archives(&self, links: Vec<&Entry>) -> Result<usize, ToolError> {
        self.fill(links, ArchiveStore).await
    }

    /// Brings the articles of `links` up to date. Gives the number left when time ran out.
    pub async fn articles(&self, links: Vec<&Entry>) -> Result<usize, ToolError> {
        let index = &self.mirror.text_index;
        if self.basis.is_whole {
            let (index, library) = (Arc::clone(index), self.basis.snapshot.clone());
            offload(usize::MAX, move || index.retain(&library)).await;
        }
        let store = ArticleStore {
            index: Arc::clone(index),
            batch: Vec::new(),
            bytes: 0,
            indexing: None,
        };
        self.fill(links, store).await
    }

    async fn fill(&self, links: Vec<&Entry>, mut store: impl Store) -> Result<usize, ToolError> {
        if !links.iter().any(|link| store.lacks(link)) {
            return Ok(0);
        }
        let turn = tokio::select! {
            biased;
            () = self.deadline.passed() => None,
            turn = self.mirror.detailing.lock() => Some(turn),
        };
        // Another call may have read them while this one waited.
        let mut unread = links
            .iter()
            .filter(|l| store.lacks(l))
            .map(|link| link.id)
            .collect();
        let outcome = match turn {
            Some(_) => self.read(&mut unread, &mut store).await,
            None => Ok(()),
        };
        store.finish().await?;
        outcome.map(|()| unread.len())
    }

    /// Reads by the page where that pays, then link by link whatever no page has brought.
    async fn read<S: Store>(
        &self,
        unread: &mut BTreeSet<LinkId>,
        store: &mut S,
    ) -> Result<(), ToolError> {
        let (api, library, total) = (self.api, &self.basis.snapshot, unread.len());
        let page_size = self.basis.page_size.unwrap_or(library.links.len());
        let cursors = if self.basis.is_whole {
            windows(library, unread, page_size)
        } else {
            Vec::new()
        };

        let pages = stream::iter(cursors).map(|cursor| S::page(api, cursor));
        let mut pages = Box::pin(
            pages
                .buffer_unordered(SIDE_BY_SIDE)
                .take_until(self.deadline.passed()),
        );
        while let Some(page) = pages.next().await {
            let Some(page) = page? else { break };
            for link in page {
                if let Some(entry) = library
                    .get(link.id)
                    .filter(|entry| unread.remove(&entry.id))
                {
                    store.put(entry, Some(intact(link)?)).await?;
                }
            }
            self.call
                .progress(total - unread.len(), Some(total), S::ACTIVITY);
        }
        drop(pages);

        let rest: Vec<_> = unread.iter().rev().copied().collect();
        let singles = stream::iter(rest).map(|id| async move { (id, read_link(api, id).await) });
        let mut singles = Box::pin(
            singles
                .buffer_unordered(SIDE_BY_SIDE)
                .take_until(self.deadline.passed()),
        );
        while let Some((id, link)) = singles.next().await {
            if let Some(entry) = library.get(id) {
                store.put(entry, link?.map(intact).transpose()?).await?;
            }
            unread.remove(&id);
            self.call
                .progress(total - unread.len(), Some(total), S::ACTIVITY);
        }
        Ok(())
    }
}

/// One outsized article must not fail every search.
async fn read_link(api: &Api, id: LinkId) -> Result<Option<Link>, ApiError> {
    match api.link(id).await {
        Err(ApiError::Http(error)) if matches!(error.failure(), Failure::TooLarge(_)) => Ok(None),
        link => if_found(link),
    }
}

/// The cursors of the pages that hold most of `wanted`. With every id known, none has to wait for
/// the page before it.
fn windows(library: &Snapshot, wanted: &BTreeSet<LinkId>, page_size: usize) -> Vec<Option<LinkId>> {
    let mut positions = wanted
        .iter()
        .rev()
        .filter_map(|&id| library.position(id))
        .peekable();
    let mut cursors = Vec::new();
    while let Some(first) = positions.next() {
        let others = std::iter::from_fn(|| positions.next_if(|&next| next < first + page_size));
        if 1 + others.count() >= LINKS_WORTH_A_PAGE {
            let before = first
                .checked_sub(1)
                .and_then(|before| library.links.get(before));
            cursors.push(before.map(|link| link.id));
        }
    }
    cursors
}

struct ArchiveStore;

impl Store for ArchiveStore {
    const ACTIVITY: &'static str = "Reading the state of the archives";

    async fn page(api: &Api, cursor: Option<LinkId>) -> Result<Option<Vec<Link>>, ApiError> {
        Ok(Some(
            api.search_page(&LinkFilter::default(), cursor.map(|id| id.0))
                .await?
                .links,
        ))
    }

    fn lacks(&self, entry: &Entry) -> bool {
        entry.archives.get().is_none()
    }

    async fn put(&mut self, entry: &Entry, link: Option<Link>) -> Result<(), ToolError> {
        if let Some(link) = link {
            entry.archives.get_or_init(|| Archives::of(&link));
        }
        Ok(())
    }

    async fn finish(self) -> Result<(), ToolError> {
        Ok(())
    }
}

/// Indexes one batch while the next is fetched.
struct ArticleStore {
    index: Arc<TextIndex>,
    batch: Vec<Article>,
    bytes: usize,
    indexing: Option<Indexing>,
}

impl ArticleStore {
    async fn await_indexing(&mut self) -> Result<(), ToolError> {
        match self.indexing.take() {
            Some(indexing) => indexing
                .await
                .map_err(|_| interrupted())?
                .map_err(index_failed),
            None => Ok(()),
        }
    }

    async fn index_batch(&mut self) -> Result<(), ToolError> {
        self.await_indexing().await?;
        let (index, batch) = (Arc::clone(&self.index), std::mem::take(&mut self.batch));
        self.bytes = 0;
        self.indexing = Some(indexer::insert(index, batch));
        Ok(())
    }
}

impl Store for ArticleStore {
    const ACTIVITY: &'static str = "Indexing the articles";

    async fn page(api: &Api, cursor: Option<LinkId>) -> Result<Option<Vec<Link>>, ApiError> {
        api.article_page(&LinkFilter::default(), cursor).await
    }

    fn lacks(&self, entry: &Entry) -> bool {
        self.index.lacks(entry)
    }

    async fn put(&mut self, entry: &Entry, link: Option<Link>) -> Result<(), ToolError> {
        let (updated, text) = link
            .map(|link| (link.updated_at, link.text_content))
            .unwrap_or_default();
        let text = text.unwrap_or_default();
        self.bytes += text.len();
        self.batch.push(Article {
            link: entry.id,
            updated: updated.max(entry.updated),
            text,
        });
        if self.bytes >= BATCH_BYTES {
            self.index_batch().await?;
        }
        Ok(())
    }

    async fn finish(mut self) -> Result<(), ToolError> {
        self.index_batch().await?;
        self.await_indexing().await
    }
}
