//! What to say beside an answer, where the query was probably meant otherwise.
//!
//! The syntax of other search boxes is plain text here. It cannot be refused, since titles hold it
//! too: `-draft` may mean "not draft", but `-O2` is a compiler's flag.

use mcp_kit::shorten;

use super::query::Query;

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

/// What to try after a query with words has matched nothing.
pub fn after_miss(query: &Query, in_content: bool) -> Option<String> {
    query.wanted_terms().next()?;
    let cause = bare_words(query).find_map(foreign_syntax);
    let cause = cause.unwrap_or("No link matches every word.");
    let next = if in_content {
        "Try fewer or other words. Saved PDFs and links without an extracted article were matched \
         by their fields only; get_link_content with `find` searches one PDF."
    } else {
        "Try fewer words, or `in_content: true` to search article text too."
    };
    Some(format!("{cause} {next}"))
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
