//! The nearest spellings in the library, for the parts of a query that meet nothing.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::fold::fold;
use super::matching::{ArticleHits, check, collections_named};
use super::query::{Query, Test};
use super::snapshot::Snapshot;
use super::tree::segments;

const SUGGESTIONS_EACH: usize = 3;
/// Each costs a pass over all words of the library.
const CONDITIONS_CORRECTED: usize = 3;

/// Words and filters that could replace those that match no link even on their own.
pub fn nearest(query: &Query, library: &Snapshot, hits: &ArticleHits) -> Vec<String> {
    corrections(query.wanted(), library, hits)
}

/// The same for negated names. A misspelt one leaves nothing out, which no answer shows.
pub fn nearest_negated(query: &Query, library: &Snapshot) -> Vec<String> {
    let negated = query.conditions.iter().filter(|c| !c.wanted);
    let names = negated
        .map(|condition| &condition.test)
        .filter(|test| matches!(test, Test::Tag(_) | Test::Collection(_) | Test::Domain(_)));
    let near = corrections(names, library, &ArticleHits::default());
    near.iter().map(|filter| format!("!{filter}")).collect()
}

fn corrections<'a>(
    tests: impl Iterator<Item = &'a Test>,
    library: &Snapshot,
    hits: &ArticleHits,
) -> Vec<String> {
    let unmet = tests.filter(|test| match test {
        // The tree is whole even where the links are only those of a shortcut.
        Test::Collection(name) => collections_named(&library.tree, name).is_empty(),
        _ => {
            let check = check(test, library, hits);
            library.links.iter().all(|link| check(link) == Some(false))
        }
    });
    unmet
        .take(CONDITIONS_CORRECTED)
        .flat_map(|test| replacements(test, library))
        .collect()
}

fn replacements(test: &Test, library: &Snapshot) -> Vec<String> {
    let links = library.links.iter();
    match test {
        Test::Text(term) => {
            let fields = links.flat_map(|link| link.searched_fields());
            let words = fields.flat_map(|field| field.split(|c: char| !c.is_alphanumeric()));
            closest("", &term.text, words.map(|word| (word, word)))
        }
        Test::Tag(name) => {
            let tags = links.flat_map(|link| &link.tags);
            closest("tag:", name, tags.map(|tag| (&*tag.folded, &*tag.name)))
        }
        Test::Domain(domain) => {
            let domains = links.filter_map(|link| link.domain.as_deref());
            closest("domain:", domain, domains.map(|domain| (domain, domain)))
        }
        Test::Collection(path) => {
            let tree = &library.tree;
            let filled = tree
                .all()
                .iter()
                .filter(|c| tree.subtree_counts(c.id).links > 0);
            let known: Vec<_> = filled.map(|c| (fold(&c.name), tree.path(c.id))).collect();
            let name = segments(path).last().unwrap_or_default();
            closest(
                "collection:",
                name,
                known.iter().map(|(name, path)| (&**name, &**path)),
            )
        }
        _ => Vec::new(),
    }
}

/// The nearest of `known`, each given folded and as shown. Among equals, the most frequent.
fn closest<'a>(
    filter: &str,
    typed: &str,
    known: impl Iterator<Item = (&'a str, &'a str)>,
) -> Vec<String> {
    let length = typed.chars().count();
    let allowed = length.div_ceil(4).min(2);
    let letters = letter_set(typed);
    // A filter wants a whole name, so one that begins as typed is a likely meaning too.
    let completes = |folded: &str| !filter.is_empty() && folded.starts_with(typed);

    let mut uses: HashMap<_, usize> = HashMap::new();
    for (folded, shown) in known {
        // Far cheaper than the distance, and one edit changes at most two letters of the set.
        let may_be_near = folded.chars().count().abs_diff(length) <= allowed
            && (letter_set(folded) ^ letters).count_ones() as usize <= 2 * allowed;
        if may_be_near || completes(folded) {
            *uses.entry((folded, shown)).or_default() += 1;
        }
    }
    let mut near: Vec<_> = uses
        .into_iter()
        .map(|((folded, shown), uses)| {
            (
                strsim::osa_distance(typed, folded),
                Reverse(uses),
                folded,
                shown,
            )
        })
        .filter(|&(distance, _, folded, _)| {
            distance <= allowed.min(length / 2) || completes(folded)
        })
        .collect();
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

fn letter_set(text: &str) -> u64 {
    text.chars()
        .fold(0, |set, letter| set | 1 << (u32::from(letter) % 64))
}
