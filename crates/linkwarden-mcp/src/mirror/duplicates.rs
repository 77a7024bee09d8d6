//! Finding out whether URLs are saved already.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::try_join_all;
use mcp_kit::{Call, ToolError};

use super::find::Deadline;
use super::reads::entry;
use super::whole::Age;
use super::{Mirror, SIDE_BY_SIDE};
use crate::api::{Api, ApiError, Condition, Link, LinkFilter};
use crate::library::duplicates::UrlKey;
use crate::library::entry::Entry;

/// A URL whose text is on more pages than this is looked for in the whole library.
const MOST_PAGES: usize = 2;

/// What asking Linkwarden for one URL came to.
enum Lookup {
    Saved(Arc<Entry>),
    NotSaved,
    Inconclusive,
}

impl Mirror {
    /// The first saved link for each of `keys` that has one, even if it was saved a moment ago.
    pub(crate) async fn saved_duplicates(
        &self,
        api: &Api,
        keys: &[UrlKey],
        call: &Call,
    ) -> Result<HashMap<UrlKey, Arc<Entry>>, ToolError> {
        let deadline = Deadline::of(call);
        let mut saved = HashMap::new();
        let mut open: HashSet<_> = keys.iter().collect();
        if open.len() <= SIDE_BY_SIDE {
            let asked: Vec<_> = open.drain().collect();
            let lookups = try_join_all(asked.iter().map(|key| look_up(api, key))).await?;
            for (key, lookup) in asked.into_iter().zip(lookups) {
                match lookup {
                    Lookup::Saved(link) => drop(saved.insert(key.clone(), link)),
                    Lookup::NotSaved => {}
                    Lookup::Inconclusive => drop(open.insert(key)),
                }
            }
        }
        if open.is_empty() {
            return Ok(saved);
        }

        let basis = self.basis(api, None, Age::Fresh, deadline, call).await?;
        if !basis.is_whole {
            return Err(ToolError::new(
                "The library is still being read, to check for duplicates. Nothing was saved. \
                 Call again; the reading goes on meanwhile.",
            ));
        }
        for link in basis.snapshot.links.iter().rev() {
            if let Some(key) = link.url_key.as_ref().filter(|key| open.remove(key)) {
                saved.insert(key.clone(), Arc::clone(link));
            }
        }
        Ok(saved)
    }
}

/// Searches the database for a text that every duplicate has.
async fn look_up(api: &Api, key: &UrlKey) -> Result<Lookup, ToolError> {
    if key.common_part().is_empty() {
        return Ok(Lookup::Inconclusive);
    }
    let filter = containing(key.common_part());
    let mut cursor = None;
    for _ in 0..MOST_PAGES {
        let Some(links) = api.article_page(&filter, cursor).await? else {
            return look_up_by_search(api, key, &filter).await;
        };
        let Some(last) = links.last() else {
            return Ok(Lookup::NotSaved);
        };
        cursor = Some(last.id);
        if let Some(saved) = first_duplicate(links, key)? {
            return Ok(saved);
        }
    }
    Ok(Lookup::Inconclusive)
}

/// For an instance whose list route is off. Its search will do only without Meilisearch, whose
/// index lags.
async fn look_up_by_search(
    api: &Api,
    key: &UrlKey,
    filter: &LinkFilter,
) -> Result<Lookup, ToolError> {
    let (meilisearch, page) =
        match tokio::try_join!(api.has_meilisearch(), api.search_page(filter, None)) {
            // Until Meilisearch has its index, every search for text fails so.
            Err(ApiError::Internal(_)) => return Ok(Lookup::Inconclusive),
            answers => answers?,
        };
    if meilisearch {
        return Ok(Lookup::Inconclusive);
    }
    let otherwise = if page.next_cursor.is_some() {
        Lookup::Inconclusive
    } else {
        Lookup::NotSaved
    };
    Ok(first_duplicate(page.links, key)?.unwrap_or(otherwise))
}

fn containing(text: &str) -> LinkFilter {
    LinkFilter {
        collection: None,
        condition: Some(Condition::Text(text.to_owned())),
        oldest_first: true,
    }
}

fn first_duplicate(links: Vec<Link>, key: &UrlKey) -> Result<Option<Lookup>, ToolError> {
    let links = links
        .into_iter()
        .map(entry)
        .collect::<Result<Vec<_>, _>>()?;
    Ok(links
        .into_iter()
        .find(|link| link.url_key.as_ref() == Some(key))
        .map(Lookup::Saved))
}
