//! The lines of a text that hold a phrase, in the manner of `grep -inb -C2`.

use std::ops::Range;

use memchr::memchr_iter;
use ropey::str_utils::char_to_byte_idx;

use super::{search::Haystack, text::Window};

const CONTEXT_LINES: usize = 2;

#[derive(Debug, Default)]
pub(crate) struct Found {
    /// Matches in the whole text.
    pub(crate) total: usize,
    /// `line:offset:text` for a matching line, and `line-offset-text` for context.
    pub(crate) listing: String,
    /// The offset of the first match that did not fit.
    pub(crate) next_offset: Option<usize>,
}

/// Lists the matches from code point `offset` on, in about `max_chars`, but at least one.
pub(crate) fn find(text: &str, phrase: &str, offset: usize, max_chars: usize) -> Found {
    let matches = Haystack::ignoring_case(text).matches(phrase);
    let from = char_to_byte_idx(text, offset);
    let mut listing = Listing::new(text, &matches);
    let mut found = Found {
        total: matches.len(),
        ..Found::default()
    };
    let mut chars = 0;
    for place in matches.iter().skip_while(|place| place.start < from) {
        let rows = listing.rows_for(place);
        chars += rows.chars().count();
        if chars > max_chars && !rows.is_empty() && !found.listing.is_empty() {
            found.next_offset = Some(text[..place.start].chars().count());
            break;
        }
        found.listing.push_str(&rows);
    }
    found
}

struct Listing<'a> {
    text: &'a str,
    matches: &'a [Range<usize>],
    lines: Vec<Range<usize>>,
    /// The last line listed, and the byte at which its row ended.
    shown: Option<(usize, usize)>,
    /// A byte offset and the same place in code points.
    counted: (usize, usize),
}

impl<'a> Listing<'a> {
    fn new(text: &'a str, matches: &'a [Range<usize>]) -> Self {
        let unended = (!text.ends_with('\n')).then_some(text.len());
        let mut start = 0;
        let ends = memchr_iter(b'\n', text.as_bytes()).chain(unended);
        let lines = ends
            .map(|end| std::mem::replace(&mut start, end + 1)..end)
            .collect();
        Self {
            text,
            matches,
            lines,
            shown: None,
            counted: (0, 0),
        }
    }

    /// The rows that a match adds to those already listed.
    fn rows_for(&mut self, place: &Range<usize>) -> String {
        let first = self.lines.partition_point(|line| line.end < place.start);
        let last = self.lines.partition_point(|line| line.end + 1 < place.end);
        let mut rows = String::new();
        for index in first.saturating_sub(CONTEXT_LINES)..=last + CONTEXT_LINES {
            let Some(line) = self.lines.get(index).cloned() else {
                break;
            };
            let focus = if index == first {
                place.start
            } else {
                line.start
            };
            // A later match lists its own line, which if long it shows at another place.
            if index > last && self.holds_match(&line) {
                break;
            }
            if index == last + 1 && self.has_unshown_match(last) {
                break;
            }
            match self.shown {
                Some((shown, end))
                    if index < shown || (index == shown && focus < end.max(line.start + 1)) =>
                {
                    continue;
                }
                Some((shown, _)) if index > shown + 1 => rows.push_str("--\n"),
                _ => {}
            }
            let mark = if self.holds_match(&line) { ':' } else { '-' };
            let window = Window::new(self.text, line.clone(), focus);
            let offset = self.offset_of(window.range.start);
            rows.push_str(&format!(
                "{}{mark}{offset}{mark}{}\n",
                index + 1,
                window.shown
            ));
            let end = window.range.end + usize::from(window.range.end == line.end);
            self.shown = Some((index, end));
        }
        rows
    }

    fn holds_match(&self, line: &Range<usize>) -> bool {
        let next = self
            .matches
            .partition_point(|place| place.end <= line.start);
        self.matches
            .get(next)
            .is_some_and(|place| place.start <= line.end)
    }

    fn has_unshown_match(&self, index: usize) -> bool {
        let (Some((shown, end)), Some(line)) = (self.shown, self.lines.get(index)) else {
            return false;
        };
        let next = self.matches.partition_point(|place| place.start < end);
        shown == index
            && self
                .matches
                .get(next)
                .is_some_and(|place| place.start <= line.end)
    }

    fn offset_of(&mut self, at: usize) -> usize {
        let (bytes, chars) = self.counted;
        let between = self.text[bytes.min(at)..bytes.max(at)].chars().count();
        self.counted = (
            at,
            if at < bytes {
                chars - between
            } else {
                chars + between
            },
        );
        self.counted.1
    }
}
