//! Whether a link meets a query.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use memchr::memmem::Finder;

use super::duplicates::UrlKey;
use super::entry::Entry;
use super::fold::fold;
use super::query::{Query, Term, Test};
use super::snapshot::Snapshot;
use super::tree::Tree;
use crate::api::{CollectionId, LinkId};

/// For each term, the links whose article has it, and how prominently, from 0 to 1.
#[derive(Debug, Default)]
pub struct ArticleHits(pub(super) HashMap<Term, HashMap<LinkId, f32>>);

impl ArticleHits {
    /// How prominently the article of `link` has `term`, if it does.
    pub fn weight(&self, term: &Term, link: LinkId) -> Option<f32> {
        self.0.get(term)?.get(&link).copied()
    }
}

/// Answers `None` where it needs archive state that the entry lacks.
type Check<'a> = Box<dyn Fn(&Entry) -> Option<bool> + 'a>;

/// A query, made ready for one library.
pub struct Matcher<'a>(Vec<(Check<'a>, bool)>);

impl<'a> Matcher<'a> {
    /// Prepares `query`. Its terms match a link's own fields, and the articles in `hits`.
    pub fn new(query: &'a Query, library: &'a Snapshot, hits: &'a ArticleHits) -> Self {
        // Words cost the most, so they are tried on only the links that pass the filters.
        let conditions = query.conditions.iter();
        let conditions = conditions.sorted_by_key(|c| matches!(c.test, Test::Text(_)));
        Self(
            conditions
                .map(|c| (check(&c.test, library, hits), c.wanted))
                .collect(),
        )
    }

    /// Whether `link` matches, or `None` if that depends on archive state that it lacks.
    pub fn decide(&self, link: &Entry) -> Option<bool> {
        let mut verdict = Some(true);
        for (check, wanted) in &self.0 {
            match check(link) {
                Some(outcome) if outcome != *wanted => return Some(false),
                Some(_) => {}
                None => verdict = None,
            }
        }
        verdict
    }
}

/// The links that are known to match, highest id first.
pub fn matches(query: &Query, library: &Snapshot, hits: &ArticleHits) -> Vec<Arc<Entry>> {
    let matcher = Matcher::new(query, library, hits);
    let links = library.links.iter();
    links
        .filter(|link| matcher.decide(link) == Some(true))
        .cloned()
        .collect()
}

/// The collections that `collection:name` covers: those so named, and all below them.
pub(super) fn collections_named(tree: &Tree, name: &str) -> HashSet<CollectionId> {
    let named = tree.named(name, fold).into_iter();
    named
        .flat_map(|top| tree.subtree(top.id))
        .map(|collection| collection.id)
        .collect()
}

pub(super) fn check<'a>(test: &'a Test, library: &'a Snapshot, hits: &'a ArticleHits) -> Check<'a> {
    fn known<'a>(check: impl Fn(&Entry) -> bool + 'a) -> Check<'a> {
        Box::new(move |link| Some(check(link)))
    }
    fn part<'a>(text: &'a str, field: fn(&Entry) -> &str) -> Check<'a> {
        let finder = Finder::new(text);
        known(move |link| finder.find(field(link).as_bytes()).is_some())
    }

    match test {
        Test::Text(term) => {
            let finder = Finder::new(&term.text);
            let articles = hits.0.get(term);
            known(move |link| {
                link.searched_fields()
                    .any(|field| finder.find(field.as_bytes()).is_some())
                    || (term.url.is_some() && term.url == link.url_key)
                    || articles.is_some_and(|articles| articles.contains_key(&link.id))
            })
        }
        Test::Name(text) => part(text, |link| &link.folded.name),
        Test::Url(text) => part(text, |link| &link.folded.url),
        Test::Description(text) => part(text, |link| &link.folded.description),
        Test::Tag(name) => {
            // People write a tag as `#dev`, and a few name it so.
            let names = [name, name.strip_prefix('#').unwrap_or(name)];
            known(move |link| link.tags.iter().any(|tag| names.contains(&&*tag.folded)))
        }
        Test::TagId(id) => known(move |link| link.tags.iter().any(|tag| tag.id == *id)),
        Test::Collection(name) => {
            let covered = collections_named(&library.tree, name);
            known(move |link| covered.contains(&link.collection_id))
        }
        Test::CollectionId(id) => known(move |link| link.collection_id == *id),
        Test::Domain(domain) => known(move |link| {
            let before = link
                .domain
                .as_ref()
                .and_then(|host| host.strip_suffix(domain.as_str()));
            before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
        }),
        Test::Kind(kind) => Box::new(move |link| Some(link.kind()? == *kind)),
        Test::Pinned => known(|link| link.pinned),
        Test::Public => known(|link| {
            library
                .tree
                .get(link.collection_id)
                .is_some_and(|c| c.is_public)
        }),
        Test::SavedSince(moment) => known(move |link| link.saved >= *moment),
        Test::Untagged => known(|link| link.tags.is_empty()),
        Test::Duplicate => {
            let repeated = repeated_urls(&library.links);
            known(move |link| {
                link.url_key
                    .as_ref()
                    .is_some_and(|key| repeated.contains(key))
            })
        }
        Test::Unpreserved => Box::new(|link| Some(!link.archives.get()?.preserved)),
    }
}

fn repeated_urls(links: &[Arc<Entry>]) -> HashSet<&UrlKey> {
    let mut seen = HashSet::with_capacity(links.len());
    let keys = links.iter().filter_map(|link| link.url_key.as_ref());
    keys.filter(|&key| !seen.insert(key)).collect()
}
