//! The links that are closest to a question, or most like another link.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::passage::Finder;
use super::question::Question;
use super::view::View;
use crate::api::LinkId;
use crate::meaning::{Found, Sought};
use crate::ranking::{self, SHORTLIST};
use crate::store::{Field, StoreError};

/// BM25's usual constants: how soon repeats stop counting, and how much length matters.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;
const NAME_WEIGHT: f32 = 2.0;
/// A guess at a mistyped word may be wrong.
const GUESS_WEIGHT: f32 = 0.7;

/// Links in order.
pub(super) struct Ranking {
    /// Best first.
    pub links: Vec<LinkId>,
    /// What the model could not draw on.
    pub note: Option<String>,
    /// The bytes of each link's text that the model finds nearest.
    passages: HashMap<LinkId, Range<usize>>,
    sought: Vec<f32>,
}

/// Those of `allowed` that come closest to `question`.
pub(super) fn closest(
    view: &View,
    question: &Question,
    allowed: &HashSet<LinkId>,
) -> Result<Ranking, StoreError> {
    let by_words = bm25f(view, question, allowed)?;
    let found = by_meaning(view, Sought::Question(&question.text), allowed, &by_words)?;
    let ranked = ranking::for_question(&view.index()?.keywords, &by_words, &found.nearness);
    Ok(Ranking::new(&ranked, found))
}

/// Those of `allowed` that are most like `link`.
pub(super) fn like(
    view: &View,
    link: LinkId,
    allowed: &HashSet<LinkId>,
) -> Result<Ranking, StoreError> {
    let keywords = &view.index()?.keywords;
    let by_words = ranking::sharing_keywords(keywords, link, &|id| allowed.contains(&id));
    let found = by_meaning(view, Sought::Link(link), allowed, &by_words)?;
    let ranked = ranking::for_link(keywords, link, &by_words, &found.nearness);
    Ok(Ranking::new(&ranked, found))
}

impl Ranking {
    fn new(ranked: &[(LinkId, f32)], found: Found) -> Self {
        Self {
            links: ranked.iter().map(|&(id, _)| id).collect(),
            note: found.note,
            passages: found.passages,
            sought: found.sought,
        }
    }

    /// The bytes of a link's text to show: where half the question's words stand together, or else
    /// the best of the passage that the model finds nearest.
    pub fn place(
        &self,
        link: LinkId,
        text: &str,
        question: &Question,
        finder: &Finder,
        view: &View,
    ) -> Option<Range<usize>> {
        let by_words = finder.best_place(text);
        let words = (by_words.clone()).and_then(|bytes| Some(finder.count_terms(text.get(bytes)?)));
        let is_telling = words.is_some_and(|words| 2 * words >= question.words.len().max(3));
        // The text may have changed since it was embedded.
        let nearest = self
            .passages
            .get(&link)
            .and_then(|bytes| Some((bytes.start, text.get(bytes.clone())?)));
        let Some((start, passage)) = nearest.filter(|_| !is_telling) else {
            return by_words;
        };
        // Reading a passage again takes as long as the rest of a search, so only the first link gets that.
        let meaning = view
            .meaning
            .as_ref()
            .filter(|_| self.links.first() == Some(&link));
        let within = (finder.best_place(passage))
            .or_else(|| meaning?.nearest_part(&self.sought, passage))
            .unwrap_or(0..passage.len());
        Some(start + within.start..start + within.end)
    }
}

fn by_meaning(
    view: &View,
    sought: Sought,
    allowed: &HashSet<LinkId>,
    by_words: &[(LinkId, f32)],
) -> Result<Found, StoreError> {
    let Some(meaning) = &view.meaning else {
        return Ok(Found::default());
    };
    let shortlist = ranking::best(by_words.iter().copied(), SHORTLIST);
    let also: Vec<_> = shortlist.into_iter().map(|(id, _)| id).collect();
    meaning.near(&view.copy.replica, sought, allowed, &also)
}

/// The score of each allowed link that has a word of the question.
fn bm25f(
    view: &View,
    question: &Question,
    allowed: &HashSet<LinkId>,
) -> Result<Vec<(LinkId, f32)>, StoreError> {
    let index = view.index()?;
    let averages = Field::ALL.map(|field| index.average_length(field));
    let links = view.library.links.len() as f32;
    let (mut scores, mut counts) = (HashMap::default(), HashMap::default());
    for word in &question.words {
        for &(field, found) in &word.occurrences {
            let length = found.length as f32 / averages.get(field as usize).unwrap_or(&1.0);
            let weight = if field == Field::Name {
                NAME_WEIGHT
            } else {
                1.0
            };
            *counts.entry(found.link).or_insert(0.0) +=
                weight * found.count as f32 / (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);
        }
        let spread = links.min(counts.len() as f32);
        let rarity = ((links - spread + 0.5) / (spread + 0.5)).ln_1p();
        let weight = rarity * if word.is_guess { GUESS_WEIGHT } else { 1.0 };
        for (link, count) in counts.drain() {
            *scores.entry(link).or_insert(0.0) += weight * count / (count + SATURATION);
        }
    }
    Ok(scores
        .into_iter()
        .filter(|(link, _)| allowed.contains(link))
        .collect())
}
