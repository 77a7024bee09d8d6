//! A simplified copy of a text, in which a match can be traced back to the original.

use std::ops::Range;

use memchr::memmem;
use unicode_normalization::char::is_combining_mark;

/// A text with each character dropped or replaced.
pub(super) struct Skeleton<'a> {
    original: &'a str,
    simplified: String,
    /// For each byte of `simplified`, where its character starts in `original`.
    origins: Vec<usize>,
}

impl<'a> Skeleton<'a> {
    /// `simplify` gets each character, the text after it and the copy so far, and appends what
    /// stands for the character.
    pub(super) fn new(original: &'a str, simplify: impl Fn(char, &str, &mut String)) -> Self {
        let mut simplified = String::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len());
        let mut rest = original.char_indices();
        while let Some((at, character)) = rest.next() {
            simplify(character, rest.as_str(), &mut simplified);
            origins.resize(simplified.len(), at);
        }
        Self {
            original,
            simplified,
            origins,
        }
    }

    /// The simplified copy.
    pub(super) fn as_str(&self) -> &str {
        &self.simplified
    }

    /// The byte ranges of the original whose copy is `needle`, in order and without overlap.
    pub(super) fn find<'s>(&'s self, needle: &'s str) -> impl Iterator<Item = Range<usize>> + 's {
        memmem::find_iter(self.simplified.as_bytes(), needle)
            .take_while(|_| !needle.is_empty())
            .filter_map(|at| self.trace(at..at + needle.len()))
    }

    fn trace(&self, copy: Range<usize>) -> Option<Range<usize>> {
        let start = *self.origins.get(copy.start)?;
        let last = *self.origins.get(copy.end - 1)?;
        // An accent that the copy dropped still belongs to the last letter.
        let mut after = self.original.get(last..)?.char_indices().skip(1);
        let end = after.find(|&(_, c)| !is_combining_mark(c));
        Some(start..end.map_or(self.original.len(), |(at, _)| last + at))
    }
}
