//! Deciding what a query needs beyond the list of links, and waiting for it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use mcp_kit::Surface;

use super::coverage::to_the_second;
use super::details::{Detail, DetailReader};
use super::highlights;
use super::job::{Failure, Tolerance, Waiting, on_copy};
use super::links::Current;
use crate::api::{Api, LinkId};
use crate::reading::Reader;
use crate::search::matching::{candidates, certain_matches};
use crate::search::query::Query;
use crate::store::{Field, HighlightStates, StoreError};

/// How many links' highlights are read again in 30 seconds: for `is:highlighted`, and for a search
/// of articles, to which they add only their comments.
const REFRESHES_IF_ASKED: usize = 200;
const REFRESHES_OTHERWISE: usize = 24;
/// A search of articles does not wait for the highlights of more links than this.
const MOST_HIGHLIGHTS_AWAITED: usize = 2_000;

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

    /// How many links' highlights are to be read again, if highlights matter to it.
    fn highlight_refreshes(self) -> Option<usize> {
        match self.query.asks_for_highlights() {
            true => Some(REFRESHES_IF_ASKED),
            false => (self.in_content && self.query.has_terms()).then_some(REFRESHES_OTHERWISE),
        }
    }
}

/// Fills in the copy for one call.
pub(super) struct Filler<'a> {
    pub api: &'a Api,
    pub reader: &'a Arc<Reader>,
    pub waiting: Waiting<'a>,
}

