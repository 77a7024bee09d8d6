//! Reading what the export lacks: the links' archive state, their articles and their PDFs.
//!
//! Each page is stored as it comes, so work that is cut off goes on from there, in any process.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use mcp_kit::Call;
use tokio::task::JoinHandle;

use super::job::{Failure, Tolerance, on_copy};
use crate::api::{Api, Link, LinkId, REQUESTS_AT_ONCE, if_found};
use crate::library::entry::{Entry, TextSource};
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;
use crate::reading::Reader;
use crate::store::{COMMIT_BYTES, Fetched, LibraryCopy, PAGE_BREAK, StoreError, Text};

/// For fewer links than this, single requests are cheaper than their page.
const LINKS_WORTH_A_PAGE: usize = 3;
/// Some pages are being stored while the next are fetched.
const PAGES_AT_ONCE: usize = REQUESTS_AT_ONCE + 2;
/// Each is held in memory, and only so many are converted at a time.
const PDFS_AT_ONCE: usize = 2;

/// What is to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    Archives,
    Text,
}

impl Detail {
    /// Those of `wanted` that lack it, and all links in the collections of `tree`.
    pub fn lacking(
        self,
        copy: &LibraryCopy,
        tree: &Arc<Tree>,
        wanted: &[LinkId],
    ) -> Result<(BTreeSet<LinkId>, Snapshot), StoreError> {
        let library = copy.replica.snapshot(tree)?;
        let read = (self == Self::Text)
            .then(|| copy.replica.text_sources())
            .transpose()?;
        let unread = wanted
            .iter()
            .filter(|id| read.as_ref().is_none_or(|read| !read.contains_key(id)));
        let lacks = |link: &&Arc<Entry>| match self {
            Self::Archives => link.archives.is_none(),
            Self::Text => link.text_source() != Some(TextSource::Nothing),
        };
        let lacking = unread
            .filter_map(|&id| library.get(id))
            .filter(lacks)
            .map(|link| link.id)
            .collect();
        Ok((lacking, library))
    }

    /// For progress reports.
    fn activity(self) -> &'static str {
        match self {
            Self::Archives => "Reading the state of the archives",
            Self::Text => "Reading the articles",
        }
    }
}

/// One reading of a detail.
pub(super) struct DetailReader {
    pub detail: Detail,
    pub api: Api,
    pub reader: Arc<Reader>,
    pub copy: Arc<LibraryCopy>,
    pub call: Call,
    pub tree: Arc<Tree>,
    pub page_size: usize,
    pub wanted: Arc<[LinkId]>,
    /// The text that has been stored since indexing was last started.
    pub unindexed_bytes: AtomicUsize,
    pub tolerance: Tolerance,
}

impl DetailReader {
    /// Reads by the page where that pays, then link by link whatever no page has brought.
    pub async fn read(self) -> Result<(), Failure> {
        let (mut unread, library) = self.lacking().await?;
        unread.retain(|&id| {
            library
                .get(id)
                .is_some_and(|link| link.text_source() != Some(TextSource::Pdf))
        });
        let total = unread.len();
        let report = |left| {
            self.call
                .progress(total - left, Some(total), self.detail.activity())
        };
        let mut indexing = None;

        let cursors = windows(&library, &unread, self.page_size);
        drop(library);
        let mut pages = stream::iter(cursors)
            .map(|cursor| self.read_page(cursor))
            .buffer_unordered(PAGES_AT_ONCE);
        while let Some(Some(page)) = pages.next().await.transpose()? {
            for id in &page {
                unread.remove(id);
            }
            report(unread.len());
            self.index_meanwhile(&mut indexing);
        }
        drop(pages);

        let mut left = unread.len();
        let mut singles = stream::iter(unread.into_iter().rev())
            .map(|id| self.read_link(id))
            .buffer_unordered(PAGES_AT_ONCE);
        while singles.next().await.transpose()?.is_some() {
            left -= 1;
            report(left);
            self.index_meanwhile(&mut indexing);
        }
        match self.detail {
            Detail::Archives => Ok(()),
            Detail::Text => self.read_pdfs().await,
        }
    }

    async fn lacking(&self) -> Result<(BTreeSet<LinkId>, Snapshot), Failure> {
        let (detail, tree, wanted) = (
            self.detail,
            Arc::clone(&self.tree),
            Arc::clone(&self.wanted),
        );
        on_copy(&self.copy, move |copy| detail.lacking(copy, &tree, &wanted)).await
    }

