//! The nearest spellings in the library, for the parts of a query that meet nothing.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::matching::{check, collections_named};
use super::query::{Query, Term, Test};
use super::view::View;
use crate::library::fold::fold;
use crate::library::language::is_stop_word;
use crate::library::snapshot::Snapshot;
use crate::library::tree::segments;
use crate::store::{Field, Pattern, StoreError};

const LONGEST_WORD: usize = 64;
const SUGGESTIONS_EACH: usize = 3;
/// Each costs a pass over the words of the library.
const CONDITIONS_CORRECTED: usize = 3;

/// Words and filters that could replace those that match no link even on their own.
pub fn nearest(query: &Query, view: &View) -> Result<Vec<String>, StoreError> {
    let (mut near, mut tried) = (Vec::new(), 0);
    for test in query.tests(true) {
        let replacements = match test {
            _ if near.len().max(tried) == CONDITIONS_CORRECTED => break,
            Test::Text(term) => {
                // Punctuation is not a misspelling.
                let is_word =
                    term.text.chars().all(char::is_alphanumeric) && !is_stop_word(&term.text);
                if !is_word || is_known(term, view)? {
                    continue;
                }
                tried += 1;
                nearest_words(&term.text, view, &Field::OWN)?
            }
            _ => replacements(test, &view.library),
        };
        if !replacements.is_empty() && is_unmet(test, &view.library) {
            near.push(replacements);
        }
    }
    Ok(near.concat())
}

/// The same for negated names. A misspelt one leaves nothing out, which no answer shows.
pub fn nearest_negated(query: &Query, library: &Snapshot) -> Vec<String> {
    let names = query
        .tests(false)
        .filter(|test| matches!(test, Test::Tag(_) | Test::Collection(_) | Test::Domain(_)));
    let unmet = names
        .filter(|test| is_unmet(test, library))
        .take(CONDITIONS_CORRECTED);
    let near = unmet.flat_map(|test| replacements(test, library));
    near.map(|filter| format!("!{filter}")).collect()
}

fn is_unmet(test: &Test, library: &Snapshot) -> bool {
    match test {
        Test::Collection(name) => collections_named(&library.tree, name).is_empty(),
        _ => {
            let check = check(test, library);
            library.links.iter().all(|link| check(link) == Some(false))
        }
    }
}

/// The words in `fields` that are nearest to `typed`. Among equals, those of the most links.
pub(super) fn nearest_words(
    typed: &str,
    view: &View,
    fields: &[Field],
) -> Result<Vec<String>, StoreError> {
    let index = view.index()?;
    let mut ranked = Vec::new();
    for edits in 1..=allowed_edits(typed) {
        let mut near = BTreeSet::new();
        for &field in fields {
            near.extend(view.near_words(typed, edits, field)?);
        }
        for word in near {
            let (pattern, mut uses) = (Pattern::Any(vec![word.clone()]), 0);
            for &field in fields {
                let found = index.occurrences(field, &pattern)?;
                uses += found
                    .iter()
                    .filter(|found| view.library.get(found.link).is_some())
                    .count();
            }
            ranked.extend((uses > 0).then_some((Reverse(uses), word)));
        }
        if !ranked.is_empty() {
            break;
        }
    }
    ranked.sort_unstable();
    Ok(ranked
        .into_iter()
        .take(SUGGESTIONS_EACH)
        .map(|(.., word)| word)
        .collect())
}

fn allowed_edits(typed: &str) -> usize {
    match typed.chars().count() {
        2..5 => 1,
        5..=LONGEST_WORD => 2,
        _ => 0,
    }
}

/// Whether some link has `term` as a word, or in the texts that are searched.
fn is_known(term: &Term, view: &View) -> Result<bool, StoreError> {
    // The whole word is far quicker to look up, and is usually there.
    for &field in view.texts.iter().chain(&Field::OWN) {
        if view.index()?.has(field, &term.text)? {
            return Ok(true);
        }
    }
    Ok(!view.hits(term, view.texts)?.is_empty())
}

fn replacements(test: &Test, library: &Snapshot) -> Vec<String> {
    let links = library.links.iter();
    match test {
        Test::Tag(name) => {
            let tags = links.flat_map(|link| &link.tags);
            nearest_names("tag:", name, tags.map(|tag| (&*tag.folded, &*tag.name)))
        }
        Test::Domain(domain) => {
            let domains = links.filter_map(|link| link.domain.as_deref());
            nearest_names("domain:", domain, domains.map(|domain| (domain, domain)))
        }
        Test::Collection(path) => {
            let tree = &library.tree;
            let filled = tree
                .all()
                .iter()
                .filter(|c| tree.subtree_counts(c.id).links > 0);
            let known: Vec<_> = filled.map(|c| (fold(&c.name), tree.path(c.id))).collect();
            let name = segments(path).last().unwrap_or_default();
            nearest_names(
                "collection:",
                name,
                known.iter().map(|(name, path)| (&**name, &**path)),
            )
        }
        _ => Vec::new(),
    }
}

/// The nearest of `known`, each given folded and as shown. Among equals, the most frequent.
fn nearest_names<'a>(
    filter: &str,
    typed: &str,
    known: impl Iterator<Item = (&'a str, &'a str)>,
) -> Vec<String> {
    let allowed = allowed_edits(typed);
    let mut uses: HashMap<_, usize> = HashMap::new();
    known.for_each(|name| *uses.entry(name).or_default() += 1);
    let near = uses.into_iter().filter_map(|((folded, shown), uses)| {
        // A filter wants a whole name, so one that begins as typed is a likely meaning too.
        let distance = Some(strsim::osa_distance(typed, folded)).filter(|&edits| edits <= allowed);
        let completion = folded.strip_prefix(typed).map(|rest| rest.chars().count());
        Some((distance.or(completion)?, Reverse(uses), folded, shown))
    });
    let mut near: Vec<_> = near.collect();
    near.sort_unstable();
    let best = near.into_iter().take(SUGGESTIONS_EACH);
    best.map(|(.., shown)| {
        let quote = if shown.contains(char::is_whitespace) {
            "\""
        } else {
            ""
        };
        format!("{filter}{quote}{shown}{quote}")
    })
    .collect()
}
