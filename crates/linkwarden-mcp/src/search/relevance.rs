//! How well a link that matches a query does so.
//!
//! A score depends on the link and the query alone, so that it holds still between two pages.

use memchr::memmem::Finder;

use super::query::{Query, Term};
use super::view::{Hits, View};
use crate::library::entry::Entry;
use crate::library::fold::fold;
use crate::library::language::is_stop_word;
use crate::store::StoreError;

/// Above anything that the other weights can add up to.
const EXACT: u32 = 1_000_000;
/// The title has all the words, side by side as they were typed.
const WORDS_IN_ORDER: u32 = 600;
const ARTICLE: f32 = 300.0;

/// The worth of a term as a whole word of a field, as the start of a word, and as any part.
type Weights = [u32; 3];
const NAME: Weights = [800, 600, 250];
const TAG: Weights = [600, 400, 150];
const DESCRIPTION: Weights = [300, 200, 50];
const URL: Weights = [250, 150, 50];

/// Scores links against one query.
pub struct Relevance<'a> {
    terms: Vec<(&'a Term, Finder<'a>, Hits)>,
    all_words: String,
}

impl<'a> Relevance<'a> {
    /// Prepares `query`.
    pub fn new(query: &'a Query, view: &View) -> Result<Self, StoreError> {
        let prepare =
            |term: &'a Term| Ok((term, Finder::new(&term.text), view.hits(term, view.texts)?));
        // In a question, `how` and `a` must not lift every title that has these letters.
        let is_telling = |term: &&Term| term.quoted || !is_stop_word(&term.text);
        let is_all_filler = !query.wanted_terms().any(|term| is_telling(&term));
        Ok(Self {
            terms: query
                .wanted_terms()
                .filter(|term| is_all_filler || is_telling(term))
                .map(prepare)
                .collect::<Result<_, StoreError>>()?,
            all_words: fold(&query.text),
        })
    }

    /// Higher is better.
    pub fn score(&self, link: &Entry) -> u32 {
        if self.terms.is_empty() {
            return 0;
        }
        let terms = self.terms.iter();
        let mut score = terms
            .map(|(term, finder, hits)| Self::term_score(term, finder, hits, link))
            .sum();
        if self.all_words.contains(' ') && link.folded.name().contains(&self.all_words) {
            score += WORDS_IN_ORDER;
        }
        if link
            .folded
            .name()
            .lines()
            .any(|name| name == self.all_words)
            || self.is_address_of(link)
        {
            score += EXACT;
        }
        score
    }

    /// Whether the words are the link's URL, perhaps typed without its scheme.
    fn is_address_of(&self, link: &Entry) -> bool {
        let typed = self
            .all_words
            .trim_start_matches("www.")
            .trim_end_matches('/');
        link.folded.url().lines().any(|url| {
            let before = url.trim_end_matches('/').strip_suffix(typed);
            before.is_some_and(|before| before.trim_end_matches("www.").ends_with("://"))
        })
    }

    fn term_score(term: &Term, finder: &Finder, hits: &Hits, link: &Entry) -> u32 {
        if term.url.is_some() && term.url == link.url_key {
            // Of several duplicates, the one spelt as pasted leads.
            return 2 * EXACT + u32::from(link.folded.url().lines().any(|url| url == term.text));
        }
        let tags = link
            .tags
            .iter()
            .map(|tag| field_score(&tag.folded, finder, TAG));
        let article = hits.get(&link.id).unwrap_or(&0.0) * ARTICLE;
        field_score(link.folded.name(), finder, NAME)
            + tags.max().unwrap_or(0)
            + field_score(link.folded.description(), finder, DESCRIPTION)
            + field_score(link.folded.url(), finder, URL)
            + article as u32
    }
}

fn field_score(field: &str, finder: &Finder, [word, start, part]: Weights) -> u32 {
    let scores = finder.find_iter(field.as_bytes()).map(|at| {
        let before = field.get(..at).unwrap_or_default();
        let after = field.get(at + finder.needle().len()..).unwrap_or_default();
        match (
            before.ends_with(char::is_alphanumeric),
            after.starts_with(char::is_alphanumeric),
        ) {
            (false, false) => word,
            (false, true) => start,
            (true, _) => part,
        }
    });
    scores.max().unwrap_or(0)
}
