//! The place in a link's text, and the highlights, that show why it was found.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use crate::library::words::each_word;
use crate::store::{PAGE_BREAK, Pattern, Text};

/// About how many characters a passage has.
const WIDTH: usize = 160;
/// How far an edge moves to avoid cutting a word. Some scripts have no spaces at all.
const LONGEST_WORD: usize = 24;

/// One line of a text.
pub(super) struct Passage {
    pub text: String,
    /// The page that it is on, in a PDF.
    pub page: Option<usize>,
}

/// Finds the words of one query in texts.
pub(super) struct Finder<'a> {
    /// Each word that is part of a pattern, under its first byte.
    parts: Vec<Vec<Part<'a>>>,
    patterns: usize,
}

#[derive(Clone)]
struct Part<'a> {
    word: &'a str,
    is_prefix: bool,
    /// Its place in a phrase, and whether that is the last.
    place: usize,
    is_last: bool,
    pattern: usize,
    term: usize,
}

struct Hit {
    bytes: Range<usize>,
    term: usize,
    is_whole: bool,
    page: usize,
}

impl<'a> Finder<'a> {
    /// Each of `terms` has the patterns that count as one word or phrase of the query.
    pub fn new(terms: impl IntoIterator<Item = &'a [Pattern]>) -> Self {
        let mut finder = Self {
            parts: vec![Vec::new(); 256],
            patterns: 0,
        };
        for (term, patterns) in terms.into_iter().enumerate() {
            patterns
                .iter()
                .for_each(|pattern| finder.add(term, pattern));
        }
        finder
    }

    fn add(&mut self, term: usize, pattern: &'a Pattern) {
        let (words, is_phrase) = match pattern {
            Pattern::Any(words) => (words.as_slice(), false),
            Pattern::Phrase(words) => (words.as_slice(), true),
            Pattern::Prefix(word) => (std::slice::from_ref(word), false),
        };
        for (place, word) in words.iter().enumerate() {
            let part = Part {
                word,
                is_prefix: matches!(pattern, Pattern::Prefix(_)),
                place: if is_phrase { place } else { 0 },
                is_last: !is_phrase || place + 1 == words.len(),
                pattern: self.patterns,
                term,
            };
            // A phrase's later words come first, so that one word of a text is not taken for two.
            if let Some(parts) = self.parts.get_mut(first_byte(word)) {
                parts.insert(0, part);
            }
        }
        self.patterns += 1;
    }

    /// Whether `text` has any of the terms.
    pub fn is_in(&self, text: &str) -> bool {
        !self.hits(text).is_empty()
    }

    /// How many of the terms `text` has.
    pub fn count_terms(&self, text: &str) -> usize {
        self.hits(text).iter().unique_by(|hit| hit.term).count()
    }

    /// The bytes where most of the terms stand together, as whole words if possible.
    pub fn best_place(&self, text: &str) -> Option<Range<usize>> {
        let hits = self.hits(text);
        let windows = hits.iter().enumerate().filter_map(|(index, first)| {
            let rest = hits.get(index..)?;
            let is_near = |hit: &&Hit| {
                hit.bytes.start <= first.bytes.start + WIDTH * 2 / 3 && hit.page == first.page
            };
            rest.get(..rest.iter().take_while(is_near).count())
        });
        let worth = |hits: &[Hit]| {
            let is_new = |&(index, hit): &(usize, &Hit)| {
                hits.iter()
                    .take(index)
                    .all(|earlier| earlier.term != hit.term)
            };
            let terms = hits.iter().enumerate().filter(is_new);
            // A longer word is likely the rarer.
            let worth = |(_, hit): (usize, &Hit)| {
                hit.bytes.len().min(10) + if hit.is_whole { 12 } else { 8 }
            };
            terms.map(worth).sum::<usize>()
        };
        let best = windows.min_by_key(|hits| Reverse(worth(hits)))?;
        let start = best.iter().map(|hit| hit.bytes.start).min()?;
        Some(start..best.iter().map(|hit| hit.bytes.end).max()?)
    }

    fn hits(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::new();
        // For each phrase under way: its next place, the position where that must come, its start.
        let mut under_way = vec![(0, 0, 0); self.patterns];
        let mut position = 0;
        let breaks: Vec<_> = text.match_indices(PAGE_BREAK).map(|(at, _)| at).collect();
        each_word(text, |word| {
            position += usize::from(!word.is_variant);
            for part in self.parts.get(first_byte(word.text)).into_iter().flatten() {
                let is_it =
                    word.text == part.word || (part.is_prefix && word.text.starts_with(part.word));
                let Some(state) = under_way.get_mut(part.pattern).filter(|_| is_it) else {
                    continue;
                };
                let start = match *state {
                    (place, next, _) if part.place == 0 && place > 1 && next == position + 1 => {
                        continue;
                    }
                    _ if part.place == 0 => word.bytes.start,
                    (place, next, start) if (place, next) == (part.place, position) => start,
                    _ => continue,
                };
                if part.is_last {
                    let is_whole = word.text == part.word;
                    hits.push(Hit {
                        bytes: start..word.bytes.end,
                        term: part.term,
                        is_whole,
                        page: breaks.partition_point(|&at| at < start),
                    });
                } else {
                    *state = (part.place + 1, position + 1, start);
                }
            }
        });
        hits
    }
}

fn first_byte(word: &str) -> usize {
    word.bytes().next().unwrap_or(0).into()
}

impl Passage {
    /// One line around these bytes of `text`. It stays within a PDF's page.
    pub fn around(text: &Text, bytes: Range<usize>) -> Option<Self> {
        let before = text.body.get(..bytes.start)?;
        let page = text.is_pdf.then(|| 1 + before.matches(PAGE_BREAK).count());
        Some(Self {
            text: Self::line(&text.body, bytes)?,
            page,
        })
    }

    /// The text of such a passage.
    pub fn line(text: &str, bytes: Range<usize>) -> Option<String> {
        let (before, rest) = text.split_at_checked(bytes.start)?;
        let before = before.rsplit(PAGE_BREAK).next()?;
        let rest = rest.split(PAGE_BREAK).next()?;

        let found = rest
            .get(..rest.floor_char_boundary(bytes.len()))?
            .chars()
            .count()
            .min(2 * WIDTH);
        let lead = reach(before.chars().rev(), WIDTH.saturating_sub(found) / 2);
        let (cut_before, lead) = before.split_at_checked(before.len() - lead)?;
        let shown = reach(
            rest.chars(),
            WIDTH
                .saturating_sub(lead.chars().count())
                .max(found + LONGEST_WORD),
        );
        let (shown, cut_after) = rest.split_at_checked(shown)?;

        let ellipsis = |cut: &str| if cut.trim().is_empty() { "" } else { "…" };
        let line = [lead, shown].concat().split_whitespace().join(" ");
        Some(format!(
            "{}{line}{}",
            ellipsis(cut_before),
            ellipsis(cut_after)
        ))
    }
}

/// The bytes of up to `characters` of `outwards`, ending between words where there are any.
fn reach(outwards: impl Iterator<Item = char>, characters: usize) -> usize {
    let (mut bytes, mut last_gap) = (0, None);
    for (count, character) in outwards.enumerate() {
        if character.is_whitespace() && count + LONGEST_WORD >= characters {
            last_gap = Some(bytes);
        }
        if count == characters {
            return last_gap.unwrap_or(bytes);
        }
        bytes += character.len_utf8();
    }
    bytes
}
