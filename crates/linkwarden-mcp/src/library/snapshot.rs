//! The library at one moment.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::Entry;
use super::tree::Tree;
use crate::api::{CollectionId, LinkId};

/// Collections and links. Cloning one is cheap.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    /// Every collection.
    pub tree: Arc<Tree>,
    /// The links, highest id first.
    pub links: Arc<[Arc<Entry>]>,
    /// Their ids, side by side, which are much quicker to go through.
    pub ids: Arc<[LinkId]>,
    /// How many of them each collection holds.
    counts: Arc<BTreeMap<CollectionId, i64>>,
}

impl Snapshot {
    /// Of two entries with one id the first counts. Links outside the tree are left out, so no
    /// answer comes from a collection that the account can no longer open.
    pub fn new(tree: Arc<Tree>, links: impl IntoIterator<Item = Arc<Entry>>) -> Self {
        let visible = links
            .into_iter()
            .filter(|link| tree.get(link.collection_id).is_some());
        let mut links: Vec<_> = visible.collect();
        links.sort_by_key(|link| Reverse(link.id));
        links.dedup_by_key(|link| link.id);
        let mut counts: BTreeMap<_, _> = tree.all().iter().map(|c| (c.id, 0)).collect();
        for link in &links {
            *counts.entry(link.collection_id).or_default() += 1;
        }
        Self {
            tree,
            ids: links.iter().map(|link| link.id).collect(),
            links: links.into(),
            counts: Arc::new(counts),
        }
    }

    /// The same links under a later `tree`, if that has the same collections.
    pub fn under(&self, tree: &Arc<Tree>) -> Option<Self> {
        let is_same = tree.all().len() == self.counts.len()
            && tree.all().iter().all(|c| self.counts.contains_key(&c.id));
        is_same.then(|| Self {
            tree: Arc::clone(tree),
            ..self.clone()
        })
    }

    /// Where the link with this id stands in [`Snapshot::links`].
    pub fn position(&self, id: LinkId) -> Option<usize> {
        self.ids.binary_search_by(|other| id.cmp(other)).ok()
    }

    /// The ids of `some` of its links, each of which comes once.
    pub fn ids_of(&self, some: &[&Arc<Entry>]) -> Arc<[LinkId]> {
        match some.len() == self.links.len() {
            true => Arc::clone(&self.ids),
            false => some.iter().map(|link| link.id).collect(),
        }
    }

    /// The link with this id.
    pub fn get(&self, id: LinkId) -> Option<&Arc<Entry>> {
        self.links.get(self.position(id)?)
    }

    /// By how many links each collection falls short of the tree's count, where it differs.
    pub fn miscounts(&self) -> BTreeMap<CollectionId, i64> {
        let counted = |id| self.counts.get(&id).copied().unwrap_or(0);
        let missing = self
            .tree
            .all()
            .iter()
            .map(|c| (c.id, i64::from(c.link_count) - counted(c.id)));
        missing.filter(|(_, missing)| *missing != 0).collect()
    }
}
