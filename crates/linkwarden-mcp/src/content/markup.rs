//! The parts of a converted text that are not the words of the page.

use std::ops::Range;

use itertools::Itertools;

/// The characters of Markdown and of raised and lowered text.
pub(super) fn is_mark(character: char) -> bool {
    matches!(
        character,
        '*' | '_'
            | '`'
            | '~'
            | '\\'
            | '['
            | ']'
            | '<'
            | '>'
            | '#'
            | '|'
            | '-'
            | '^'
            | '{'
            | '}'
            | '$'
    )
}

/// The addresses of links and images, which nobody sees.
pub(super) fn addresses(text: &str) -> Vec<Range<usize>> {
    let starts = text.match_indices("](").map(|(at, _)| at + 1);
    let addresses = starts.filter_map(|start| {
        // Ours have their own parentheses and spaces percent-encoded.
        let rest = text.get(start + 1..)?;
        let address = rest.get(..rest.find([')', '(', ' ', '\n'])? + 1)?;
        let is_one =
            address.ends_with(')') && (address.contains("://") || address.starts_with("mailto:"));
        is_one.then_some(start..start + 1 + address.len())
    });
    addresses.collect()
}

/// What a person who quotes the page may leave out, in order: addresses, images, the numbers of
/// items, the languages of code and the labels of pages.
pub(super) fn additions(text: &str) -> Vec<Range<usize>> {
    let mut additions = addresses(text);
    additions.extend(bracketed(text, "!["));
    additions.extend(bracketed(text, "[Page "));
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let words = line.trim_start_matches([' ', '\t', '>', '-']);
        let after_digits = words.trim_start_matches(|c: char| c.is_ascii_digit());
        if words.starts_with("```") && !words.trim_start_matches('`').contains('`') {
            additions.push(start..start + line.trim_end().len());
        } else if after_digits.len() < words.len() && after_digits.starts_with(". ") {
            additions.push(start..start + line.len() - after_digits.len() + 1);
        }
        start += line.len();
    }
    additions.sort_by_key(|bytes| bytes.start);
    additions
}

/// The marks of footnotes, which a person sees but seldom quotes.
pub(super) fn footnote_marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    bracketed(text, "[^")
}

/// The formulas, or at least what stands between two dollar signs on a line.
pub(super) fn formulas(text: &str) -> impl Iterator<Item = Range<usize>> {
    let signs = text.match_indices('$').map(|(at, _)| at);
    let signs = signs.filter(|&at| text.get(at + 1..).is_none_or(|rest| !rest.starts_with('$')));
    (signs.tuples().map(|(start, end)| start..end + 1)).filter(|bytes| {
        text.get(bytes.clone())
            .is_some_and(|tex| !tex.contains('\n'))
    })
}

/// Each stretch from `opening` to the next closing bracket.
fn bracketed(text: &str, opening: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(opening).filter_map(|(start, opening)| {
        let inner = start + opening.len();
        let end = inner + text.get(inner..)?.find([']', '[', '\n'])?;
        text.get(end..)?.starts_with(']').then_some(start..end + 1)
    })
}
