//! Finding the links that match a query, in time, and saying how far the answer holds.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use mcp_kit::{Call, Surface, ToolError, offload};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::time::Instant;

use super::details::Detailing;
use super::whole::Age;
use super::{Mirror, narrow};
use crate::api::Api;
use crate::library::entry::Entry;
use crate::library::matching::{ArticleHits, Matcher, matches};
use crate::library::paging::PageRequest;
use crate::library::query::Query;
use crate::library::shortcut::Shortcut;
use crate::library::snapshot::Snapshot;
use crate::library::text_index::TextIndex;

/// Clients commonly give up on a call after 30 seconds.
const PATIENCE: Duration = Duration::from_secs(25);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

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
    /// Whether words may match in articles too.
    pub in_content: bool,
    /// Set if nothing but this page of the newest matches is needed.
    pub newest: Option<&'a PageRequest>,
}

impl<'a> Search<'a> {
    /// Every link that matches `query`.
    pub(crate) fn all(query: &'a Query, archives: Archives) -> Self {
        Self {
            query,
            archives,
            in_content: false,
            newest: None,
        }
    }
}

/// The answer to a [`Search`].
pub(crate) struct Found {
    /// Every collection, and the links that were searched.
    pub searched: Snapshot,
    /// The matches, highest id first.
    pub links: Vec<Arc<Entry>>,
    /// How many links match, unless the answer is incomplete.
    pub total: Option<usize>,
    pub coverage: Coverage,
    pub hits: ArticleHits,
    /// The articles, if they were searched.
    pub articles: Option<Arc<TextIndex>>,
}

/// How far an answer holds.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub(crate) struct Coverage {
    /// Present when only a part of the library was read in time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// Present when edits made elsewhere after this time may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<String>,
}

impl Coverage {
    /// Withholds a cursor or a total from a partial answer: what is yet to be read could belong
    /// before any cursor, and would add to any total.
    pub fn if_complete<T>(&self, value: Option<T>) -> Option<T> {
        value.filter(|_| self.incomplete.is_none())
    }

    /// Notes that `left` of `of` links were not read, unless that is none.
    fn fall_short(&mut self, what: &str, left: usize, of: usize) {
        if left > 0 && self.incomplete.is_none() {
            let read = of.saturating_sub(left);
            self.incomplete = Some(Self::shortfall(&format!("{what} {read} of {of} links")));
        }
    }

    /// The notice for an answer whose time ran out after the work that is `done`.
    pub(super) fn shortfall(done: &str) -> String {
        format!(
            "NOT the full answer: time ran out after {done}. \
             Call again with the same arguments; the work so far is kept."
        )
    }

    /// How far an answer holds that rests on both readings.
    pub(crate) fn and(self, other: Self) -> Self {
        let notices = self.incomplete.into_iter().chain(other.incomplete);
        Self {
            incomplete: notices.reduce(|first, second| format!("{first} {second}")),
            as_of: self.as_of.into_iter().chain(other.as_of).min(),
        }
    }
}

/// When a call must answer with what it has.
#[derive(Debug, Clone, Copy)]
pub(super) struct Deadline(Option<Instant>);

impl Deadline {
    /// A shell waits as long as it takes, and could not go on in a second call.
    pub fn of(call: &Call) -> Self {
        Self((call.surface() != Surface::CommandLine).then(|| Instant::now() + PATIENCE))
    }

    pub async fn passed(self) {
        match self.0 {
            Some(deadline) => tokio::time::sleep_until(deadline).await,
            None => std::future::pending().await,
        }
    }
}

/// The links that a query is evaluated over.
pub(super) struct Basis {
    pub snapshot: Snapshot,
    /// Linkwarden's page size, if the snapshot is the whole of a library of several pages.
    pub page_size: Option<usize>,
    pub is_whole: bool,
    total: Option<usize>,
    pub coverage: Coverage,
}

impl Basis {
    fn part(snapshot: Snapshot, total: Option<usize>) -> Self {
        Self {
            snapshot,
            page_size: None,
            is_whole: false,
            total,
            coverage: Coverage::default(),
        }
    }
}

