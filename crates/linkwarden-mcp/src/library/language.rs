//! English: word forms and stop words for search, and the grammar of messages. In a search, other
//! languages get by on whole words and typos.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};

/// Articles, pronouns, auxiliary verbs, prepositions and conjunctions, and what is left of their
/// contractions once the apostrophe has parted them.
const STOP_WORDS: &str = "a about above after again against all am an and any are aren as at be \
    because been before being below between both but by can cannot could couldn d did didn do does \
    doesn doing don down during each few for from further had hadn has hasn have haven having he \
    her here hers herself him himself his how i if in into is isn it its itself ll m me more most \
    my myself no nor not of off on once only or other ought our ours ourselves out over own re s \
    same she should shouldn so some such t than that the their theirs them themselves then there \
    these they this those through to too under until up ve very was wasn we were weren what when \
    where which while who whom why will with would wouldn you your yours yourself yourselves";

/// Whether a folded word says nothing about a text's subject.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

/// What the forms of a folded word have in common.
pub fn stem(word: &str) -> Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(word)
}

/// `number` and the noun, in the singular or plural.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The sentences one after the other, unless there are none.
pub fn sentences(all: impl IntoIterator<Item = String>) -> Option<String> {
    all.into_iter()
        .reduce(|first, next| format!("{first} {next}"))
}
