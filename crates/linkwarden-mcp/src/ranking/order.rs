//! Joins the scores by words and by meaning, then favours links that resemble the best ones.
//!
//! The second step is pseudo-relevance feedback: relevant links tend to resemble each other, so a
//! link that is like the leaders is probably relevant too, even if it has few of the query's words.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::keywords::{KeywordTable, Weights};
use crate::api::LinkId;

/// How many links are taken by words, and how many by meaning.
pub const SHORTLIST: usize = 50;
/// How many of the best links the others are compared with.
const LEADERS: usize = 5;
/// The share of that comparison in the final score.
const FEEDBACK: f32 = 0.4;

/// What the model says of one link.
#[derive(Debug, Clone, PartialEq)]
pub struct Near {
    /// The cosine to what is sought.
    pub cosine: f32,
    /// The whole link's vector, of length one.
    pub vector: Vec<f32>,
}

/// The model's own shortlist, and those links of the shortlist by words that it has read.
/// Without a model it is empty.
pub type Nearness = BTreeMap<LinkId, Near>;

struct Candidate<'a> {
    id: LinkId,
    weights: Weights,
    near: Option<&'a Near>,
}

/// The highest scores, best first. Among equals the newer link leads.
pub fn best(scores: impl IntoIterator<Item = (LinkId, f32)>, most: usize) -> Vec<(LinkId, f32)> {
    let order = |a: &(LinkId, f32), b: &(LinkId, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    (scores.into_iter().k_smallest_relaxed_by(most, order)).collect()
}

/// Ranks links for a question, given the score by words of every link that has one.
pub fn for_question(
    table: &KeywordTable,
    by_words: &[(LinkId, f32)],
    nearness: &Nearness,
) -> Vec<(LinkId, f32)> {
    let shortlist = best(by_words.iter().copied(), SHORTLIST);
    let candidates = candidates(table, &shortlist, nearness);
    let by_words: foldhash::HashMap<_, _> = by_words.iter().copied().collect();
    let top = shortlist.first().map_or(1.0, |&(_, score)| score);
    let by_words = |link: &Candidate| by_words.get(&link.id).map_or(0.0, |score| score / top);
    // BM25 starts at zero, but each model's cosines have a range of their own.
    let by_meaning = scale(candidates.iter().filter_map(|link| Some(link.near?.cosine)));
    let scores = candidates.iter().map(|link| match link.near {
        Some(near) => f32::midpoint(by_words(link), by_meaning(near.cosine)),
        None => by_words(link),
    });
    with_feedback(&candidates, scores.collect())
}

/// The links that share most keywords with this one, best first.
pub fn sharing_keywords(
    table: &KeywordTable,
    link: LinkId,
    allowed: &dyn Fn(LinkId) -> bool,
) -> Vec<(LinkId, f32)> {
    let own = table.weights(link);
    let rough = best(table.overlapping(link, allowed), 4 * SHORTLIST).into_iter();
    let exact = rough.map(|(other, _)| (other, own.cosine(&table.weights(other))));
    best(exact, SHORTLIST)
}

/// Ranks links by their likeness to one, given what [`sharing_keywords`] found.
pub fn for_link(
    table: &KeywordTable,
    link: LinkId,
    by_words: &[(LinkId, f32)],
    nearness: &Nearness,
) -> Vec<(LinkId, f32)> {
    let candidates = candidates(table, by_words, nearness);
    let cosines = candidates.iter().map(|other| Some(other.near?.cosine));
    let scores = likeness(&table.weights(link), &candidates, cosines.collect());
    let scaled = scale(scores.iter().copied());
    with_feedback(&candidates, scores.iter().copied().map(scaled).collect())
}

fn candidates<'a>(
    table: &KeywordTable,
    by_words: &[(LinkId, f32)],
    nearness: &'a Nearness,
) -> Vec<Candidate<'a>> {
    let ids = by_words
        .iter()
        .map(|(id, _)| id)
        .chain(nearness.keys())
        .unique();
    let candidate = |&id| Candidate {
        id,
        weights: table.weights(id),
        near: nearness.get(&id),
    };
    ids.map(candidate).collect()
}

/// The sum of each candidate's two cosines to one link. Where the model has yet to read a link, its
/// cosine counts as average, which neither buries nor favours it.
fn likeness(link: &Weights, candidates: &[Candidate], by_meaning: Vec<Option<f32>>) -> Vec<f32> {
    let known = by_meaning.iter().flatten();
    let average = known.clone().sum::<f32>() / known.count().max(1) as f32;
    (candidates.iter().zip(by_meaning))
        .map(|(other, cosine)| link.cosine(&other.weights) + cosine.unwrap_or(average))
        .collect()
}

/// Takes scores from 0 to 1, in the candidates' order.
fn with_feedback(candidates: &[Candidate], scores: Vec<f32>) -> Vec<(LinkId, f32)> {
    let scored = || candidates.iter().zip(scores.iter().copied());
    let leaders = best(scored().map(|(link, score)| (link.id, score)), LEADERS);
    let is_leader = |link: &Candidate| leaders.iter().any(|&(id, _)| id == link.id);

    // Each link's weighted mean likeness to the leaders other than itself.
    let mut sums = vec![(0.0, f32::MIN_POSITIVE); candidates.len()];
    for (leader, weight) in scored().filter(|(link, _)| is_leader(link)) {
        let cosines = (candidates.iter())
            .map(|link| Some(dot(&link.near?.vector, &leader.near?.vector)))
            .collect();
        let likeness = likeness(&leader.weights, candidates, cosines);
        for (link, likeness, (sum, weights)) in itertools::izip!(candidates, likeness, &mut sums) {
            if link.id != leader.id {
                *sum += weight * likeness;
                *weights += weight;
            }
        }
    }
    let feedback = sums.iter().map(|(sum, weights)| sum / weights);
    let scaled = scale(feedback.clone());

    // Someone who seeks one page wants the best match first, even if no other page is like it.
    let first = leaders.first().map(|&(id, _)| id);
    let joined = scored().zip(feedback).map(|((link, score), feedback)| {
        let joined = (1.0 - FEEDBACK) * score + FEEDBACK * scaled(feedback);
        (link.id, joined + f32::from(Some(link.id) == first))
    });
    best(joined, candidates.len())
}

/// Maps the lowest of these values to 0 and the highest to 1; all to 1 if they are equal.
fn scale<I: Iterator<Item = f32>>(values: I) -> impl Fn(f32) -> f32 + use<I> {
    let (low, high) = values.minmax().into_option().unwrap_or_default();
    move |value| {
        if high - low > f32::EPSILON {
            (value - low) / (high - low)
        } else {
            1.0
        }
    }
}

/// The cosine of two vectors of length one.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
