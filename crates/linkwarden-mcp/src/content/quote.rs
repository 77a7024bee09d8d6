//! Finds a quoted passage in the text of Linkwarden's reader, for a highlight.

use std::ops::Range;

use super::{
    markup::{self, is_mark},
    simplified::Simplified,
};
use crate::library::fold::fold_char;

/// A passage as the reader addresses it.
#[derive(Debug, PartialEq, Eq)]
pub struct Quote {
    /// Where it starts, in UTF-16 units.
    pub start: usize,
    /// Where it ends, in UTF-16 units.
    pub end: usize,
    /// The passage as the article has it.
    pub text: String,
}

/// Why a quotation names no single passage.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuoteError {
    /// It occurs nowhere.
    #[error(
        "That text is not in the article. Quote one unbroken passage word for word; \
         get_link_content with `find` shows the wording."
    )]
    Absent,
    /// It occurs this many times.
    #[error(
        "That text is ambiguous: it occurs {0} times in the article. \
         Quote more of the words around it."
    )]
    Ambiguous(usize),
}

/// Finds `quotation` in `reader_text` (see [`super::html::reader_text`]).
///
/// A quotation is usually copied from our Markdown, so white space never matters. Markup, and then
/// case, accents and typography, are disregarded only when a stricter reading finds nothing.
pub fn locate(reader_text: &str, quotation: &str) -> Result<Quote, QuoteError> {
    let additions = markup::additions(quotation);
    // The reader has no text for a formula that is a picture.
    let mut with_formulas = additions.clone();
    with_formulas.extend(markup::formulas(quotation));
    with_formulas.sort_by_key(|bytes| bytes.start);
    let readings: [(&[Range<usize>], Simplify); 4] = [
        (&[], literally),
        (&additions, without_marks),
        (&additions, as_typed),
        (&with_formulas, as_typed),
    ];
    for (skipped, simplify) in readings {
        let needle = Simplified::new(quotation, skipped, simplify);
        let article = Simplified::new(reader_text, &[], simplify);
        let mut places = article.find(needle.as_str());
        if let Some(bytes) = places.next() {
            return match places.count() {
                0 => quote_at(reader_text, bytes).ok_or(QuoteError::Absent),
                others => Err(QuoteError::Ambiguous(others + 1)),
            };
        }
    }
    Err(QuoteError::Absent)
}

fn quote_at(reader_text: &str, bytes: Range<usize>) -> Option<Quote> {
    let start = reader_text.get(..bytes.start)?.encode_utf16().count();
    let text = reader_text.get(bytes)?;
    Some(Quote {
        start,
        end: start + text.encode_utf16().count(),
        text: text.to_owned(),
    })
}

type Simplify = fn(char, &mut String);

fn literally(character: char, out: &mut String) {
    let is_invisible = matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}');
    if !character.is_whitespace() && !is_invisible {
        out.push(character);
    }
}

/// Marks go on both sides, because a quotation may begin or end in the middle of a pair.
fn without_marks(character: char, out: &mut String) {
    if !is_mark(character) {
        literally(character, out);
    }
}

fn as_typed(character: char, out: &mut String) {
    let is_dash = matches!(character, '‐'..='―' | '−');
    if !is_mark(character) && !is_dash && !character.is_whitespace() {
        fold_char(character, out);
    }
}