    /// Stores the page after `cursor` and gives its ids, or `None` if no route has such pages.
    async fn read_page(&self, cursor: Option<LinkId>) -> Result<Option<Vec<LinkId>>, Failure> {
        let began = Timestamp::now();
        let page = || async {
            match self.detail {
                Detail::Archives => self.api.link_window(cursor).await.map(Some),
                Detail::Text => self.api.article_window(cursor).await,
            }
        };
        // The links of a page that fails are read one by one, and only the odd one is lost.
        let Some(links) = self.tolerance.read(page).await?.unwrap_or(Some(Vec::new())) else {
            return Ok(None);
        };
        let ids = links.iter().map(|link| link.id).collect();
        self.store(began, links, Vec::new()).await?;
        Ok(Some(ids))
    }

    async fn read_link(&self, id: LinkId) -> Result<(), Failure> {
        let began = Timestamp::now();
        let link = || async {
            match if_found(self.api.link(id).await) {
                Err(error) if error.is_too_large() => Ok(Err(error)),
                link => link.map(Ok),
            }
        };
        match self.tolerance.read(link).await? {
            Some(Ok(link)) => self.store(began, Vec::from_iter(link), vec![id]).await,
            // It counts as having no text, so that it is not fetched for every search.
            Some(Err(_too_large)) => {
                // That is for good, so the fault must be the link's, and not every reply's.
                self.api.account().await?;
                on_copy(&self.copy, move |copy| {
                    let link = copy.replica.link(id)?;
                    copy.replica
                        .put_texts(&Vec::from_iter(link.map(|link| (link, None))))
                })
                .await
            }
            None => Ok(()),
        }
    }

    async fn store(
        &self,
        began: Timestamp,
        links: Vec<Link>,
        asked_for: Vec<LinkId>,
    ) -> Result<(), Failure> {
        let (mut entries, mut texts) = (Vec::new(), Vec::new());
        for mut link in links {
            let body = link.text_content.take().filter(|body| !body.is_empty());
            let entry = Arc::new(Entry::new(link));
            if self.detail == Detail::Text && entry.text_source() == Some(TextSource::Article) {
                self.unindexed_bytes
                    .fetch_add(body.as_ref().map_or(0, String::len), Ordering::Relaxed);
                texts.push((
                    Arc::clone(&entry),
                    body.map(|body| Text {
                        body,
                        is_pdf: false,
                    }),
                ));
            }
            entries.push(entry);
        }
        on_copy(&self.copy, move |LibraryCopy { replica, .. }| {
            replica.put_links(&Fetched {
                asked_for,
                ..Fetched::some(began, entries)
            })?;
            replica.put_texts(&texts)
        })
        .await
    }

    /// The next query would index what is stored, but this way that need not wait for the download.
    /// It would also meet any failure.
    fn index_meanwhile(&self, indexing: &mut Option<JoinHandle<()>>) {
        if self.unindexed_bytes.load(Ordering::Relaxed) >= COMMIT_BYTES
            && indexing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.unindexed_bytes.store(0, Ordering::Relaxed);
            let copy = Arc::clone(&self.copy);
            *indexing = Some(tokio::task::spawn_blocking(move || {
                drop(copy.index.catch_up())
            }));
        }
    }

    async fn read_pdfs(&self) -> Result<(), Failure> {
        let (unread, library) = self.lacking().await?;
        let links = unread.iter().rev().filter_map(|&id| library.get(id));
        let pdfs: Vec<_> = links
            .filter(|link| link.text_source() == Some(TextSource::Pdf))
            .cloned()
            .collect();
        let (mut done, total) = (0, pdfs.len());
        let mut readings = stream::iter(pdfs)
            .map(|link| self.read_pdf(link))
            .buffer_unordered(PDFS_AT_ONCE);
        while readings.next().await.transpose()?.is_some() {
            done += 1;
            self.call.progress(done, Some(total), "Reading the PDFs");
        }
        Ok(())
    }

    /// A PDF that may be readable another time stays unread, and spoils nothing else.
    async fn read_pdf(&self, link: Arc<Entry>) -> Result<(), Failure> {
        let text = match self.reader.saved_pdf_pages(&self.api, link.id).await {
            Ok(Ok(pages)) => Some(Text {
                body: pages.join(&PAGE_BREAK.to_string()),
                is_pdf: true,
            }),
            Ok(Err(unusable)) if !unusable.is_temporary() => None,
            Err(error) if error.is_outage() => return Err(error.into()),
            Ok(Err(_)) | Err(_) => return Ok(()),
        };
        on_copy(&self.copy, move |copy| {
            copy.replica.put_texts(&[(link, text)])
        })
        .await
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
