//! Counting links by tag, collection, domain or date.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::library::entry::Entry;
use crate::library::fold::fold;
use crate::library::paging::Place;
use crate::library::tree::Tree;

/// What links are counted by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum GroupBy {
    Tag,
    Collection,
    Domain,
    Year,
    Month,
}

/// How many of the matching links have one value.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Group {
    /// The tag, the collection's path, the domain, the year, or the month as 2025-03.
    pub name: String,
    /// How many links.
    pub count: usize,
}

impl GroupBy {
    /// The groups with their places, lowest first: dates in their order, all else largest first.
    /// Also how many links are in no group. A link counts once for each of its tags.
    pub(super) fn count(self, links: &[&Arc<Entry>], tree: &Tree) -> (Vec<(Place, Group)>, usize) {
        let mut counts: HashMap<String, usize> = HashMap::new();
        let mut paths = HashMap::new();
        let mut ungrouped = 0;
        for link in links {
            let saved = Offset::UTC.to_datetime(link.saved);
            let mut names = match self {
                Self::Tag => link.tags.iter().map(|tag| tag.name.to_string()).collect(),
                Self::Collection => {
                    let path = paths
                        .entry(link.collection_id)
                        .or_insert_with(|| tree.path(link.collection_id));
                    vec![path.clone()]
                }
                Self::Domain => Vec::from_iter(link.domain.as_deref().map(str::to_owned)),
                Self::Year => vec![format!("{:04}", saved.year())],
                Self::Month => vec![format!("{:04}-{:02}", saved.year(), saved.month())],
            };
            // Two owners' tags can share a name.
            names.dedup();
            ungrouped += usize::from(names.is_empty());
            names
                .into_iter()
                .for_each(|name| *counts.entry(name).or_default() += 1);
        }
        let mut groups = Vec::from_iter(
            counts
                .into_iter()
                .map(|(name, count)| Group { name, count }),
        );
        groups.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let placed = (1..).zip(groups).map(|(number, group)| {
            let by_size = !matches!(self, Self::Year | Self::Month);
            let rank = if by_size {
                u32::MAX - group.count as u32
            } else {
                0
            };
            (
                Place {
                    rank,
                    ..Place::of_name(&fold(&group.name), number)
                },
                group,
            )
        });
        (placed.collect(), ungrouped)
    }
}
