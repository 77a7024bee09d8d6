//! When a query can be answered from less than the whole library.
//!
//! A shortcut must provably yield a superset of the answer, which rules out most of what
//! Linkwarden offers. Its text search heeds accents, and under Meilisearch lags, skips the middle
//! of words and stops at 1,000 hits, so no word or name is ever sent. It joins a tag and the pin
//! by OR, so only one condition is. What remains is one listing, newest id first, which can also
//! be left early: no link was saved later than its row was made, and rows are made in id order.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::entry::Entry;
use super::matching::collections_named;
use super::order::place_by_date;
use super::paging::PageRequest;
use super::query::{Query, Test};
use super::tree::Tree;
use crate::api::{CollectionId, TagId};

/// How far the times of two rows that were made at once may be out of step with their ids.
const SKEW: SignedDuration = SignedDuration::from_millis(250);

/// Links that Linkwarden can list by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Every link.
    All,
    /// Those directly in a collection.
    Collection(CollectionId),
    /// Those with a tag.
    Tag(TagId),
    /// Those that the account has pinned.
    Pinned,
}

impl Listing {
    /// How many links it has, where the tree says so.
    pub fn size(self, tree: &Tree) -> Option<usize> {
        match self {
            Self::All => Some(tree.link_count()),
            Self::Collection(id) => Some(tree.get(id).map_or(0, |c| c.link_count as usize)),
            Self::Tag(_) | Self::Pinned => None,
        }
    }
}

/// What the start of a listing is good for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sufficiency {
    /// It holds all of the listing's matches.
    AllMatches,
    /// It holds the listing's share of the requested page, and one link more.
    ThePage,
    /// It is too short. At the rate so far, this many links will do.
    Needs(usize),
    /// It is too short, and nothing suggests that less than the whole listing will do.
    NeedsAll,
}

/// A way to answer one query from a few listings.
#[derive(Debug)]
pub struct Shortcut<'a> {
    scope: Scope<'a>,
    since: Option<Timestamp>,
    /// Set when every link in scope matches, and only a page of the newest is wanted.
    newest: Option<&'a PageRequest>,
}

#[derive(Debug)]
enum Scope<'a> {
    One(Listing),
    CollectionsNamed(&'a str),
}

impl<'a> Shortcut<'a> {
    /// The shortcut for `query`, if it has one. `newest` is the page that is wanted, if it is
    /// one in order of date, newest first.
    pub fn for_query(query: &'a Query, newest: Option<&'a PageRequest>) -> Option<Self> {
        // A link's duplicate may be anywhere.
        if query.asks(&Test::Duplicate) {
            return None;
        }
        let scopes = query.wanted().filter_map(|test| match test {
            Test::Pinned => Some((0, Scope::One(Listing::Pinned))),
            Test::TagId(id) => Some((1, Scope::One(Listing::Tag(*id)))),
            Test::CollectionId(id) => Some((2, Scope::One(Listing::Collection(*id)))),
            Test::Collection(name) => Some((3, Scope::CollectionsNamed(name))),
            _ => None,
        });
        let scope = scopes
            .min_by_key(|(likely_size, _)| *likely_size)
            .map(|(_, scope)| scope);
        let moments = query.wanted().filter_map(|test| match test {
            Test::SavedSince(moment) => Some(*moment),
            _ => None,
        });
        let since = moments.max();
        // The total must then come from the collections' counts.
        let is_counted = match query.conditions.as_slice() {
            [] => true,
            [only] => {
                only.wanted && matches!(only.test, Test::CollectionId(_) | Test::Collection(_))
            }
            _ => false,
        };
        let newest = newest.filter(|_| is_counted);
        let may_stop_early = since.is_some() || newest.is_some();
        let scope = scope.or(may_stop_early.then_some(Scope::One(Listing::All)))?;
        Some(Self {
            scope,
            since,
            newest,
        })
    }

    /// Its listing, if that is known before the collections are.
    pub fn sole_listing(&self) -> Option<Listing> {
        match self.scope {
            Scope::One(listing) => Some(listing),
            Scope::CollectionsNamed(_) => None,
        }
    }

    /// The listings that together hold every match.
    pub fn listings(&self, tree: &Tree) -> Vec<Listing> {
        match self.scope {
            Scope::One(listing) => vec![listing],
            Scope::CollectionsNamed(name) => {
                let listings = collections_named(tree, name)
                    .into_iter()
                    .map(Listing::Collection);
                listings
                    .filter(|listing| listing.size(tree) != Some(0))
                    .collect()
            }
        }
    }

    /// Judges the start of a listing that has more links.
    pub fn sufficiency(&self, read: &[Arc<Entry>]) -> Sufficiency {
        let horizon = |link: &Entry| link.created.saturating_add(SKEW).unwrap_or(Timestamp::MAX);
        let in_step = read.is_sorted_by(|newer, older| older.created <= horizon(newer));
        let (Some(first), Some(last), true) = (read.first(), read.last(), in_step) else {
            return Sufficiency::NeedsAll;
        };
        // No link that is still unread was saved after this.
        let horizon = horizon(last);
        let at_this_rate = |done: f64, needed: f64| {
            if done > 0.0 {
                Sufficiency::Needs((read.len() as f64 * needed / done).ceil() as usize)
            } else {
                Sufficiency::NeedsAll
            }
        };

        if let Some(since) = self.since {
            if horizon < since {
                return Sufficiency::AllMatches;
            }
            let back_to = |moment| first.created.duration_since(moment).as_secs_f64();
            return at_this_rate(back_to(horizon), back_to(since));
        }
        let Some(page) = self.newest else {
            return Sufficiency::NeedsAll;
        };
        let placed = || read.iter().filter(|link| link.saved > horizon);
        let ahead = placed()
            .filter(|link| page.is_ahead(&place_by_date(link)))
            .count();
        if ahead > page.limit {
            return Sufficiency::ThePage;
        }
        let placed = placed().count();
        at_this_rate(placed as f64, (placed - ahead + page.limit + 1) as f64)
    }
}
