//! Passages around what someone looks for, blind to case, accents, line breaks and emphasis.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use super::{single_spaced, skeleton::Skeleton};
use crate::library::{fold::fold_char, words::splits_a_word};

/// Characters shown on each side of a match.
const CONTEXT: usize = 200;
/// A passage takes in further matches only until it spans this many bytes.
const MAX_SPAN: usize = 1_200;
/// How far an edge moves to avoid cutting a word. Some scripts have no spaces at all.
const LONGEST_WORD: usize = 24;
const QUOTES: [char; 3] = ['"', '“', '”'];

/// A stretch of the text, verbatim.
#[derive(Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// Where it starts, in code points.
    pub offset: usize,
    /// The matches with their context.
    pub text: &'a str,
}

/// What [`find`] found.
#[derive(Debug)]
pub struct Findings<'a> {
    /// False when the phrase occurs nowhere, so that these are matches of its single words.
    pub whole_phrase: bool,
    /// How many matches the passages hold.
    pub matches: usize,
    /// In the order of the text.
    pub passages: Vec<Passage<'a>>,
}

/// One match: its bytes, and which of the terms it is.
struct Hit {
    bytes: Range<usize>,
    term: usize,
}

/// Finds `phrase`, or else the places where most of its words stand together.
pub fn find<'a>(text: &'a str, phrase: &str) -> Findings<'a> {
    // Quotes make a phrase in a search, so they come along here.
    let phrase = phrase.trim().trim_matches(QUOTES);
    let mut groups = group(hits(text, &[phrase]));
    let whole_phrase = !groups.is_empty();
    let words: Vec<&str> = phrase
        .split_whitespace()
        .map(|word| word.trim_matches(|c| QUOTES.contains(&c) || c == ',' || c == '?'))
        .collect();
    if !whole_phrase && words != [phrase] {
        groups = group(hits(text, &words));
        let most = groups.iter().map(distinct_terms).max();
        groups.retain(|hits| Some(distinct_terms(hits)) == most);
    }

    let (mut counted_to, mut offset) = (0, 0);
    let passages = groups.iter().map(|hits| {
        let bytes = widen(text, span(hits), CONTEXT);
        let start = bytes.start.max(counted_to);
        offset += cut(text, counted_to..start).chars().count();
        counted_to = start;
        Passage {
            offset,
            text: cut(text, start..bytes.end),
        }
    });
    Findings {
        whole_phrase,
        passages: passages.collect(),
        matches: groups.iter().map(Vec::len).sum(),
    }
}

/// One line of about `width` characters around the place where most of `terms` stand together.
///
/// As in the article index, a term must start a word, and counts most as a whole one.
pub fn best_passage(text: &str, terms: &[impl AsRef<str>], width: usize) -> Option<String> {
    let mut hits = hits(text, terms);
    hits.retain(|hit| !splits_a_word(text, hit.bytes.start));
    let windows = hits.iter().enumerate().filter_map(|(index, first)| {
        let rest = hits.get(index..)?;
        let near = rest.partition_point(|hit| hit.bytes.start <= first.bytes.start + width * 2 / 3);
        rest.get(..near)
    });
    let worth = |hits: &[Hit]| {
        let whole = hits
            .iter()
            .filter(|hit| !splits_a_word(text, hit.bytes.end));
        (distinct_terms(hits), distinct_terms(whole))
    };
    let best = span(windows.min_by_key(|hits| Reverse(worth(hits)))?);
    let spare = width.saturating_sub(cut(text, best.clone()).chars().count());
    let bytes = widen(text, best, spare / 2);

    let ellipsis = |omitted| {
        if cut(text, omitted).trim().is_empty() {
            ""
        } else {
            "…"
        }
    };
    let (before, after) = (ellipsis(0..bytes.start), ellipsis(bytes.end..text.len()));
    Some(format!(
        "{before}{}{after}",
        single_spaced(cut(text, bytes))
    ))
}

/// Every match of every term, in the order of the text.
fn hits(text: &str, terms: &[impl AsRef<str>]) -> Vec<Hit> {
    // Markup is ignored unless it is what the person looks for.
    let ignored: Vec<char> = "*_`\\[]-"
        .chars()
        .filter(|&mark| !terms.iter().any(|term| term.as_ref().contains(mark)))
        .collect();
    let simplify = |character: char, rest: &str, out: &mut String| match character {
        // A PDF breaks words at the end of a line.
        '-' if rest.starts_with('\n') && ignored.contains(&'-') => {}
        '\n' if cut(text, 0..text.len().saturating_sub(rest.len())).ends_with("-\n") => {}
        _ if character != '-' && ignored.contains(&character) => {}
        _ => fold_char(character, out),
    };

    let skeleton = Skeleton::new(text, simplify);
    let mut hits = Vec::new();
    for (term, words) in terms.iter().enumerate() {
        let one_line = words.as_ref().replace('\n', " ");
        let needle = Skeleton::new(&one_line, simplify);
        hits.extend(
            skeleton
                .find(needle.as_str().trim())
                .map(|bytes| Hit { bytes, term }),
        );
    }
    hits.sort_by_key(|hit| hit.bytes.start);
    hits
}

/// Joins neighbouring matches, so that their common context is shown once.
fn group(hits: Vec<Hit>) -> Vec<Vec<Hit>> {
    let mut groups: Vec<Vec<Hit>> = Vec::new();
    for hit in hits {
        let joins = |group: &[Hit]| {
            group
                .first()
                .zip(group.last())
                .is_some_and(|(first, last)| {
                    hit.bytes.start <= last.bytes.end + 2 * CONTEXT
                        && hit.bytes.end <= first.bytes.start + MAX_SPAN
                })
        };
        match groups.last_mut() {
            Some(group) if joins(group) => group.push(hit),
            _ => groups.push(vec![hit]),
        }
    }
    groups
}

fn distinct_terms<'a>(hits: impl IntoIterator<Item = &'a Hit>) -> usize {
    hits.into_iter()
        .map(|hit| hit.term)
        .collect::<BTreeSet<_>>()
        .len()
}

fn span(hits: &[Hit]) -> Range<usize> {
    let start = hits.first().map_or(0, |hit| hit.bytes.start);
    start..hits.iter().map(|hit| hit.bytes.end).max().unwrap_or(start)
}

/// Adds up to `context` characters on each side, ending between words where there are any.
fn widen(text: &str, bytes: Range<usize>, context: usize) -> Range<usize> {
    let before = reach(cut(text, 0..bytes.start).chars().rev(), context);
    let after = reach(cut(text, bytes.end..text.len()).chars(), context);
    bytes.start - before..bytes.end + after
}

/// How many bytes of `outwards` to show.
fn reach(outwards: impl Iterator<Item = char>, context: usize) -> usize {
    let (mut bytes, mut last_gap) = (0, None);
    for (count, character) in outwards.enumerate() {
        if character.is_whitespace() && count + LONGEST_WORD >= context {
            last_gap = Some(bytes);
        }
        if count == context {
            return last_gap.unwrap_or(bytes);
        }
        bytes += character.len_utf8();
    }
    bytes
}

fn cut(text: &str, bytes: Range<usize>) -> &str {
    text.get(bytes).unwrap_or_default()
}
