//! Literal search and replacement, blind to the kind of line end.

use std::{borrow::Cow, ops::Range};

use memchr::memmem;

use super::{diff::Differ, edit::Edit, text::with_lf};

/// A pad's text, prepared for any number of searches.
pub(crate) struct Haystack<'a> {
    text: Cow<'a, str>,
    /// Where in `text` an LF stands for a CRLF.
    shortened: Vec<usize>,
}

impl<'a> Haystack<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let pairs = memmem::find_iter(text.as_bytes(), b"\r\n");
        let shortened = pairs
            .enumerate()
            .map(|(earlier, at)| at - earlier)
            .collect();
        Self {
            text: with_lf(text),
            shortened,
        }
    }

    /// The matches of a search that is not empty, left to right, none overlapping another.
    pub(crate) fn matches(&self, search: &str) -> Vec<Range<usize>> {
        let search = with_lf(search);
        let starts = memmem::find_iter(self.text.as_bytes(), search.as_bytes());
        starts
            .map(|start| self.original(start, search.len()))
            .collect()
    }

    /// As [`Self::matches`], but a lone match is joined by one that overlaps it: `aa` does not
    /// name one place in `aaa`.
    pub(crate) fn candidates(&self, search: &str) -> Vec<Range<usize>> {
        let mut matches = self.matches(search);
        if let [only] = matches.as_slice() {
            let search = with_lf(search);
            let dropped = self
                .shortened
                .iter()
                .enumerate()
                .filter(|&(n, at)| at + n < only.start);
            let from = self
                .text
                .ceil_char_boundary(only.start - dropped.count() + 1);
            let second = memmem::find(self.text[from..].as_bytes(), search.as_bytes());
            matches.extend(second.map(|at| self.original(from + at, search.len())));
        }
        matches
    }

    fn original(&self, start: usize, length: usize) -> Range<usize> {
        let original = |at| at + self.shortened.partition_point(|&line_end| line_end < at);
        original(start)..original(start + length)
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
