//! Reading is two steps: sync what the query needs, then evaluate it.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use mcp_kit::{Call, Check, Surface, ToolError, offload};

use super::copies::{Contents, Copies};
use super::coverage::Coverage;
use super::duplicates;
use super::fill::{Archives, Filler, Search};
use super::job::{Waiting, on_copy};
use super::links::LinkSync;
use super::tags::{self, FoundTags, TagFilter};
use crate::api::{Api, Link, LinkId, REQUESTS_AT_ONCE};
use crate::library::duplicates::UrlKey;
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;
use crate::meaning::Meaning;
use crate::reading::Reader;
use crate::search::matching::{matches, may_match};
use crate::search::order::TagOrder;
use crate::search::query::Query;
use crate::search::view::View;
use crate::store::{DataDir, Fetched, LibraryCopy, StoreError};

/// The account's library, by way of the store.
pub(crate) struct Library {
    links: LinkSync,
    reader: Arc<Reader>,
    meaning: Option<Arc<Meaning>>,
}

/// The links that match a [`Search`].
pub(crate) struct Found {
    /// Every collection, and the links that were searched.
    pub searched: Snapshot,
    /// The matches, highest id first.
    pub links: Vec<Arc<Entry>>,
    pub coverage: Coverage,
}

/// What a write may have changed.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Touched {
    /// Those that were edited, moved, pinned or deleted, or whose files changed.
    pub links: Vec<LinkId>,
    /// Those of them that got another URL, as they were. Linkwarden keeps the old page's text, and
    /// only a copy that has seen the old URL can tell.
    pub readdressed: Vec<Link>,
    /// The links whose highlights changed.
    pub highlights: Vec<LinkId>,
    /// Whether tags were edited, merged or deleted, which can change any link.
    pub tags: bool,
    pub new_tags: bool,
}

impl Library {
    /// Makes no request, and opens no file.
    pub fn new(
        api: &Api,
        data: Arc<DataDir>,
        reader: Arc<Reader>,
        meaning: Option<Arc<Meaning>>,
    ) -> Self {
        let api = api.limited_to(REQUESTS_AT_ONCE);
        Self {
            links: LinkSync::new(api.clone(), Copies::new(api, data)),
            reader,
            meaning,
        }
    }

