//! Where words occur in a converted text, whatever its case, accents, markup and line ends.

use std::ops::Range;

use super::{
    markup::{self, is_mark},
    simplified::Simplified,
    text::is_cjk,
};
use crate::library::fold::fold_char;

/// One match.
pub(super) struct Hit {
    pub(super) bytes: Range<usize>,
    /// Which of the terms it is.
    pub(super) term: usize,
}

/// Which characters of markup a match must have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Marks {
    /// Those in the terms, so that `C#` does not match every `C`.
    AsAsked,
    /// None, and no spaces either: for a quotation that differs from the text only in those.
    Ignored,
}

/// Every match of every term, in the order of the text.
pub(super) fn hits(text: &str, terms: &[impl AsRef<str>], marks: Marks) -> Vec<Hit> {
    let mut asked = String::new();
    for character in terms.iter().flat_map(|term| term.as_ref().chars()) {
        fold_char(character, &mut asked);
    }
    asked.retain(|character| marks == Marks::AsAsked && is_mark(character));
    let simplified =
        |text, skipped: &[_]| Simplified::new(text, skipped, simplifier(&asked, marks));
    let needles: Vec<Simplified<'_>> = (terms.iter().map(AsRef::as_ref))
        .map(|term| simplified(term, &markup::addresses(term)))
        .collect();

    // A quotation may have or lack each of these, and someone may look for an address.
    let may_be_address = terms.iter().any(|term| term.as_ref().contains(['/', '.']));
    let mut readings = Vec::from_iter(may_be_address.then(Vec::new));
    let additions = markup::additions(text);
    let mut bare = additions.clone();
    bare.extend(markup::footnote_marks(text));
    bare.sort_by_key(|bytes| bytes.start);
    readings.extend([markup::addresses(text), additions, bare]);
    readings.dedup();

    let mut hits = Vec::new();
    for skipped in readings {
        let text = simplified(text, &skipped);
        for (term, needle) in needles.iter().enumerate() {
            hits.extend(
                text.find(needle.as_str().trim())
                    .map(|bytes| Hit { bytes, term }),
            );
        }
    }
    hits.sort_by_key(|hit| (hit.bytes.start, hit.term));
    hits.dedup_by_key(|hit| (hit.bytes.start, hit.term));
    hits
}

/// Folds a text, and drops its marks except those `asked` for. A space stays only between two
/// letters of a script that parts its words by spaces: elsewhere it may be just a line's end.
fn simplifier(asked: &str, marks: Marks) -> impl FnMut(char, &mut String) {
    let is_spaced = |letter: char| {
        // Thai, Lao, Tibetan, Myanmar and Khmer
        let is_unspaced = matches!(letter, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}');
        letter.is_alphanumeric() && !is_unspaced && !is_cjk(letter)
    };
    let (mut folded, mut has_gap, mut follows_hyphen) = (String::new(), false, false);
    move |character, copy| {
        if character.is_whitespace() {
            // A word may be broken at the end of a line.
            has_gap |= !(follows_hyphen && character == '\n');
            follows_hyphen = false;
            return;
        }
        follows_hyphen = character == '-';
        if character.is_ascii_alphanumeric() && !has_gap {
            return copy.push(character.to_ascii_lowercase());
        }
        // Nothing shows whether a hyphen at the end of a line was part of the word.
        if follows_hyphen && !has_gap && copy.ends_with(char::is_alphabetic) {
            return;
        }
        folded.clear();
        fold_char(character, &mut folded);
        for letter in folded.chars().filter(|&c| !is_mark(c) || asked.contains(c)) {
            if has_gap && marks == Marks::AsAsked && is_spaced(letter) && copy.ends_with(is_spaced)
            {
                copy.push(' ');
            }
            has_gap = false;
            // Folding again joins a voicing mark or a part of a syllable to the letter before it.
            fold_char(letter, copy);
        }
    }
}
