//! Answering a query from a few pages, where it has a shortcut.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use mcp_kit::ToolError;

use super::SIDE_BY_SIDE;
use super::reads::{filter_for, read_tree};
use super::walk::Walk;
use crate::api::{Api, LinkFilter};
use crate::library::entry::Entry;
use crate::library::shortcut::{Listing, Shortcut, Sufficiency};
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;

/// Past this many pages, or listings, the whole library is the better buy: it also serves the
/// calls that follow.
const MOST_PAGES: usize = 8;
/// A small library is worth fewer: one page for this many links, and always two.
const LINKS_PER_PAGE_SPENT: usize = 400;
/// A shortcut cannot be resumed by the next call, so on a slow server it gives way in good time.
const LONGEST: Duration = Duration::from_secs(8);

/// A part of the library that is enough for one query.
pub(super) struct Part {
    pub snapshot: Snapshot,
    /// The number of matches, if the part holds only those that the page needs.
    pub total: Option<usize>,
}

struct Reading {
    listing: Listing,
    walk: Walk<LinkFilter>,
    links: Vec<Arc<Entry>>,
}

/// Takes the shortcut, or gives `None` as soon as it turns out not to be one.
pub(super) async fn read(api: &Api, shortcut: &Shortcut<'_>) -> Result<Option<Part>, ToolError> {
    let began = Instant::now();
    let (tree, mut readings) = match shortcut.sole_listing() {
        Some(listing) => {
            let mut reading = Reading::new(listing);
            let (tree, ()) = tokio::try_join!(read_tree(api), reading.advance(api))?;
            (tree, vec![reading])
        }
        None => {
            let tree = read_tree(api).await?;
            let readings = shortcut
                .listings(&tree)
                .into_iter()
                .map(Reading::new)
                .collect();
            (tree, readings)
        }
    };
    if readings.len() > MOST_PAGES {
        return Ok(None);
    }

    let affordable = (tree.link_count() / LINKS_PER_PAGE_SPENT).clamp(2, MOST_PAGES);
    loop {
        let mut requests = Vec::new();
        for reading in &mut readings {
            match reading.pages_needed(shortcut, &tree) {
                None => {}
                Some(pages) if pages > affordable || began.elapsed() > LONGEST => return Ok(None),
                Some(_) => requests.push(reading.advance(api)),
            }
        }
        if requests.is_empty() {
            break;
        }
        stream::iter(requests)
            .buffer_unordered(SIDE_BY_SIDE)
            .try_collect::<()>()
            .await?;
    }

    let cut_short = readings
        .iter()
        .any(|r| r.sufficiency(shortcut) == Sufficiency::ThePage);
    let total = readings
        .iter()
        .map(|reading| reading.listing.size(&tree))
        .sum::<Option<usize>>();
    let links = readings.into_iter().flat_map(|reading| reading.links);
    Ok(Some(Part {
        snapshot: Snapshot::new(tree, links),
        total: total.filter(|_| cut_short),
    }))
}

impl Reading {
    fn new(listing: Listing) -> Self {
        Self {
            listing,
            walk: Walk::new(filter_for(listing)),
            links: Vec::new(),
        }
    }

    async fn advance(&mut self, api: &Api) -> Result<(), ToolError> {
        self.links.extend(self.walk.next(api).await?);
        Ok(())
    }

    fn sufficiency(&self, shortcut: &Shortcut) -> Sufficiency {
        if self.walk.has_more() {
            shortcut.sufficiency(&self.links)
        } else {
            Sufficiency::AllMatches
        }
    }

    /// How many pages it is likely to take in all, or `None` if those read are enough.
    fn pages_needed(&self, shortcut: &Shortcut, tree: &Tree) -> Option<usize> {
        let size = self.listing.size(tree);
        let links = match self.sufficiency(shortcut) {
            Sufficiency::AllMatches | Sufficiency::ThePage => return None,
            Sufficiency::Needs(links) => links.min(size.unwrap_or(links)),
            Sufficiency::NeedsAll => size.unwrap_or(0),
        };
        let at_least = links.max(self.links.len() + 1);
        Some(
            self.walk
                .page_size()
                .map_or(1, |page_size| at_least.div_ceil(page_size)),
        )
    }
}
