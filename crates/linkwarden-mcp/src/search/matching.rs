//! Which links meet a query.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use itertools::Itertools;
use memchr::memmem::Finder;

use super::query::{Condition, Query, Test};
use super::view::View;
use crate::api::CollectionId;
use crate::library::duplicates::UrlKey;
use crate::library::entry::Entry;
use crate::library::fold::fold;
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;
use crate::store::{Field, StoreError};

/// Answers `None` where it needs what has not been read.
pub(super) type Check<'a> = Box<dyn Fn(&Entry) -> Option<bool> + 'a>;
/// Highest id first.
type Links<'a> = Vec<&'a Arc<Entry>>;

/// The links that are known to match, highest id first.
pub fn matches<'a>(query: &Query, view: &'a View) -> Result<Links<'a>, StoreError> {
    matches_in(query, view, view.texts)
}

/// As [`matches`], with words looked for in these `texts`.
pub(super) fn matches_in<'a>(
    query: &Query,
    view: &'a View,
    texts: &'static [Field],
) -> Result<Links<'a>, StoreError> {
    let narrow = |test: &Test, links: &mut Links<'a>, if_unknown: bool| {
        let own = check(test, &view.library);
        let hits = test.term().map(|term| view.hits(term, texts)).transpose()?;
        links.retain(|link| {
            let outcome = match test {
                Test::Highlighted => view.highlights.get(&link.id).map(|state| state.has_any),
                _ if hits
                    .as_ref()
                    .is_some_and(|hits| hits.contains_key(&link.id)) =>
                {
                    Some(true)
                }
                _ => own(link),
            };
            outcome.unwrap_or(if_unknown)
        });
        Ok(())
    };
    select_all(
        &query.conditions,
        view.library.links.iter().collect(),
        false,
        &narrow,
    )
}

/// The links that can match, judged by their own records, and so are worth further requests.
/// `in_texts` says whether words may match elsewhere too.
pub fn candidates<'a>(query: &Query, library: &'a Snapshot, in_texts: bool) -> Links<'a> {
    by_records(query, library, true, |test| {
        in_texts && test.term().is_some()
    })
}

/// The links that match whatever is yet to be read about them.
pub fn certain_matches<'a>(query: &Query, library: &'a Snapshot) -> Links<'a> {
    by_records(query, library, false, |test| test.term().is_some())
}

/// Whether a link can still match, judged without the rest of the library.
pub fn may_match(query: &Query, link: Entry, tree: &Arc<Tree>) -> bool {
    let alone = Snapshot::new(Arc::clone(tree), [Arc::new(link)]);
    !by_records(query, &alone, true, |test| *test == Test::Duplicate).is_empty()
}

/// `may_hold_anyway` names the tests whose no is not final.
fn by_records<'a>(
    query: &Query,
    library: &'a Snapshot,
    if_unknown: bool,
    may_hold_anyway: impl Fn(&Test) -> bool,
) -> Links<'a> {
    let narrow = |test: &Test, links: &mut Links<'a>, if_unknown: bool| {
        if !(if_unknown && may_hold_anyway(test)) {
            let check = check(test, library);
            links.retain(|link| check(link).unwrap_or(if_unknown));
        }
        Ok::<_, Infallible>(())
    };
    let Ok(links) = select_all(
        &query.conditions,
        library.links.iter().collect(),
        if_unknown,
        &narrow,
    );
    links
}

/// Those of `links` that meet all `conditions`. `narrow` keeps those that pass one test.
fn select_all<'a, E>(
    conditions: &[Condition],
    mut links: Links<'a>,
    if_unknown: bool,
    narrow: &impl Fn(&Test, &mut Links<'a>, bool) -> Result<(), E>,
) -> Result<Links<'a>, E> {
    // Filters cost least. Of words the longest is likely the rarest, and often leaves nothing.
    let cost = |condition: &&Condition| match condition {
        Condition::Test(test) => test.term().map(|term| Reverse(term.text.len())),
        _ => Some(Reverse(0)),
    };
    let select = |condition, links, if_unknown| {
        select_all(std::slice::from_ref(condition), links, if_unknown, narrow)
    };
    for condition in conditions.iter().sorted_by_key(cost) {
        match condition {
            _ if links.is_empty() => break,
            Condition::Test(test) => narrow(test, &mut links, if_unknown)?,
            Condition::All(parts) => links = select_all(parts, links, if_unknown, narrow)?,
            Condition::Not(inner) => {
                let met = select(&**inner, links.clone(), !if_unknown)?;
                remove(&mut links, &met);
            }
            Condition::Any(parts) => {
                let mut unmet = links.clone();
                for part in parts {
                    let met = select(part, unmet.clone(), if_unknown)?;
                    remove(&mut unmet, &met);
                }
                remove(&mut links, &unmet);
            }
        }
    }
    Ok(links)
}

/// `some` must be among `links`, in the same order.
fn remove(links: &mut Links<'_>, some: &Links<'_>) {
    let mut some = some.iter().peekable();
    links.retain(|link| some.next_if(|next| Arc::ptr_eq(next, link)).is_none());
}

/// The collections that `collection:name` covers: those so named, and all below them.
pub(super) fn collections_named(tree: &Tree, name: &str) -> HashSet<CollectionId> {
    let named = tree.named(name, fold).into_iter();
    named
        .flat_map(|top| tree.subtree(top.id))
        .map(|collection| collection.id)
        .collect()
}

/// What a link's own record says to `test`.
pub(super) fn check<'a>(test: &'a Test, library: &'a Snapshot) -> Check<'a> {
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
            known(move |link| {
                finder.find(link.folded.all().as_bytes()).is_some()
                    || (term.url.is_some() && term.url == link.url_key)
            })
        }
        Test::Name(text) => part(text, |link| link.folded.name()),
        Test::Url(text) => part(text, |link| link.folded.url()),
        Test::Description(text) => part(text, |link| link.folded.description()),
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
        Test::Unpreserved => Box::new(|link| Some(!link.archives?.preserved)),
        Test::Highlighted => Box::new(|_| None),
        Test::Like(id) => known(move |link| link.id != *id),
    }
}

fn repeated_urls(links: &[Arc<Entry>]) -> HashSet<&UrlKey> {
    let mut seen = HashSet::with_capacity(links.len());
    let keys = links.iter().filter_map(|link| link.url_key.as_ref());
    keys.filter(|&key| !seen.insert(key)).collect()
}