    /// Syncs what `search` needs, as far as time allows, and gives `answer` the result to query.
    pub async fn read<T: Send + 'static>(
        &self,
        search: Search<'_>,
        call: &Call,
        answer: impl Fn(&View, Coverage) -> Result<T, StoreError> + Send + Sync + 'static,
    ) -> Result<T, ToolError> {
        let (waiting, answer) = (Waiting::new(call), &Arc::new(answer));
        // A command ends with its answer, so it loads the model only if it may rank links.
        let may_rank = search.query.has_terms() || search.query.like().is_some();
        let meaning =
            (self.meaning.as_ref()).filter(|_| may_rank || call.surface() != Surface::CommandLine);
        meaning.inspect(|meaning| meaning.prepare());
        let attempt = || async move {
            let filler = self.filler(waiting);
            let prepare = |old| filler.prepare(old, search);
            let mut current = self.links.current_with(waiting, prepare).await?;
            let replica = Arc::clone(&current.copy.replica);
            // Titles can be embedded while articles are fetched.
            meaning.inspect(|meaning| meaning.follow(&replica));
            let (texts, highlights) = match current.coverage.incomplete {
                None => filler.for_search(&mut current, search).await?,
                // The stored texts may be those of links that have changed.
                Some(_) => (&[][..], Arc::default()),
            };
            meaning.inspect(|meaning| meaning.follow(&replica));
            let (answer, meaning) = (Arc::clone(answer), meaning.cloned());
            let query = move || {
                let mut view = View::new(current.library, current.copy);
                (view.texts, view.highlights, view.meaning) = (texts, highlights, meaning);
                answer(&view, current.coverage)
            };
            let answered = waiting
                .for_the_query()
                .until_deadline(offload(usize::MAX, query))
                .await?;
            let is_indexing =
                "The index is still being brought up to date. Call again; that goes on meanwhile.";
            Ok(answered.ok_or_else(|| ToolError::new(is_indexing))??)
        };
        self.links.copies.retrying(attempt).await
    }

    /// The links that match every word and filter.
    pub async fn find(&self, search: Search<'_>, call: &Call) -> Result<Found, ToolError> {
        if search.query.like().is_some() {
            return Err(ToolError::argument(
                "`like:` ranks links, and selects none. Use it in search_links, and go on with the links that you choose.",
            ));
        }
        let query = search.query.clone();
        let found = move |view: &View, mut coverage: Coverage| {
            // A selection has no room for doubt.
            coverage.incomplete = coverage.incomplete.or(coverage.notes.pop());
            let links = matches(&query, view)?.into_iter().cloned().collect();
            Ok(Found {
                searched: view.library.clone(),
                links,
                coverage,
            })
        };
        self.read(search, call, found).await
    }

    /// All links that match a query's text, highest id first, or an error if time runs out.
    pub async fn matching(&self, query: &str, call: &Call) -> Result<Found, ToolError> {
        let query = Query::parse(query)?;
        if query.is_empty() {
            return Err(ToolError::argument(
                "`query` has no word or filter, and would select every link. Add one.",
            ));
        }
        let found = self
            .find(Search::all(&query, Archives::IfAsked), call)
            .await?;
        match &found.coverage.incomplete {
            Some(notice) => Err(ToolError::new(notice)),
            None => Ok(found),
        }
    }

    /// The tags that pass `filter`, or only the `first` so many in an order, as far as time allows.
    pub async fn tags(
        &self,
        filter: &TagFilter,
        first: Option<(TagOrder, usize)>,
        call: &Call,
    ) -> Result<FoundTags, ToolError> {
        let (LinkSync { api, copies, .. }, waiting) = (&self.links, Waiting::new(call));
        let attempt = || tags::read(api, copies, filter, first, waiting);
        copies.retrying(attempt).await
    }

    /// The first saved link for each of `keys` that has one, even if it was saved a moment ago.
    pub async fn saved_duplicates(
        &self,
        keys: &[UrlKey],
        call: &Call,
    ) -> Result<HashMap<UrlKey, Arc<Entry>>, ToolError> {
        self.links
            .copies
            .retrying(|| duplicates::saved(&self.links, keys, call))
            .await
    }

    /// Makes a write show in the next call of any process. Await it once the write has ended,
    /// however it ended. New links and changes to collections need none: every call looks for those.
    pub async fn changed(&self, touched: Touched) {
        if touched == Touched::default() {
            return;
        }
        let mark = || async {
            let touched = touched.clone();
            on_copy(
                &self.links.copies.get().await?,
                move |LibraryCopy { replica, .. }| {
                    for before in touched.readdressed {
                        if replica.link(before.id)?.is_none() {
                            let before = vec![Arc::new(Entry::new(before))];
                            replica.put_links(&Fetched::some(Timestamp::now(), before))?;
                        }
                    }
                    replica.mark_outdated(&touched.links)?;
                    for id in touched.highlights {
                        replica.mark_highlights_outdated(id)?;
                    }
                    if touched.tags {
                        replica.expire_listing()?;
                    }
                    replica.expire_tag_listing()
                },
            )
            .await
        };
        if let Err(error) = self.links.copies.retrying(mark).await {
            tracing::warn!(
                "Searches may miss the last write for 30 seconds. {}",
                error.message()
            );
        }
    }

    /// Reads and indexes everything. Gives a sentence for each thing that could not be read.
    pub async fn sync(&self, with_highlights: bool, call: &Call) -> Result<Vec<String>, ToolError> {
        let waiting = Waiting::new(call);
        let attempt = || async move {
            on_copy(&self.links.copies.get().await?, |copy| {
                copy.replica.expire_listing()
            })
            .await?;
            let mut current = self.links.current(waiting).await?;
            self.filler(waiting)
                .everything(&mut current, with_highlights)
                .await?;
            // All that may have taken so long that the next search would list the links again.
            self.links.current(waiting).await?;
            call.progress(0, None, "Indexing");
            on_copy(&current.copy, |copy| copy.index.catch_up()).await?;
            if let Some(meaning) = &self.meaning {
                let unembedded = |reason| {
                    ToolError::new(format!(
                        "The library is stored, and can be searched by words. {reason}"
                    ))
                };
                (meaning.finish(&current.copy.replica, call).await?).map_err(unembedded)?;
            }
            Ok(current.coverage.notes)
        };
        self.links.copies.retrying(attempt).await
    }

    /// Whether the model works and how far it has read, if one has been chosen.
    pub async fn check_model(&self) -> Option<Check> {
        let meaning = self.meaning.as_ref()?;
        let attempt = || async {
            Ok(meaning
                .check(&self.links.copies.get().await?.replica)
                .await?)
        };
        // The check of the store reports a failure of the copy.
        self.links.copies.retrying(attempt).await.ok()
    }

    fn filler<'a>(&'a self, waiting: Waiting<'a>) -> Filler<'a> {
        Filler {
            api: &self.links.api,
            reader: &self.reader,
            waiting,
        }
    }

    /// What the store holds, without a sync.
    pub async fn contents(&self) -> Result<Contents, ToolError> {
        let attempt = || async { on_copy(&self.links.copies.get().await?, Contents::of).await };
        self.links.copies.retrying(attempt).await
    }
}

/// Whether a link that was just read still matches a query's text. What its own record cannot
/// tell, such as `is:duplicate`, counts as met.
pub(crate) fn still_matches(query: &str, link: &Link, tree: &Arc<Tree>) -> bool {
    Query::parse(query).is_ok_and(|query| may_match(&query, Entry::new(link.clone()), tree))
}
