//! Finding out whether URLs are saved already.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use mcp_kit::{Call, ToolError};

use super::coverage::{FRESH, is_recent};
use super::job::{Failure, Waiting};
use super::links::LinkSync;
use crate::api::{Api, ApiError, Condition, Link, LinkFilter, REQUESTS_AT_ONCE};
use crate::library::duplicates::UrlKey;
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;

/// A URL whose text is on more pages than this is looked for in the whole library.
const MOST_PAGES: usize = 2;

type Saved = HashMap<UrlKey, Arc<Entry>>;

/// What asking Linkwarden for one URL came to.
enum Lookup {
    Saved(Arc<Entry>),
    NotSaved,
    Inconclusive,
}

/// The first saved link for each of `keys` that has one, even if it was saved a moment ago.
pub(super) async fn saved(
    links: &LinkSync,
    keys: &[UrlKey],
    call: &Call,
) -> Result<Saved, Failure> {
    let waiting = Waiting::new(call);
    if keys.len() <= REQUESTS_AT_ONCE {
        if let Some(saved) = by_the_copy(links, keys, waiting).await? {
            return Ok(saved);
        }
        let lookups = try_join_all(keys.iter().map(|key| look_up(&links.api, key))).await?;
        if !lookups
            .iter()
            .any(|lookup| matches!(lookup, Lookup::Inconclusive))
        {
            let saved = keys
                .iter()
                .zip(lookups)
                .filter_map(|(key, lookup)| match lookup {
                    Lookup::Saved(link) => Some((key.clone(), link)),
                    _ => None,
                });
            return Ok(saved.collect());
        }
    }
    let current = links.current(waiting).await?;
    if current.coverage.incomplete.is_some() {
        let remedy = "The library is still being read, to check for duplicates. Call again; the reading goes on meanwhile.";
        return Err(ToolError::new(remedy).into());
    }
    Ok(first_links(&current.library, keys))
}

/// Linkwarden looks for a URL by reading every link, which takes long in a large library. A copy
/// that a search could rest on is quicker.
async fn by_the_copy(
    links: &LinkSync,
    keys: &[UrlKey],
    waiting: Waiting<'_>,
) -> Result<Option<Saved>, Failure> {
    let (_, listing) = links.open(waiting).await?;
    if !listing.is_some_and(|listing| is_recent(listing.began, FRESH, Timestamp::now())) {
        return Ok(None);
    }
    let checked = links.check(waiting).await?;
    Ok(checked.agrees.then(|| first_links(&checked.library, keys)))
}

fn first_links(library: &Snapshot, keys: &[UrlKey]) -> Saved {
    let keys: foldhash::HashSet<_> = keys.iter().collect();
    // The oldest comes last, and so stays.
    let saved = library.links.iter().filter_map(|link| {
        let key = link.url_key.as_ref().filter(|key| keys.contains(key))?;
        Some((key.clone(), Arc::clone(link)))
    });
    saved.collect()
}

/// Searches the database for a text that every duplicate has.
async fn look_up(api: &Api, key: &UrlKey) -> Result<Lookup, ApiError> {
    if key.common_part().is_empty() {
        return Ok(Lookup::Inconclusive);
    }
    let filter = LinkFilter {
        oldest_first: true,
        ..LinkFilter::meeting(Condition::Text(key.common_part().to_owned()))
    };
    let mut pages = api.links_with_articles(filter.clone());
    for _ in 0..MOST_PAGES {
        let page = match pages.next().await {
            Err(ApiError::RouteOff) => return look_up_by_search(api, key, filter).await,
            page => page?,
        };
        if let Some(link) = first_duplicate(page, key) {
            return Ok(Lookup::Saved(link));
        } else if !pages.has_more() {
            return Ok(Lookup::NotSaved);
        }
    }
    Ok(Lookup::Inconclusive)
}

/// For an instance whose list route is off. Its search will do only without Meilisearch, whose
/// index lags.
async fn look_up_by_search(
    api: &Api,
    key: &UrlKey,
    filter: LinkFilter,
) -> Result<Lookup, ApiError> {
    let mut pages = api.links(filter);
    let page = match tokio::try_join!(api.has_meilisearch(), pages.next()) {
        // Until Meilisearch has its index, every search for text fails so.
        Err(ApiError::Internal(_)) | Ok((true, _)) => return Ok(Lookup::Inconclusive),
        answers => answers?.1,
    };
    Ok(match first_duplicate(page, key) {
        Some(link) => Lookup::Saved(link),
        None if pages.has_more() => Lookup::Inconclusive,
        None => Lookup::NotSaved,
    })
}

fn first_duplicate(links: impl IntoIterator<Item = Link>, key: &UrlKey) -> Option<Arc<Entry>> {
    let mut links = links.into_iter().map(Entry::new);
    links
        .find(|link| link.url_key.as_ref() == Some(key))
        .map(Arc::new)
}
