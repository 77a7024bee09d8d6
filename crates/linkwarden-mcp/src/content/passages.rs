//! Passages around what someone looks for, in the text as a person sees it.

use std::{collections::BTreeSet, ops::Range};

use super::matching::{Hit, Marks, hits};

/// Characters shown on each side of a match.
const CONTEXT: usize = 200;
/// A passage takes in further matches only until it spans this many bytes.
const MAX_SPAN: usize = 1_200;
/// How far an edge moves to avoid cutting a word. Some scripts have no spaces at all.
const LONGEST_WORD: usize = 24;
/// With fewer bytes than this, the same letters may well spell other words.
const SHORTEST_QUOTATION: usize = 12;
const QUOTES: [char; 3] = ['"', '“', '”'];

/// A stretch of the text, verbatim.
#[derive(Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// Where it starts, in code points.
    pub offset: usize,
    /// Where its matches start and end, in code points.
    pub matched: Range<usize>,
    /// The matches with their context.
    pub text: &'a str,
}

impl Passage<'_> {
    /// Its offset and text or, if that is longer than `max_chars`, a part around its first match.
    pub fn within(&self, max_chars: usize) -> (usize, String) {
        let spare = self.text.chars().count().saturating_sub(max_chars);
        let lead = self.matched.start - self.offset;
        let skipped = lead.saturating_sub(max_chars / 4).min(spare);
        let part = self.text.chars().skip(skipped).take(max_chars);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        let (before, after) = (mark(skipped > 0), mark(skipped < spare));
        (
            self.offset + skipped,
            format!("{before}{}{after}", part.collect::<String>()),
        )
    }
}

/// How close a match is to the phrase asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// It is the phrase.
    Phrase,
    /// It has the same letters, with other spaces or signs among them.
    Letters,
    /// It is some of the phrase's words.
    Words,
}

/// What [`find`] found.
#[derive(Debug)]
pub struct Findings<'a> {
    /// How close the matches are to the phrase.
    pub likeness: Likeness,
    /// How many matches the passages hold.
    pub matches: usize,
    /// In the order of the text.
    pub passages: Vec<Passage<'a>>,
}

/// Finds `phrase`, or else the places where most of its words stand together. `page_starts` are
/// offsets in code points: a passage stays on one page, unless a match runs on to the next.
pub fn find<'a>(text: &'a str, phrase: &str, page_starts: &[usize]) -> Findings<'a> {
    // Quotes make a phrase in a search, so they come along here.
    let phrase = phrase.trim().trim_matches(QUOTES);
    let pages = byte_offsets(text, page_starts);
    let mut whole = hits(text, &[phrase], Marks::AsAsked);
    let mut likeness = Likeness::Phrase;
    if whole.is_empty() && phrase.len() >= SHORTEST_QUOTATION {
        (whole, likeness) = (hits(text, &[phrase], Marks::Ignored), Likeness::Letters);
    }
    let mut groups = group(whole, &pages);
    let words: Vec<&str> = phrase
        .split_whitespace()
        .map(|word| word.trim_matches(|c| QUOTES.contains(&c) || c == ',' || c == '?'))
        .collect();
    if groups.is_empty() && words != [phrase] {
        likeness = Likeness::Words;
        groups = group(hits(text, &words, Marks::AsAsked), &pages);
        let most = groups.iter().map(distinct_terms).max();
        groups.retain(|hits| Some(distinct_terms(hits)) == most);
    }

    let (mut counted_to, mut offset) = (0, 0);
    let passages = groups.iter().map(|hits| {
        let matched = span(hits);
        let bytes = widen(text, matched.clone(), CONTEXT);
        let page_start = pages.iter().rfind(|&&start| start <= matched.start);
        let page_end = pages.iter().find(|&&start| start >= matched.end);
        let start = bytes.start.max(counted_to).max(*page_start.unwrap_or(&0));
        let count_to = |end| cut(text, start..end).chars().count();
        offset += cut(text, counted_to..start).chars().count();
        counted_to = start;
        Passage {
            offset,
            matched: offset + count_to(matched.start)..offset + count_to(matched.end),
            text: cut(text, start..bytes.end.min(*page_end.unwrap_or(&usize::MAX))).trim_end(),
        }
    });
    Findings {
        likeness,
        passages: passages.collect(),
        matches: groups.iter().map(Vec::len).sum(),
    }
}

/// Where the characters at these rising offsets start.
fn byte_offsets(text: &str, offsets: &[usize]) -> Vec<usize> {
    let (mut characters, mut passed) = (text.char_indices(), 0);
    let bytes = offsets.iter().map_while(|&offset| {
        let (at, _) = characters.nth(offset.checked_sub(passed)?)?;
        passed = offset + 1;
        Some(at)
    });
    bytes.collect()
}

/// Joins neighbouring matches, so that their common context is shown once.
fn group(hits: Vec<Hit>, pages: &[usize]) -> Vec<Vec<Hit>> {
    let page = |hit: &Hit| pages.partition_point(|&start| start <= hit.bytes.start);
    let mut groups: Vec<Vec<Hit>> = Vec::new();
    for hit in hits {
        let joins = |group: &[Hit]| {
            group
                .first()
                .zip(group.last())
                .is_some_and(|(first, last)| {
                    hit.bytes.start <= last.bytes.end + 2 * CONTEXT
                        && hit.bytes.end <= first.bytes.start + MAX_SPAN
                        && page(&hit) == page(first)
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
