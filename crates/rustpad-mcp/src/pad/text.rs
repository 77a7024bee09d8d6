//! Line ends, words and numbered excerpts.

use std::{borrow::Cow, ops::Range};

use memchr::{memchr, memchr_iter};
use unicode_normalization::char::is_combining_mark;

/// The most code points that Rustpad lets a pad hold.
pub(crate) const MAX_CHARS: usize = 256 * 1024;

const EXCERPT_LINES: usize = 6;
const EXCERPT_PLACES: usize = 10;
/// The bytes of one line that an excerpt shows.
const LINE_WIDTH: usize = 240;

/// Turns CRLF and lone CR into LF. Browsers miscount a pad that holds CRLF, and then lose edits.
pub(crate) fn with_lf(text: &str) -> Cow<'_, str> {
    if has_cr(text) {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// Several times faster than `contains`, and every write asks it of the whole text.
pub(crate) fn has_cr(text: &str) -> bool {
    memchr(b'\r', text.as_bytes()).is_some()
}

pub(crate) fn has_crlf(text: &str) -> bool {
    has_cr(text) && text.contains("\r\n")
}

/// The number of the line that holds the byte at `at`, from 1.
pub(crate) fn line_number(text: &str, at: usize) -> usize {
    memchr_iter(b'\n', text.as_bytes().get(..at).unwrap_or_default()).count() + 1
}

/// The lines of a text, not counting an empty one after the last line end.
pub(crate) fn line_count(text: &str) -> usize {
    line_number(text, text.len()) - usize::from(text.is_empty() || text.ends_with('\n'))
}

/// The bytes of the line with this number, without its line end.
pub(crate) fn line_range(text: &str, number: usize) -> Option<Range<usize>> {
    (1..=line_count(text))
        .contains(&number)
        .then(|| Lines::of(text).range(number - 1))
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Where the line that holds `at` ends, before its line end.
pub(super) fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |end| at + end)
}

/// A text's lines, for many look-ups. An empty one follows the last line end.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let later = memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        let starts = [0].into_iter().chain(later).collect();
        Self { text, starts }
    }

    /// The index, from 0, of the line that holds the byte at `at`.
    pub(super) fn index(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at) - 1
    }

    /// A line without its line end. Past the last one, the end of the text.
    pub(super) fn range(&self, index: usize) -> Range<usize> {
        let length = self.text.len();
        let start = self.starts.get(index).map_or(length, |&start| start);
        start..self.starts.get(index + 1).map_or(length, |next| next - 1)
    }

    pub(super) fn text(&self, index: usize) -> &'a str {
        &self.text[self.range(index)]
    }
}

/// Whether `c` joins its neighbours into a word. Scripts from U+2E80 on put no spaces between
/// words, so there each character stands alone.
pub(super) fn is_word_char(c: char) -> bool {
    c == '_' || (c < '\u{2E80}' && (c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))))
}

/// One character for one.
pub(super) fn fold_case(c: char) -> char {
    match c {
        'ς' => 'σ',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// A part of one line: all of it, or of a long line the stretch around `focus`.
pub(super) struct Window {
    pub(super) range: Range<usize>,
    pub(super) shown: String,
}

impl Window {
    pub(super) fn new(text: &str, line: Range<usize>, focus: usize) -> Self {
        let latest = line.end.saturating_sub(LINE_WIDTH);
        let start = focus
            .saturating_sub(LINE_WIDTH / 3)
            .min(latest)
            .max(line.start);
        let start = text.floor_char_boundary(start);
        let end = text.ceil_char_boundary(line.end.min(start + LINE_WIDTH));
        let mark = |cut| if cut { "…" } else { "" };
        let shown = [
            mark(start > line.start),
            &text[start..end],
            mark(end < line.end),
        ]
        .concat();
        Self {
            range: start..end,
            shown,
        }
    }
}

/// The numbered lines that the first few of `places` touch. `places` must be in order.
pub(crate) fn excerpt(text: &str, places: &[Range<usize>]) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut shown_to = None;
    for place in places.iter().take(EXCERPT_PLACES) {
        let mut start = line_start(text, place.start);
        let first = line_number(text, start);
        for number in first..=first + EXCERPT_LINES {
            if number == first + EXCERPT_LINES {
                lines.push("…".to_owned());
                break;
            }
            let end = line_end(text, start);
            let focus = place.start.max(start);
            if shown_to.is_none_or(|shown| focus > shown) {
                let window = Window::new(text, start..end, focus);
                lines.push(format!("{number}: {}", window.shown));
                shown_to = Some(window.range.end);
            }
            start = end + 1;
            if start >= place.end {
                break;
            }
        }
    }
    if places.len() > EXCERPT_PLACES {
        lines.push(format!(
            "… and {} more places",
            places.len() - EXCERPT_PLACES
        ));
    }
    lines.join("\n")
}
