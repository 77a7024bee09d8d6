//! The cheap check that every call makes of the copy: the collections and the newest page.
//!
//! It also shows that Linkwarden accepts the token, and which collections the account can open.

use std::sync::Arc;

use jiff::Timestamp;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::copies::Copies;
use super::job::{Failure, on_copy};
use crate::api::{Api, ApiError, LinkFilter, LinkId, REQUESTS_AT_ONCE};
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;
use crate::store::{Fetched, LibraryCopy, Listing};

/// The export gives about this many links in the time of one small request.
const LINKS_PER_REQUEST: usize = 200;

/// The copy, with what a check revealed.
#[derive(Clone)]
pub(super) struct Checked {
    pub copy: Arc<LibraryCopy>,
    pub library: Snapshot,
    /// The newest page.
    pub newest: Vec<Arc<Entry>>,
    /// The last listing, unless it has been expired.
    pub listing: Option<Listing>,
    /// Whether nothing shows that the copy differs from Linkwarden.
    pub agrees: bool,
}

/// Lets all who arrive during one check share the next.
#[derive(Default)]
pub(super) struct Checks(Mutex<Option<(Instant, Checked)>>);

impl Checks {
    /// The outcome of a check that began after this was called.
    pub async fn next(&self, api: &Api, copies: &Copies) -> Result<Checked, Failure> {
        let arrived = Instant::now();
        let mut last = self.0.lock().await;
        if let Some((_, checked)) = last.as_ref().filter(|(began, _)| *began > arrived) {
            return Ok(checked.clone());
        }
        *last = None;
        let began = Instant::now();
        let checked = check(api, copies).await?;
        Ok(last.insert((began, checked)).1.clone())
    }
}

async fn check(api: &Api, copies: &Copies) -> Result<Checked, Failure> {
    let began = Timestamp::now();
    let mut pages = api.links(LinkFilter::default());
    let (tree, newest, (copy, reread)) = tokio::try_join!(
        async { Ok::<_, Failure>(read_tree(api).await?) },
        async { Ok(pages.next().await?) },
        async {
            let copy = copies.get().await?;
            let reread = read_outdated(api, &copy).await?;
            Ok((copy, reread))
        },
    )?;
    let newest: Vec<_> = newest
        .into_iter()
        .map(|link| Arc::new(Entry::new(link)))
        .collect();
    let oldest = newest
        .last()
        .map(|link| link.id)
        .filter(|_| pages.has_more());

    let (page, has_reread_all) = (newest.clone(), reread.is_some());
    let (library, listing) = on_copy(&copy, move |LibraryCopy { replica, .. }| {
        if oldest.is_none() {
            replica.put_listing(began, &tree, page)?;
        } else {
            reread
                .iter()
                .try_for_each(|reread| replica.put_links(reread))?;
            replica.put_links(&Fetched {
                complete_from: oldest,
                ..Fetched::some(began, page)
            })?;
        }
        // In this order, or a listing that ends in between would seem not to add up.
        let listing = replica.listing()?;
        Ok((replica.snapshot(&tree)?, listing))
    })
    .await?;

    let agrees = oldest.is_none() || (has_reread_all && adds_up(&library, listing.as_ref()));
    Ok(Checked {
        copy,
        library,
        newest,
        listing,
        agrees,
    })
}

impl Checked {
    /// The same check, held against what has been stored since.
    pub async fn again(self) -> Result<Self, Failure> {
        let copy = Arc::clone(&self.copy);
        on_copy(&copy, move |LibraryCopy { replica, .. }| {
            let listing = replica.listing()?;
            let library = replica.snapshot(&self.library.tree)?;
            let agrees = adds_up(&library, listing.as_ref()) && replica.outdated()?.is_empty();
            Ok(Self {
                library,
                listing,
                agrees,
                ..self
            })
        })
        .await
    }
}

/// Whether the links are as many as the collections say, or differ only as they did when listed.
fn adds_up(library: &Snapshot, listing: Option<&Listing>) -> bool {
    listing.is_some_and(|listing| {
        let miscounts = library.miscounts();
        miscounts
            .iter()
            .all(|(id, missing)| listing.miscounts.get(id) == Some(missing))
    })
}

/// Reads the links that are marked as outdated, unless a new listing would be quicker.
async fn read_outdated(api: &Api, copy: &Arc<LibraryCopy>) -> Result<Option<Fetched>, Failure> {
    let (stored, outdated): (usize, Vec<LinkId>) = on_copy(copy, |copy| {
        Ok((copy.replica.count()?, copy.replica.outdated()?))
    })
    .await?;
    if outdated.len() > 2 * REQUESTS_AT_ONCE + stored / LINKS_PER_REQUEST {
        return Ok(None);
    }
    let began = Timestamp::now();
    let links = api.links_by_id(&outdated).await?.into_values();
    let links = links.map(|link| Arc::new(Entry::new(link))).collect();
    Ok(Some(Fetched {
        asked_for: outdated,
        ..Fetched::some(began, links)
    }))
}

/// Every collection.
pub(crate) async fn read_tree(api: &Api) -> Result<Arc<Tree>, ApiError> {
    Ok(Arc::new(Tree::new(api.collections().await?)))
}
