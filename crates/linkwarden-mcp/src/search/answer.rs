//! The answer to one search: a page of links or of counts, and the links that come closest.

use std::iter::chain;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use mcp_kit::{fitting, json_chars, one_line};
use schemars::JsonSchema;
use serde::Serialize;

use super::groups::{Group, GroupBy};
use super::matching::{matches, matches_in};
use super::order::LinkOrder;
use super::passage::{Finder, Passage};
use super::query::Query;
use super::question::Question;
use super::relevance::Relevance;
use super::spelling::{nearest, nearest_negated};
use super::view::{View, patterns};
use super::{hint, rank};
use crate::api::LinkId;
use crate::library::entry::{Entry, TextSource};
use crate::library::language::sentences;
use crate::library::listed::{ListedHighlight, ListedLink};
use crate::library::paging::{PageRequest, Place};
use crate::store::{Field, StoreError};

/// With fewer matches than this, the closest other links make up the number.
const ENOUGH_LINKS: usize = 10;
const HIGHLIGHTS_SHOWN: usize = 3;
const HIGHLIGHT_CHARS: usize = 300;
/// A result has room for whole descriptions while it stays this short.
const ROOMY_CHARS: usize = 20_000;

type Result<T> = std::result::Result<T, StoreError>;

/// What is asked for.
pub struct Request {
    pub query: Query,
    pub order: LinkOrder,
    pub page: PageRequest,
    pub group_by: Option<GroupBy>,
    /// How many characters the answer may have.
    pub budget: usize,
}

/// What was found.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Answer {
    /// How many links match every word and filter, on all pages.
    pub total: Option<usize>,
    /// Absent with `group_by`.
    pub links: Option<Vec<ListedLink>>,
    /// The best links that do NOT match every word, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closest: Vec<ListedLink>,
    pub groups: Option<Vec<Group>>,
    /// How many of the links have no tag, or no domain.
    pub ungrouped: Option<usize>,
    pub next_cursor: Option<String>,
    /// The library's nearest spellings of what matched nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub did_you_mean: Vec<String>,
    pub hint: Option<String>,
    /// What the ranking or the search for comments could not draw on.
    pub note: Option<String>,
}

impl Request {
    /// Evaluates the query. Unless the library `is_complete`, a miss proves nothing.
    pub fn answer(&self, view: &View, is_complete: bool) -> Result<Answer> {
        let Self { query, .. } = self;
        let matched = matches(query, view)?;
        let mut answer = match (self.group_by, query.like()) {
            (Some(group_by), _) => self.groups(group_by, &matched, view),
            (None, Some(link)) => self.like(link, &matched, view)?,
            (None, None) => self.links(&matched, view, is_complete)?,
        };
        if is_complete && matched.is_empty() {
            answer.did_you_mean = nearest(query, view)?;
            let in_content = view.texts.contains(&Field::Text);
            answer.hint = hint::after_miss(query, in_content, !answer.closest.is_empty());
        } else if is_complete {
            answer.did_you_mean = nearest_negated(query, &view.library);
        }
        answer.hint = hint::warning(query).or(answer.hint);

        let room = if self.budget == usize::MAX {
            usize::MAX
        } else {
            ROOMY_CHARS.min(self.budget)
        };
        let room = room.saturating_sub(json_chars(&answer));
        ListedLink::show_whole(
            answer.links.iter_mut().flatten().chain(&mut answer.closest),
            room,
        );
        Ok(answer)
    }

    fn groups(&self, group_by: GroupBy, matched: &[&Arc<Entry>], view: &View) -> Answer {
        let (groups, ungrouped) = group_by.count(matched, &view.library.tree);
        let page = self.page.cut(groups, self.budget, Group::clone);
        Answer {
            total: Some(matched.len()),
            groups: Some(page.rows),
            ungrouped: Some(ungrouped).filter(|&count| count > 0),
            next_cursor: page.next_cursor,
            ..Answer::default()
        }
    }

    fn like(&self, link: LinkId, matched: &[&Arc<Entry>], view: &View) -> Result<Answer> {
        let ranked = rank::like(view, link, &ids(matched, view))?;
        let ranks: HashMap<_, _> = ranked.links.iter().rev().zip(1..).collect();
        let placed = matched.iter().filter_map(|&link| {
            Some((
                Place {
                    rank: *ranks.get(&link.id)?,
                    ..Place::of_id(link.id.0)
                },
                link,
            ))
        });
        let note = sentences(chain(
            unread_texts(view.library.links.iter(), view)?,
            ranked.note.clone(),
        ));
        Ok(Answer {
            note,
            ..self.page_of(placed, view)?
        })
    }

