//! The library, or a part of it, at one moment.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::entry::Entry;
use super::tree::Tree;
use crate::api::{CollectionId, LinkId, TagId};

/// Collections and links. Cloning one is cheap.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    /// Every collection.
    pub tree: Arc<Tree>,
    /// The links, highest id first.
    pub links: Arc<[Arc<Entry>]>,
    /// How many of them each collection holds.
    counts: Arc<HashMap<CollectionId, u32>>,
}

impl Snapshot {
    /// Of two entries with one id the first counts. Links outside the tree are left out.
    pub fn new(tree: Arc<Tree>, links: impl IntoIterator<Item = Arc<Entry>>) -> Self {
        let visible = links
            .into_iter()
            .filter(|link| tree.get(link.collection_id).is_some());
        let mut links: Vec<_> = visible.collect();
        links.sort_by_key(|link| Reverse(link.id));
        links.dedup_by_key(|link| link.id);
        let mut counts = HashMap::new();
        for link in &links {
            *counts.entry(link.collection_id).or_default() += 1;
        }
        Self {
            tree,
            links: links.into(),
            counts: Arc::new(counts),
        }
    }

    /// The same links under a later `tree`, unless that or the `newest` links show a change.
    /// This takes no longer in a large library than in a small one.
    pub fn confirmed_by(&self, tree: &Arc<Tree>, newest: &[Arc<Entry>]) -> Option<Self> {
        let confirmed = Self {
            tree: Arc::clone(tree),
            ..self.clone()
        };
        let is_unchanged = self.links.starts_with(newest)
            && self.counts.keys().all(|&id| tree.get(id).is_some())
            && confirmed.miscounted().is_empty();
        is_unchanged.then_some(confirmed)
    }

    /// Where the link with this id stands in [`Snapshot::links`].
    pub fn position(&self, id: LinkId) -> Option<usize> {
        self.links.binary_search_by(|link| id.cmp(&link.id)).ok()
    }

    /// The link with this id.
    pub fn get(&self, id: LinkId) -> Option<&Arc<Entry>> {
        self.links.get(self.position(id)?)
    }

    /// Puts `fresh` in the place of every link that is `outdated`.
    pub fn patched(
        &self,
        tree: Arc<Tree>,
        outdated: impl Fn(&Entry) -> bool,
        fresh: impl IntoIterator<Item = Arc<Entry>>,
    ) -> Self {
        let kept = self.links.iter().filter(|link| !outdated(link)).cloned();
        Self::new(tree, fresh.into_iter().chain(kept))
    }

    /// The collections that hold another number of links than the tree says.
    pub fn miscounted(&self) -> HashSet<CollectionId> {
        let collections = self.tree.all().iter();
        let wrong =
            collections.filter(|c| self.counts.get(&c.id).copied().unwrap_or(0) != c.link_count);
        wrong.map(|collection| collection.id).collect()
    }

    /// Whether one tag has two names, which shows that it was renamed after some links were read.
    pub fn disagrees_on_tags(&self, fresh: &[Arc<Entry>]) -> bool {
        let fresh_tags = fresh.iter().flat_map(|link| &link.tags);
        let names: HashMap<TagId, &str> = fresh_tags.map(|tag| (tag.id, &*tag.name)).collect();
        let mut tags = self.links.iter().flat_map(|link| &link.tags);
        tags.any(|tag| names.get(&tag.id).is_some_and(|&name| name != &*tag.name))
    }

    /// Takes the entries of `earlier` wherever they are unchanged and might know more. Their archive
    /// state then carries over, even if it is still being read.
    pub fn reusing(&self, earlier: &Self) -> Self {
        let links = self.links.iter().map(|link| {
            let old = earlier
                .get(link.id)
                .filter(|_| link.archives.get().is_none());
            Arc::clone(old.filter(|old| old.is_same_as(link)).unwrap_or(link))
        });
        Self {
            links: links.collect(),
            ..self.clone()
        }
    }
}