impl Mirror {
    /// Finds the links that match.
    pub(crate) async fn find(
        &self,
        api: &Api,
        search: Search<'_>,
        call: &Call,
    ) -> Result<Found, ToolError> {
        let deadline = Deadline::of(call);
        let in_content = search.in_content && search.query.terms().next().is_some();
        // Articles are read by the page, which takes every link's neighbours to be known.
        let shortcut = Shortcut::for_query(search.query, search.newest).filter(|_| !in_content);
        let basis = self
            .basis(api, shortcut, Age::Usable, deadline, call)
            .await?;
        let mut coverage = basis.coverage.clone();
        let detailing = Detailing {
            mirror: self,
            api,
            basis: &basis,
            deadline,
            call,
        };

        let filters = search.query.filters();
        if in_content {
            let candidates = candidates(&filters, &basis.snapshot);
            let links = candidates.iter().map(|(link, _)| *link);
            let left = detailing.articles(links.collect()).await?;
            coverage.fall_short("reading the articles of", left, candidates.len());
        }
        let always = search.archives == Archives::Always;
        if always || search.query.may_need_archives() {
            let query = if in_content { &filters } else { search.query };
            let candidates = candidates(query, &basis.snapshot);
            let undecided = candidates.iter().filter(|(_, certain)| always || !certain);
            let left = detailing
                .archives(undecided.map(|(link, _)| *link).collect())
                .await?;
            coverage.fall_short("reading the archive state of", left, candidates.len());
        }

        let articles = in_content.then(|| Arc::clone(&self.text_index));
        let query = search.query.clone();
        let Basis {
            snapshot: searched,
            total,
            ..
        } = basis;
        let bytes = match in_content {
            true => usize::MAX,
            false => scan_bytes(searched.links.len()),
        };
        offload(bytes, move || {
            let hits = articles
                .as_ref()
                .map(|index| index.search(query.terms()))
                .transpose();
            let hits = hits.map_err(index_failed)?.unwrap_or_default();
            let links = matches(&query, &searched, &hits);
            let total = coverage
                .incomplete
                .is_none()
                .then(|| total.unwrap_or(links.len()));
            Ok(Found {
                searched,
                links,
                total,
                coverage,
                hits,
                articles,
            })
        })
        .await
    }

    /// Reads enough of the library by the deadline, or else as much as it can.
    pub(super) async fn basis(
        &self,
        api: &Api,
        shortcut: Option<Shortcut<'_>>,
        age: Age,
        deadline: Deadline,
        call: &Call,
    ) -> Result<Basis, ToolError> {
        let mut reading = Box::pin(async {
            // Checking a fresh copy is never more work than a shortcut.
            if let Some(shortcut) = shortcut.filter(|_| !self.has_fresh_copy())
                && let Some(part) = narrow::read(api, &shortcut).await?
            {
                return Ok(Basis::part(part.snapshot, part.total));
            }
            let copy = self.whole(api, age).await?;
            let as_of = (!copy.is_fresh()).then(|| to_the_second(copy.as_of));
            Ok(Basis {
                page_size: copy.page_size,
                is_whole: true,
                coverage: Coverage {
                    incomplete: None,
                    as_of,
                },
                ..Basis::part(copy.snapshot, None)
            })
        });
        loop {
            tokio::select! {
                basis = &mut reading => return basis,
                () = call.cancelled() => return Err(ToolError::cancelled()),
                () = deadline.passed() => break,
                () = tokio::time::sleep(PROGRESS_INTERVAL) => {
                    if let Some((read, total)) = self.load().map(|load| load.progress()) {
                        call.progress(read, total, "Reading the library");
                    }
                }
            }
        }
        // `reading` is still alive here, and with it the load.
        let mut basis = Basis::part(self.settle_for_part().ok_or_else(too_slow)?, None);
        let Snapshot { tree, links, .. } = &basis.snapshot;
        // The load has not ended, so something is left even if the counts have been reached.
        let left = tree.link_count().saturating_sub(links.len()).max(1);
        basis
            .coverage
            .fall_short("reading", left, tree.link_count());
        Ok(basis)
    }
}

/// How much text takes as long to go through as this many links, for [`offload`].
pub(crate) fn scan_bytes(links: usize) -> usize {
    const BYTES_PER_LINK: usize = 24;
    links * BYTES_PER_LINK
}

/// The links that can still match, and so are worth further requests. Each says whether it does.
fn candidates<'a>(query: &Query, library: &'a Snapshot) -> Vec<(&'a Entry, bool)> {
    let no_hits = ArticleHits::default();
    let matcher = Matcher::new(query, library, &no_hits);
    let judged = library
        .links
        .iter()
        .map(|link| (&**link, matcher.decide(link)));
    let possible = judged.filter(|(_, verdict)| *verdict != Some(false));
    possible
        .map(|(link, verdict)| (link, verdict.is_some()))
        .collect()
}

pub(super) fn to_the_second(moment: Timestamp) -> String {
    format!("{moment:.0}")
}

fn too_slow() -> ToolError {
    ToolError::new(format!(
        "Linkwarden did not answer within {} s. It may be overloaded. Try again.",
        PATIENCE.as_secs()
    ))
}

pub(super) fn index_failed(error: tantivy::TantivyError) -> ToolError {
    ToolError::new(format!(
        "The article index failed ({error}). Search without `in_content`."
    ))
}
