//! Reading is two steps: sync what the query needs, then evaluate it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use mcp_kit::{Call, Check, Surface, ToolError, offload};

use super::copies::{Contents, Copies};
use super::coverage::{Coverage, to_the_second};
use super::details::{Detail, DetailReader};
use super::job::{Failure, REQUESTS_AT_ONCE, Waiting, on_copy};
use super::links::{Current, LinkSync};
use super::tags::TagReader;
use super::{duplicates, highlights};
use crate::api::{Api, Link, LinkId};
use crate::library::duplicates::UrlKey;
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;
use crate::meaning::Meaning;
use crate::reading::Reader;
use crate::search::matching::{candidates, certain_matches, matches, may_match};
use crate::search::query::Query;
use crate::search::view::View;
use crate::store::{DataDir, Field, StoreError};

/// How many links' highlights are read again in 30 seconds: for `is:highlighted`, and for a search
/// of articles, to which they add only their comments.
const REFRESHES_IF_ASKED: usize = 200;
const REFRESHES_OTHERWISE: usize = 24;
/// A search of articles does not wait for the highlights of more links than this.
const MOST_HIGHLIGHTS_AWAITED: usize = 2_000;

/// The account's library, by way of the store.
pub(crate) struct Library {
    links: LinkSync,
    reader: Arc<Reader>,
    meaning: Option<Arc<Meaning>>,
    pub tags: TagReader,
}

/// Whether the links that are found must come with their archive state, which is slow to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Archives {
    /// Only as far as the query depends on it.
    IfAsked,
    /// For every link found.
    Always,
}

/// What to find.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Search<'a> {
    pub query: &'a Query,
    pub archives: Archives,
    /// Whether words may match in articles, PDFs and highlights too.
    pub in_content: bool,
}

