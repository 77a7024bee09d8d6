//! The links that are closest to a question, or most like another link.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::question::Question;
use super::view::View;
use crate::api::LinkId;
use crate::ranking;
use crate::store::{Field, StoreError};

/// BM25's usual constants: how soon repeats stop counting, and how much length matters.
const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;
const NAME_WEIGHT: f32 = 2.0;
/// A guess at a mistyped word may be wrong.
const GUESS_WEIGHT: f32 = 0.7;

/// A link in a ranking.
pub(super) struct Hit {
    pub id: LinkId,
    /// The bytes of its text that fit best, if more than the question's words tell that.
    pub around: Option<Range<usize>>,
}

/// Those of `allowed` that come closest to `question`, best first.
pub(super) fn closest(
    view: &View,
    question: &Question,
    allowed: &HashSet<LinkId>,
) -> Result<Vec<Hit>, StoreError> {
    let by_words = bm25f(view, question, allowed)?;
    Ok(hits(ranking::for_question(
        &view.index()?.keywords,
        &by_words,
        None,
    )))
}

/// Those of `allowed` that are most like `link`, best first.
pub(super) fn like(
    view: &View,
    link: LinkId,
    allowed: &HashSet<LinkId>,
) -> Result<Vec<Hit>, StoreError> {
    let keywords = &view.index()?.keywords;
    let by_words = ranking::sharing_keywords(keywords, link, &|id| allowed.contains(&id));
    Ok(hits(ranking::for_link(keywords, link, &by_words, None)))
}

fn hits(ranked: Vec<(LinkId, f32)>) -> Vec<Hit> {
    ranked
        .into_iter()
        .map(|(id, _)| Hit { id, around: None })
        .collect()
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
