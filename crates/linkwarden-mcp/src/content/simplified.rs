//! A simplified copy of a text, in which a match can be traced back to the original.

use std::ops::Range;

use memchr::memmem;
use unicode_normalization::char::is_combining_mark;

/// A text with each character dropped or replaced.
pub(super) struct Simplified<'a> {
    original: &'a str,
    copy: String,
    /// For each byte of `copy`, where its character starts in `original`.
    origins: Vec<u32>,
}

impl<'a> Simplified<'a> {
    /// Passes over the `skipped` bytes, which are in order. `simplify` gets each other character and
    /// the copy so far, and appends what stands for the character.
    pub(super) fn new(
        original: &'a str,
        skipped: &[Range<usize>],
        mut simplify: impl FnMut(char, &mut String),
    ) -> Self {
        let mut copy = String::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len());
        let mut skipped = skipped.iter().peekable();
        for (at, character) in original.char_indices() {
            while skipped.next_if(|bytes| bytes.end <= at).is_some() {}
            if skipped.peek().is_none_or(|bytes| at < bytes.start) {
                simplify(character, &mut copy);
                origins.resize(copy.len(), u32::try_from(at).unwrap_or(u32::MAX));
            }
        }
        Self {
            original,
            copy,
            origins,
        }
    }

    /// The simplified copy.
    pub(super) fn as_str(&self) -> &str {
        &self.copy
    }

    /// The byte ranges of the original whose copy is `needle`, in order and without overlap.
    pub(super) fn find<'s>(&'s self, needle: &'s str) -> impl Iterator<Item = Range<usize>> + 's {
        memmem::find_iter(self.copy.as_bytes(), needle)
            .take_while(|_| !needle.is_empty())
            .filter_map(|at| self.trace(at..at + needle.len()))
    }

    fn trace(&self, copy: Range<usize>) -> Option<Range<usize>> {
        let start = *self.origins.get(copy.start)? as usize;
        let last = *self.origins.get(copy.end - 1)? as usize;
        // An accent that the copy dropped still belongs to the last letter.
        let mut after = self.original.get(last..)?.char_indices().skip(1);
        let end = after.find(|&(_, c)| !is_combining_mark(c));
        Some(start..end.map_or(self.original.len(), |(at, _)| last + at))
    }
}