impl<'a> Search<'a> {
    /// Every link that matches `query`.
    pub(crate) fn all(query: &'a Query, archives: Archives) -> Self {
        Self {
            query,
            archives,
            in_content: false,
        }
    }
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
#[derive(Debug, Clone)]
pub(crate) enum Touched {
    /// These links were edited, moved, pinned, archived anew or deleted.
    Links(Vec<LinkId>),
    /// These tags were renamed, merged or deleted.
    Tags(Vec<crate::api::TagId>),
    /// This link's highlights changed.
    Highlights(LinkId),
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
            tags: TagReader::new(api.clone()),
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
            let mut current = self.links.current(waiting).await?;
            let replica = Arc::clone(&current.copy.replica);
            // Titles can be embedded while articles are fetched.
            meaning.inspect(|meaning| meaning.follow(&replica));
            let (texts, highlights) = match current.coverage.incomplete {
                None => self.fill(&mut current, search, waiting).await?,
                // The stored texts may be those of links that have changed.
                Some(_) => (&[][..], HashMap::new()),
            };
            meaning.inspect(|meaning| meaning.follow(&replica));
            let (answer, meaning) = (Arc::clone(answer), meaning.cloned());
            let query = move || {
                let mut view = View::new(current.library, current.copy);
                (view.texts, view.highlights, view.meaning) = (texts, highlights, meaning);
                answer(&view, current.coverage)
            };
            Ok(offload(usize::MAX, query).await?)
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
        let found = move |view: &View, coverage| {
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
    pub async fn matching(
        &self,
        _: &Api,
        query: &str,
        call: &Call,
    ) -> Result<Vec<Arc<Entry>>, ToolError> {
        let query = Query::parse(query)?;
        if query.is_empty() {
            return Err(ToolError::argument(
                "`query` has no word or filter, and would select every link. Add one.",
            ));
        }
        let found = self
            .find(Search::all(&query, Archives::IfAsked), call)
            .await?;
        found
            .coverage
            .incomplete
            .map_or(Ok(found.links), |notice| Err(ToolError::new(notice)))
    }

    /// The first saved link for each of `keys` that has one, even if it was saved a moment ago.
    pub async fn saved_duplicates(
        &self,
        _: &Api,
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
    pub async fn changed(&self, _: &Api, touched: Touched) {
        self.tags.forget();
        if matches!(&touched, Touched::Links(ids) if ids.is_empty())
            || matches!(&touched, Touched::Tags(ids) if ids.is_empty())
        {
            return;
        }
        let mark = || async {
            let touched = touched.clone();
            on_copy(&self.links.copies.get().await?, move |copy| match touched {
                Touched::Links(ids) => copy.replica.mark_outdated(&ids),
                Touched::Tags(_) => copy.replica.expire_listing(),
                Touched::Highlights(id) => copy.replica.mark_highlights_outdated(id),
            })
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
            let mut current = self.links.current(waiting).await?;
            let all = ids(current.library.links.iter());
            self.fill_detail(&mut current, Detail::Text, &all, waiting)
                .await?;
            self.fill_detail(&mut current, Detail::Archives, &all, waiting)
                .await?;
            if with_highlights {
                self.fill_highlights(&mut current, all, usize::MAX, waiting)
                    .await?;
            }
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

    /// What the store holds, without a sync.
    pub async fn contents(&self) -> Result<Contents, ToolError> {
        let attempt = || async { on_copy(&self.links.copies.get().await?, Contents::of).await };
        self.links.copies.retrying(attempt).await
    }

    /// Reads what the links that can match still lack. Gives the texts in which words may match,
    /// and what is known of highlights.
    async fn fill(
        &self,
        current: &mut Current,
        search: Search<'_>,
        waiting: Waiting<'_>,
    ) -> Result<(&'static [Field], highlights::States), Failure> {
        let Search {
            query, archives, ..
        } = search;
        let in_content = search.in_content && (query.has_terms() || query.like().is_some());
        let asks_for_highlights = query.asks_for_highlights();
        let in_texts = in_content || asks_for_highlights;
        let wanted = |current: &Current| ids(candidates(query, &current.library, in_texts));

        if in_content {
            let wanted = wanted(current)
                .iter()
                .copied()
                .chain(query.like())
                .collect();
            self.fill_detail(current, Detail::Text, &wanted, waiting)
                .await?;
        }
        if archives == Archives::Always || query.may_need_archives() {
            let mut undecided = wanted(current).to_vec();
            if archives == Archives::IfAsked {
                let decided: HashSet<_> = certain_matches(query, &current.library)
                    .iter()
                    .map(|link| link.id)
                    .collect();
                undecided.retain(|id| !decided.contains(id));
            }
            self.fill_detail(current, Detail::Archives, &undecided.into(), waiting)
                .await?;
        }
        let mut states = HashMap::new();
        if asks_for_highlights || (in_content && query.has_terms()) {
            let refreshes = if asks_for_highlights {
                REFRESHES_IF_ASKED
            } else {
                REFRESHES_OTHERWISE
            };
            states = self
                .fill_highlights(current, wanted(current), refreshes, waiting)
                .await?;
        }
        let texts: &[Field] = match (in_content, asks_for_highlights) {
            (true, _) => &[Field::Text, Field::Highlights],
            (false, true) => &[Field::Highlights],
            (false, false) => &[],
        };
        Ok((texts, states))
    }

    async fn fill_detail(
        &self,
        current: &mut Current,
        detail: Detail,
        wanted: &Arc<[LinkId]>,
        waiting: Waiting<'_>,
    ) -> Result<(), Failure> {
        if count_lacking(current, detail, wanted).await? == 0 {
            return Ok(());
        }
        let reader = DetailReader {
            detail,
            api: self.links.api.clone(),
            reader: Arc::clone(&self.reader),
            copy: Arc::clone(&current.copy),
            call: waiting.call.clone(),
            tree: Arc::clone(&current.library.tree),
            page_size: current.page_size,
            wanted: Arc::clone(wanted),
            unindexed_bytes: 0.into(),
        };
        let has_ended = waiting
            .run(&current.copy.details_lock, reader.read())
            .await?
            .is_some();
        let left = count_lacking(current, detail, wanted).await?;
        let what = if detail == Detail::Text {
            "the text of"
        } else {
            "the archive state of"
        };
        if !has_ended {
            current
                .coverage
                .fall_short(&format!("reading {what}"), left, wanted.len());
        } else if left > 0 {
            current.coverage.notes.push(format!(
                "Reading {what} {left} links failed, and will be tried again."
            ));
        }
        Ok(())
    }

    async fn fill_highlights(
        &self,
        current: &mut Current,
        wanted: Arc<[LinkId]>,
        refreshes: usize,
        waiting: Waiting<'_>,
    ) -> Result<highlights::States, Failure> {
        let Current { copy, coverage, .. } = current;
        let mut states = on_copy(copy, |copy| copy.replica.highlight_states()).await?;
        let due = highlights::due(&wanted, &states, refreshes).len();
        let is_awaited = refreshes > REFRESHES_OTHERWISE
            || due <= MOST_HIGHLIGHTS_AWAITED
            || waiting.call.surface() == Surface::CommandLine;
        let job = highlights::read(
            self.links.api.clone(),
            Arc::clone(copy),
            Arc::clone(&wanted),
            refreshes,
            waiting.call.clone(),
        );
        let mut has_ended = true;
        if due > 0 && is_awaited {
            has_ended = waiting.run(&copy.highlights_lock, job).await?.is_some();
            states = on_copy(copy, |copy| copy.replica.highlight_states()).await?;
        } else if due > 0
            && let Some(turn) = copy
                .highlights_lock
                .try_acquire()
                .map_err(StoreError::from)?
        {
            // If it fails, the next such search starts it again.
            tokio::spawn(async move { (job.await.is_ok(), drop(turn)) });
        }

        let known: Vec<_> = wanted.iter().filter_map(|id| states.get(id)).collect();
        let left = wanted.len() - known.len();
        if !has_ended {
            coverage.fall_short("reading the highlights of", left, wanted.len());
        } else if left > 0 {
            coverage.notes.push(format!("The highlights of {left} links are still being read, so their comments were not searched."));
        }
        coverage.highlights_as_of = known
            .iter()
            .map(|state| state.read_at)
            .min()
            .map(to_the_second);
        Ok(states)
    }
}

/// How many of `wanted` lack `detail`. It also takes in what has been stored meanwhile.
async fn count_lacking(
    current: &mut Current,
    detail: Detail,
    wanted: &Arc<[LinkId]>,
) -> Result<usize, Failure> {
    let (tree, wanted) = (Arc::clone(&current.library.tree), Arc::clone(wanted));
    let (lacking, library) = on_copy(&current.copy, move |copy| {
        detail.lacking(copy, &tree, &wanted)
    })
    .await?;
    current.library = library;
    Ok(lacking.len())
}

fn ids<'a>(links: impl IntoIterator<Item = &'a Arc<Entry>>) -> Arc<[LinkId]> {
    links.into_iter().map(|link| link.id).collect()
}

/// Whether a link that was just read still matches a query's text. What its own record cannot
/// tell, such as `is:duplicate`, counts as met.
pub(crate) fn still_matches(query: &str, link: &Link, tree: &Arc<Tree>) -> bool {
    Query::parse(query).is_ok_and(|query| may_match(&query, Entry::new(link.clone()), tree))
}
