//! What to say beside an answer, where the query was probably meant otherwise.
//!
//! The syntax of other search boxes is plain text here. It cannot be refused, since titles hold it
//! too: `-draft` may mean "not draft", but `-O2` is a compiler's flag.

use itertools::Itertools;
use mcp_kit::shorten;

use super::query::{Query, Test};

const WORD_CHARS: usize = 40;

/// A warning that holds whatever was found: `rust -async` finds `/rust-async`, the very opposite.
pub fn warning(query: &Query) -> Option<String> {
    let word = bare_words(query)
        .filter_map(|word| word.strip_prefix('-'))
        .find(|word| word.starts_with(char::is_alphabetic))?;
    let word = shorten(word, WORD_CHARS);
    Some(format!(
        "`-{word}` was searched for as text. To leave out the links that have it, write `!{word}`."
    ))
}

/// What to try after a query has matched nothing.
pub fn after_miss(query: &Query, in_content: bool, has_closest: bool) -> Option<String> {
    if let Some(hint) = query.tests(true).find_map(list_of_values) {
        return Some(hint);
    }
    query.wanted_terms().next()?;
    let cause = bare_words(query).find_map(foreign_syntax);
    let cause = cause.unwrap_or("No link matches every word.");
    let next = match (has_closest, in_content) {
        (true, _) => "`closest` has those that come nearest.",
        (false, true) => "Try other words.",
        (false, false) => "Try other words, or `in_content: true` to search articles and PDFs too.",
    };
    Some(format!("{cause} {next}"))
}

/// `tag:Rust,Go` is one name here, since a name may hold a comma.
fn list_of_values(test: &Test) -> Option<String> {
    let (filter, values) = match test {
        Test::Tag(values) => ("tag", values),
        Test::Collection(values) => ("collection", values),
        Test::Domain(values) => ("domain", values),
        _ => return None,
    };
    let (first, second) = values
        .split([',', '|'])
        .map(|value| shorten(value.trim(), WORD_CHARS))
        .next_tuple()?;
    let second = if second.is_empty() { "OTHER" } else { &second };
    Some(format!(
        "`{filter}:` takes one name. For either of two, write `{filter}:{first} OR {filter}:{second}`."
    ))
}

fn foreign_syntax(word: &str) -> Option<&'static str> {
    let is_like_a_filter = word.split_once(':').is_some_and(|(name, value)| {
        name.chars().all(char::is_alphabetic) && value.starts_with(|c| c != '/' && c != ':')
    });
    if is_like_a_filter {
        Some("A word with a colon is none of this tool's filters, so it was searched for as text.")
    } else if word.starts_with('\'') || word.ends_with('\'') {
        Some("Only double quotes enclose a phrase or a value.")
    } else if word.contains('*') {
        Some("`*` is not a wildcard: a word already matches as a part of a longer one.")
    } else {
        None
    }
}

fn bare_words(query: &Query) -> impl Iterator<Item = &str> {
    let bare = query.wanted_terms().filter(|term| !term.quoted);
    bare.map(|term| term.text.as_str())
}