impl Filler<'_> {
    /// Starts on what a search of texts needs whatever the links turn out to be, going by `old`
    /// ones. [`Filler::for_search`] and the query meet any failure again.
    pub async fn prepare(&self, mut old: Current, search: Search<'_>) {
        let Some(refreshes) = search.highlight_refreshes() else {
            return;
        };
        let (copy, wanted) = (
            Arc::clone(&old.copy),
            old.library
                .ids_of(&candidates(search.query, &old.library, true)),
        );
        let opening = on_copy(&copy, |copy| copy.index.reader());
        let _ = tokio::join!(
            self.fill_highlights(&mut old, wanted, refreshes),
            self.waiting.until_deadline(opening)
        );
    }

    /// Reads what the links that can match still lack. Gives the texts in which words may match,
    /// and what is known of highlights.
    pub async fn for_search(
        &self,
        current: &mut Current,
        search: Search<'_>,
    ) -> Result<(&'static [Field], Arc<HighlightStates>), Failure> {
        let Search {
            query, archives, ..
        } = search;
        let in_content = search.in_content && (query.has_terms() || query.like().is_some());
        let asks_for_highlights = query.asks_for_highlights();
        let in_texts = in_content || asks_for_highlights;
        let wanted = |current: &Current| {
            current
                .library
                .ids_of(&candidates(query, &current.library, in_texts))
        };

        if in_content {
            let wanted = wanted(current)
                .iter()
                .copied()
                .chain(query.like())
                .collect();
            self.fill_detail(current, Detail::Text, &wanted).await?;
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
            self.fill_detail(current, Detail::Archives, &undecided.into())
                .await?;
        }
        let mut states = Arc::default();
        if let Some(refreshes) = search.highlight_refreshes() {
            states = self
                .fill_highlights(current, wanted(current), refreshes)
                .await?;
        }
        let texts: &[Field] = match (in_content, asks_for_highlights) {
            (true, _) => &[Field::Text, Field::Highlights],
            (false, true) => &[Field::Highlights],
            (false, false) => &[],
        };
        Ok((texts, states))
    }

    /// Reads all that any link lacks, and every link's highlights again if `with_highlights`.
    pub async fn everything(
        &self,
        current: &mut Current,
        with_highlights: bool,
    ) -> Result<(), Failure> {
        let all = Arc::clone(&current.library.ids);
        self.fill_detail(current, Detail::Text, &all).await?;
        self.fill_detail(current, Detail::Archives, &all).await?;
        if with_highlights {
            self.fill_highlights(current, all, usize::MAX).await?;
        }
        Ok(())
    }

    async fn fill_detail(
        &self,
        current: &mut Current,
        detail: Detail,
        wanted: &Arc<[LinkId]>,
    ) -> Result<(), Failure> {
        if lacking(current, detail, wanted).await?.is_empty() {
            return Ok(());
        }
        let reader = DetailReader {
            detail,
            api: self.api.clone(),
            reader: Arc::clone(self.reader),
            copy: Arc::clone(&current.copy),
            call: self.waiting.call.clone(),
            tree: Arc::clone(&current.library.tree),
            page_size: current.page_size,
            wanted: Arc::clone(wanted),
            unindexed_bytes: 0.into(),
            tolerance: Tolerance::default(),
        };
        let has_ended = self
            .waiting
            .run(&current.copy.details_lock, reader.read())
            .await?
            .is_some();
        let left = lacking(current, detail, wanted).await?;
        let what = if detail == Detail::Text {
            "the text of"
        } else {
            "the archive state of"
        };
        if !has_ended {
            current
                .coverage
                .fall_short(&format!("reading {what}"), left.len(), wanted.len());
        } else if !left.is_empty() {
            current.coverage.lose(what, left.iter());
        }
        Ok(())
    }

    async fn fill_highlights(
        &self,
        current: &mut Current,
        wanted: Arc<[LinkId]>,
        refreshes: usize,
    ) -> Result<Arc<HighlightStates>, Failure> {
        let Current { copy, coverage, .. } = current;
        let mut states = on_copy(copy, |copy| copy.replica.highlight_states()).await?;
        let due = highlights::due(&wanted, &states, refreshes).len();
        let is_awaited = refreshes > REFRESHES_OTHERWISE || due <= MOST_HIGHLIGHTS_AWAITED;
        let job = highlights::read(
            self.api.clone(),
            Arc::clone(copy),
            Arc::clone(&wanted),
            refreshes,
            self.waiting.call.clone(),
        );
        let mut has_ended = true;
        if due > 0 && is_awaited {
            has_ended = self
                .waiting
                .run(&copy.highlights_lock, job)
                .await?
                .is_some();
            states = on_copy(copy, |copy| copy.replica.highlight_states()).await?;
        } else if due > 0
            && self.waiting.call.surface() != Surface::CommandLine
            && let Some(turn) = copy
                .highlights_lock
                .try_acquire()
                .map_err(StoreError::from)?
        {
            // If it fails, the next such search starts it again.
            tokio::spawn(async move { (job.await.is_ok(), drop(turn)) });
        }

        let read_at = wanted.iter().filter_map(|id| Some(states.get(id)?.read_at));
        let read_at: Vec<_> = read_at.collect();
        let left = wanted.len() - read_at.len();
        if !has_ended {
            coverage.fall_short("reading the highlights of", left, wanted.len());
        } else if left > 0 && is_awaited {
            coverage.lose(
                "the highlights of",
                wanted.iter().filter(|id| !states.contains_key(id)),
            );
        } else if left > 0 {
            coverage.notes.push(format!(
                "The highlights of {left} links are not read yet, so their comments were not searched. `is:highlighted` waits for them."
            ));
        }
        coverage.highlights_as_of = read_at.into_iter().min().map(to_the_second);
        Ok(states)
    }
}

/// Those of `wanted` that lack `detail`. It also takes in what has been stored meanwhile.
async fn lacking(
    current: &mut Current,
    detail: Detail,
    wanted: &Arc<[LinkId]>,
) -> Result<BTreeSet<LinkId>, Failure> {
    let (tree, wanted) = (Arc::clone(&current.library.tree), Arc::clone(wanted));
    let (lacking, library) = on_copy(&current.copy, move |copy| {
        detail.lacking(copy, &tree, &wanted)
    })
    .await?;
    current.library = library;
    Ok(lacking)
}