    fn links(&self, matched: &[&Arc<Entry>], view: &View, is_complete: bool) -> Result<Answer> {
        let is_ranked = self.order == LinkOrder::Relevance && !matched.is_empty();
        let relevance = is_ranked
            .then(|| Relevance::new(&self.query, view))
            .transpose()?;
        let score = |link: &Entry| {
            relevance
                .as_ref()
                .map_or(0, |relevance| relevance.score(link))
        };
        let placed = matched
            .iter()
            .map(|&link| (self.order.place(link, score), link));
        let mut answer = self.page_of(placed, view)?;
        answer.total = Some(matched.len());

        let wanted = ENOUGH_LINKS
            .min(self.page.limit)
            .saturating_sub(matched.len());
        // While the links are being listed, the stored texts may be those of links that have changed.
        let may_rank = is_complete || !view.texts.is_empty();
        if wanted > 0
            && may_rank
            && self.page.is_first()
            && self.query.wanted_terms().any(|term| term.url.is_none())
        {
            let allowed = matches_in(&self.query.without_words(), view, view.stored_texts())?;
            (answer.closest, answer.note) = self.closest(&allowed, matched, wanted, view)?;
            let room = self.budget.saturating_sub(json_chars(&answer.links));
            answer.closest.truncate(fitting(&answer.closest, room));
            answer.note = sentences(chain(unread_texts(allowed.into_iter(), view)?, answer.note));
        }
        Ok(answer)
    }

    fn page_of<'a>(
        &self,
        placed: impl Iterator<Item = (Place, &'a Arc<Entry>)>,
        view: &View,
    ) -> Result<Answer> {
        let terms: Vec<_> = self.query.wanted_terms().map(patterns).collect();
        let finder = Finder::new(terms.iter().map(Vec::as_slice));
        let page = self.page.try_cut(placed, self.budget, |link| {
            let texts = if terms.is_empty() { &[] } else { view.texts };
            self.listed(link, view, texts, &finder, |text| finder.best_place(text))
        })?;
        Ok(Answer {
            links: Some(page.rows),
            next_cursor: page.next_cursor,
            ..Answer::default()
        })
    }

    /// The closest other links, and what the model could not draw on.
    fn closest(
        &self,
        allowed: &[&Arc<Entry>],
        matched: &[&Arc<Entry>],
        most: usize,
        view: &View,
    ) -> Result<(Vec<ListedLink>, Option<String>)> {
        let question = Question::new(&self.query, view)?;
        let finder = Finder::new(question.words.iter().map(|word| word.patterns.as_slice()));
        // The exact matches are ranked too, since they show what the question is about.
        let ranked = rank::closest(view, &question, &ids(allowed, view))?;
        let others = ranked
            .links
            .iter()
            .filter(|&&id| matched.iter().all(|link| link.id != id));
        let links = others
            .filter_map(|&id| view.library.get(id))
            .take(most)
            .map(|link| {
                let place = |text: &str| ranked.place(link.id, text, &question, &finder, view);
                self.listed(link, view, view.stored_texts(), &finder, place)
            });
        Ok((links.collect::<Result<_>>()?, ranked.note))
    }

    /// Lists a link with what its `texts` have of the query.
    fn listed(
        &self,
        link: &Entry,
        view: &View,
        texts: &[Field],
        finder: &Finder,
        place: impl FnOnce(&str) -> Option<Range<usize>>,
    ) -> Result<ListedLink> {
        let mut listed = ListedLink::new(link, &view.library.tree);
        let replica = &view.copy.replica;
        if texts.contains(&Field::Text)
            && let Some(text) = replica.text(link.id)?
            && let Some(passage) = place(&text.body).and_then(|bytes| Passage::around(&text, bytes))
        {
            (listed.passage, listed.page) = (Some(passage.text), passage.page);
        }
        let shows_any = self.query.asks_for_highlights();
        if shows_any || texts.contains(&Field::Highlights) {
            let (matching, others): (Vec<_>, Vec<_>) = (replica.highlights(link.id)?.into_iter())
                .partition(|highlight| {
                    finder.is_in(&highlight.text) || finder.is_in(&highlight.comment)
                });
            let shown = if matching.is_empty() && shows_any {
                others
            } else {
                matching
            };
            let shown = shown
                .iter()
                .take(HIGHLIGHTS_SHOWN)
                .map(|highlight| ListedHighlight {
                    text: excerpt(&highlight.text, finder),
                    comment: excerpt(&highlight.comment, finder),
                });
            listed.highlights = shown.collect();
        }
        Ok(listed)
    }
}

/// All of a short text, and of a long one the part that matches.
fn excerpt(text: &str, finder: &Finder) -> String {
    let is_long = text.chars().nth(HIGHLIGHT_CHARS).is_some();
    let place = is_long.then(|| finder.best_place(text)).flatten();
    place
        .and_then(|bytes| Passage::line(text, bytes))
        .unwrap_or_else(|| one_line(text, HIGHLIGHT_CHARS))
}

fn ids(links: &[&Arc<Entry>], view: &View) -> HashSet<LinkId> {
    view.library.ids_of(links).iter().copied().collect()
}

/// Says so, if some of `links` were ranked without their articles.
fn unread_texts<'a>(
    links: impl ExactSizeIterator<Item = &'a Arc<Entry>>,
    view: &View,
) -> Result<Option<String>> {
    if view.texts.contains(&Field::Text) {
        // The sync has said what it lacks.
        return Ok(None);
    }
    let (read, all) = (view.copy.replica.text_sources()?, links.len());
    let is_unread = |link: &&Arc<Entry>| {
        !read.contains_key(&link.id) && link.text_source() != Some(TextSource::Nothing)
    };
    let unread = links.filter(is_unread).count();
    Ok((unread > 0).then(|| {
        format!("{unread} of {all} links were ranked without their articles, which are not stored yet. `in_content: true` fetches them.")
    }))
}
