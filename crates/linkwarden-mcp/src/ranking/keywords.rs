//! What each link is about, as its commonest stems, so that links compare without reading them.

use std::borrow::Cow;
use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use crate::api::LinkId;

const KEYWORDS: usize = 64;
/// Stemming is the costly step, and words rarer than this many others add little to a count.
const WORDS_STEMMED: usize = 3 * KEYWORDS;

/// A stem's hash in the upper 24 bits, and its count in the lower 8.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Keyword(u32);

impl Keyword {
    fn stem(self) -> u32 {
        self.0 >> 8
    }

    fn weight(self) -> f32 {
        ((self.0 & 0xff) as f32).ln_1p()
    }
}

/// FNV-1a, folded to 24 bits. It is stored, so it may never depend on the process or a library.
fn hash(stem: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = stem.bytes().fold(0x811c_9dc5, step);
    (hash >> 24 ^ hash) & 0xff_ffff
}

/// The commonest stems of one link, in the order of their hashes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Keywords(Arc<[Keyword]>);

impl Keywords {
    /// Counts words, which should be folded and hold no stop words. Among equals the earlier stays.
    pub fn count<'a>(
        words: impl Iterator<Item = &'a str>,
        stem: impl Fn(&'a str) -> Cow<'a, str>,
    ) -> Self {
        let words = commonest(words.map(|word| (word, 1)), WORDS_STEMMED);
        let stems = words.map(|(word, count)| (hash(&stem(word)), count));
        let keywords =
            commonest(stems, KEYWORDS).map(|(stem, count)| Keyword(stem << 8 | count.min(0xff)));
        Self(keywords.sorted_unstable().collect())
    }

    /// The form for the store.
    pub fn to_bytes(&self) -> Vec<u8> {
        (self.0.iter().flat_map(|keyword| keyword.0.to_le_bytes())).collect()
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let keywords = bytes.as_chunks().0.iter();
        Self((keywords.map(|&bytes| Keyword(u32::from_le_bytes(bytes)))).collect())
    }
}

fn commonest<T: Eq + std::hash::Hash>(
    items: impl Iterator<Item = (T, u32)>,
    most: usize,
) -> impl Iterator<Item = (T, u32)> {
    let mut counts = HashMap::default();
    for (position, (item, count)) in items.enumerate() {
        counts.entry(item).or_insert((0, position)).0 += count;
    }
    let counts = counts.into_iter();
    counts
        .k_smallest_relaxed_by_key(most, |&(_, (count, first))| (Reverse(count), first))
        .map(|(item, (count, _))| (item, count))
}

/// The keywords of every link.
#[derive(Debug, Clone, Default)]
pub struct KeywordTable {
    links: HashMap<LinkId, Keywords>,
    /// How many links have each stem.
    spread: HashMap<u32, u32>,
}

/// A link's TF-IDF weights, of length one, in the order of the stems' hashes.
pub(super) struct Weights(Vec<(u32, f32)>);

impl KeywordTable {
    /// Adds a link, or replaces its keywords.
    pub fn set(&mut self, link: LinkId, keywords: Keywords) {
        self.remove(link);
        for keyword in &*keywords.0 {
            *self.spread.entry(keyword.stem()).or_default() += 1;
        }
        self.links.insert(link, keywords);
    }

    /// Forgets a link.
    pub fn remove(&mut self, link: LinkId) {
        for keyword in self.links.remove(&link).iter().flat_map(|old| &*old.0) {
            self.spread.entry(keyword.stem()).and_modify(|n| *n -= 1);
        }
    }

    /// Positive even for a stem that all links have, so that two links of a tiny library compare.
    fn rarity(&self, stem: u32) -> f32 {
        let spread = self.spread.get(&stem).copied().unwrap_or(1);
        ((self.links.len() + 1) as f32 / spread as f32).ln()
    }

    pub(super) fn weights(&self, link: LinkId) -> Weights {
        let keywords = self.links.get(&link).into_iter().flat_map(|all| &*all.0);
        let mut weights = keywords
            .map(|keyword| {
                (
                    keyword.stem(),
                    keyword.weight() * self.rarity(keyword.stem()),
                )
            })
            .collect_vec();
        let squares: f32 = weights.iter().map(|(_, weight)| weight * weight).sum();
        for (_, weight) in &mut weights {
            *weight /= squares.sqrt().max(f32::MIN_POSITIVE);
        }
        Weights(weights)
    }

    /// The other links that share a keyword with this one, each with an estimate of the cosine.
    /// The true one needs the rarity of every keyword of every link.
    pub(super) fn overlapping(
        &self,
        link: LinkId,
        allowed: &dyn Fn(LinkId) -> bool,
    ) -> Vec<(LinkId, f32)> {
        let weights = self.weights(link).0.into_iter();
        let wanted: HashMap<u32, f32> = weights
            .map(|(stem, weight)| (stem, weight * self.rarity(stem)))
            .collect();
        let overlap = |(&other, keywords): (&LinkId, &Keywords)| {
            let shared = (keywords.0.iter())
                .filter_map(|keyword| Some(wanted.get(&keyword.stem())? * keyword.weight()));
            let sum: f32 = shared.sum();
            (sum > 0.0 && other != link && allowed(other))
                .then(|| (other, sum / (keywords.0.len() as f32).sqrt()))
        };
        self.links.iter().filter_map(overlap).collect()
    }
}

impl Weights {
    pub(super) fn cosine(&self, other: &Self) -> f32 {
        let (mut ours, mut theirs, mut sum) = (&*self.0, &*other.0, 0.0);
        while let ([a, our_rest @ ..], [b, their_rest @ ..]) = (ours, theirs) {
            match a.0.cmp(&b.0) {
                Ordering::Less => ours = our_rest,
                Ordering::Greater => theirs = their_rest,
                Ordering::Equal => (ours, theirs, sum) = (our_rest, their_rest, sum + a.1 * b.1),
            }
        }
        sum
    }
}
