//! Literal search and replacement. Texts that look the same match: line ends of any kind, and
//! accents whether composed or not.

use std::{borrow::Cow, cell::OnceCell, iter, ops::Range};

use memchr::memmem::Finder;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    diff::Differ,
    edit::Edit,
    text::{Lines, fold_case, has_cr, is_word_char, with_lf},
};

/// A longer search is not tried again inside a rejected match, which would take quadratic time.
const LONGEST_RETRIED: usize = 256;

/// A pad's text, prepared for any number of searches.
pub(crate) struct Haystack<'a> {
    original: &'a str,
    normal: Normal<'a>,
    ignores_case: bool,
    whole_words: bool,
    /// Where each visible character of the normal text starts.
    graphemes: OnceCell<Vec<usize>>,
}

impl<'a> Haystack<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self::prepare(text, false)
    }

    pub(crate) fn ignoring_case(text: &'a str) -> Self {
        Self::prepare(text, true)
    }

    /// Whether to pass over matches that start or end inside a word.
    pub(crate) fn whole_words(self, whole_words: bool) -> Self {
        Self {
            whole_words,
            ..self
        }
    }

    fn prepare(text: &'a str, ignores_case: bool) -> Self {
        Self {
            original: text,
            normal: Normal::of(text, ignores_case),
            ignores_case,
            whole_words: false,
            graphemes: OnceCell::new(),
        }
    }

    pub(crate) fn first(&self, search: &str) -> Option<Range<usize>> {
        self.in_original(self.scan(search, 0).take(1)).pop()
    }

    /// The matches, left to right, none overlapping another.
    pub(crate) fn matches(&self, search: &str) -> Vec<Range<usize>> {
        self.in_original(self.scan(search, 0))
    }

    /// The matches that start on the line with this number or, failing that, reach into it.
    pub(crate) fn matches_on_line(&self, search: &str, number: usize) -> Vec<Range<usize>> {
        // Results number the lines of the original, in which a lone CR ends none.
        let lines = Lines::of(self.original);
        let index = number.saturating_sub(1);
        let line_of = |at| lines.index(self.normal.original(at));
        let from = self.normal.offset_of(lines.range(index).start);
        let starting = self.scan(search, from);
        let starting = self.in_original(starting.take_while(|place| line_of(place.start) == index));
        if !starting.is_empty() {
            return starting;
        }
        let mut reaching = self.matches(search);
        reaching.retain(|place| {
            (lines.index(place.start)..=lines.index(place.end - 1)).contains(&index)
        });
        reaching
    }

    /// As [`Self::matches`], but a lone match is joined by one that overlaps it: `aa` does not
    /// name one place in `aaa`.
    pub(crate) fn candidates(&self, search: &str) -> Vec<Range<usize>> {
        let mut matches: Vec<_> = self.scan(search, 0).collect();
        if let [only] = matches.as_slice() {
            matches.extend(self.scan(search, only.start + 1).next());
        }
        self.in_original(matches.into_iter())
    }

    /// The matches in the normal text, from the byte `from` on.
    fn scan(&self, search: &str, mut from: usize) -> impl Iterator<Item = Range<usize>> {
        let finder =
            Finder::new(Normal::of(search, self.ignores_case).text.as_bytes()).into_owned();
        let length = finder.needle().len();
        iter::from_fn(move || {
            loop {
                let rest = self.normal.text.as_bytes().get(from..)?;
                let start = from + finder.find(rest).filter(|_| length > 0)?;
                from = start + length;
                if self.is_edge(start) && self.is_edge(from) {
                    return Some(start..from);
                }
                if length <= LONGEST_RETRIED {
                    from = start + 1;
                }
            }
        })
    }

    /// Whether a match may start or end here.
    fn is_edge(&self, at: usize) -> bool {
        let text = &self.normal.text;
        let starts = || text.grapheme_indices(true).map(|(at, _)| at).collect();
        let between_characters = text.as_bytes().get(at).is_none_or(u8::is_ascii)
            || self
                .graphemes
                .get_or_init(starts)
                .binary_search(&at)
                .is_ok();
        between_characters && !(self.whole_words && is_inside_word(text, at))
    }

    fn in_original(&self, places: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let original = |at| self.original.floor_char_boundary(self.normal.original(at));
        places
            .map(|place| original(place.start)..original(place.end))
            .collect()
    }
}

/// Whether `at` lies between two letters of one word.
pub(crate) fn is_inside_word(text: &str, at: usize) -> bool {
    // Unlike its neighbours in Unicode, Korean has blanks between words.
    let joins = |c| is_word_char(c) || ('가'..='힣').contains(&c);
    text[..at].ends_with(joins) && text[at..].starts_with(joins)
}

/// A text in NFC with LF line ends, and the way back to the original's offsets.
struct Normal<'a> {
    text: Cow<'a, str>,
    /// The offsets here and in the original, after each character that changed its length.
    shifts: Vec<(usize, usize)>,
}

impl<'a> Normal<'a> {
    fn of(text: &'a str, ignores_case: bool) -> Self {
        let is_ascii = text.is_ascii();
        let is_normal =
            !has_cr(text) && (is_ascii || is_nfc_quick(text.chars()) == IsNormalized::Yes);
        let same_length = |text| Self {
            text,
            shifts: Vec::new(),
        };
        match (is_normal, ignores_case) {
            (true, false) => same_length(text.into()),
            (true, true) if is_ascii => same_length(text.to_ascii_lowercase().into()),
            (true, true) => Self::by_pieces(text.split_inclusive(|_| true), |piece, normal| {
                normal.extend(piece.chars().map(fold_case));
            }),
            (false, _) => Self::by_pieces(text.graphemes(true), |piece, normal| {
                let fold = |c| if ignores_case { fold_case(c) } else { c };
                match piece {
                    "\r" | "\r\n" => normal.push('\n'),
                    _ => normal.extend(piece.nfc().map(fold)),
                }
            }),
        }
    }

    fn by_pieces(pieces: impl Iterator<Item = &'a str>, push: impl Fn(&str, &mut String)) -> Self {
        let (mut text, mut shifts, mut passed) = (String::new(), Vec::new(), 0);
        for piece in pieces {
            let before = text.len();
            push(piece, &mut text);
            passed += piece.len();
            if text.len() - before != piece.len() {
                shifts.push((text.len(), passed));
            }
        }
        Self {
            text: text.into(),
            shifts,
        }
    }

    fn original(&self, at: usize) -> usize {
        let (passed, _) = self
            .shifts
            .split_at(self.shifts.partition_point(|&(here, _)| here <= at));
        passed.last().map_or(at, |(here, there)| there + at - here)
    }

    /// The reverse of [`Self::original`], for the start of a character.
    fn offset_of(&self, original: usize) -> usize {
        let count = self.shifts.partition_point(|&(_, there)| there <= original);
        let last = self.shifts.split_at(count).0.last();
        last.map_or(original, |(here, there)| here + original - there)
    }
}

/// The edit that puts each text in its place. The places must be in order and not overlap.
/// Words that a replacement repeats are left alone, and with them people's cursors.
pub(crate) fn replacing<'a>(
    text: &str,
    replacements: impl IntoIterator<Item = (Range<usize>, &'a str)>,
) -> Edit {
    let mut differ = Differ::default();
    let mut edit = Edit::default();
    let (mut last, mut part) = (("", ""), Edit::default());
    for (place, new) in replacements {
        let old = &text[place.clone()];
        if last != (old, new) {
            (last, part) = ((old, new), differ.edit(old, &with_lf(new)));
        }
        edit.push_at(place.start, &part);
    }
    edit
}
