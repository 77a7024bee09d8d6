//! The collections as a tree: paths, subtrees and names.
//!
//! Linkwarden accepts cycles, and a member can see a child without its parent. A path therefore
//! starts at the highest visible ancestor, and no walk visits a collection twice.

use std::collections::{BTreeSet, HashSet};

use foldhash::{HashMap, HashMapExt};

use super::fold::caseless;
use crate::api::{Collection, CollectionId, UserId};

/// Where Linkwarden puts a link that names no collection.
pub const UNFILED: &str = "Unorganized";

/// Every collection that the account can see.
#[derive(Debug, Clone, Default)]
pub struct Tree {
    collections: Vec<Collection>,
    positions: HashMap<CollectionId, usize>,
    children: HashMap<CollectionId, Vec<CollectionId>>,
}

/// What lies in and below a collection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SubtreeCounts {
    /// The collections below it, at any depth.
    pub descendants: usize,
    /// The links in it and in those.
    pub links: u64,
}

/// What a name or a path stands for.
#[derive(Debug, PartialEq)]
pub enum Resolved<'a> {
    /// Exactly this collection.
    One(&'a Collection),
    /// Any of these.
    Ambiguous(Vec<&'a Collection>),
    /// No collection.
    Missing,
}

impl Tree {
    /// Arranges the collections, which keep their order.
    pub fn new(collections: Vec<Collection>) -> Self {
        let positions = collections
            .iter()
            .enumerate()
            .map(|(at, c)| (c.id, at))
            .collect();
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for collection in &collections {
            if let Some(parent) = collection.parent_id {
                children.entry(parent).or_default().push(collection.id);
            }
        }
        Self {
            collections,
            positions,
            children,
        }
    }

    /// Adds a collection, or replaces the one with its id.
    pub fn insert(&mut self, collection: Collection) {
        if self.positions.contains_key(&collection.id) {
            let mut all = std::mem::take(&mut self.collections);
            all.retain(|other| other.id != collection.id);
            *self = Self::new(all);
        }
        self.positions.insert(collection.id, self.collections.len());
        if let Some(parent) = collection.parent_id {
            self.children.entry(parent).or_default().push(collection.id);
        }
        self.collections.push(collection);
    }

    /// The collection of `owner` directly under `parent` that has this name, if need be in another
    /// letter case.
    pub fn child_named(
        &self,
        owner: UserId,
        parent: Option<CollectionId>,
        name: &str,
    ) -> Option<&Collection> {
        let wanted = caseless(name);
        let siblings = self
            .collections
            .iter()
            .filter(|c| (c.owner_id, c.parent_id) == (owner, parent));
        siblings
            .filter(|c| caseless(&c.name) == wanted)
            .min_by_key(|c| (c.name != name, c.id))
    }

    /// Who can read a collection's links: its owner, whether anyone can, and its members. Copies of
    /// a URL with different audiences are not duplicates.
    pub fn audience(&self, id: CollectionId) -> Option<(UserId, bool, BTreeSet<UserId>)> {
        let collection = self.get(id)?;
        let members = collection.members.iter().map(|member| member.user_id);
        Some((collection.owner_id, collection.is_public, members.collect()))
    }

    /// Every collection.
    pub fn all(&self) -> &[Collection] {
        &self.collections
    }

    /// The collection with this id.
    pub fn get(&self, id: CollectionId) -> Option<&Collection> {
        self.collections.get(*self.positions.get(&id)?)
    }

    /// The links in all collections.
    pub fn link_count(&self) -> usize {
        self.collections
            .iter()
            .map(|collection| collection.link_count as usize)
            .sum()
    }

    /// The collection, then its visible ancestors, nearest first.
    pub fn lineage(&self, id: CollectionId) -> impl Iterator<Item = &Collection> {
        let mut seen = HashSet::new();
        std::iter::successors(self.get(id), |child| self.get(child.parent_id?))
            .take_while(move |collection| seen.insert(collection.id))
    }

    /// The path, such as `Work/Docs`. It is empty for an unknown id.
    pub fn path(&self, id: CollectionId) -> String {
        let mut names: Vec<_> = self.lineage(id).map(|c| c.name.as_str()).collect();
        names.reverse();
        names.join("/")
    }

    /// The collections directly below `id`.
    pub fn children(&self, id: CollectionId) -> impl Iterator<Item = &Collection> {
        self.children
            .get(&id)
            .into_iter()
            .flatten()
            .filter_map(|&child| self.get(child))
    }

    /// The collection and all below it, parents before their children.
    pub fn subtree(&self, id: CollectionId) -> Vec<&Collection> {
        let mut found: Vec<_> = self.get(id).into_iter().collect();
        let mut next = 0;
        while let Some(parent) = found.get(next) {
            // Each collection has one parent, so a cycle can only lead back to the start.
            found.extend(self.children(parent.id).filter(|child| child.id != id));
            next += 1;
        }
        found
    }

    /// The size of [`Tree::subtree`].
    pub fn subtree_counts(&self, id: CollectionId) -> SubtreeCounts {
        let subtree = self.subtree(id);
        SubtreeCounts {
            descendants: subtree.len().saturating_sub(1),
            links: subtree
                .iter()
                .map(|collection| u64::from(collection.link_count))
                .sum(),
        }
    }

    /// Finds a collection by its path or by the end of its path, such as its name.
    ///
    /// An exact spelling wins over one in another letter case, and then a whole path over the end
    /// of one: otherwise a top-level `Docs` could not be named beside `Work/Docs`.
    pub fn resolve(&self, name: &str) -> Resolved<'_> {
        for form in [str::to_owned, caseless] {
            let named = self.named(name, form);
            let whole =
                |c: &&Collection| normalize(&self.path(c.id), form) == normalize(name, form);
            let by_whole_path: Vec<_> = named.iter().copied().filter(whole).collect();
            let best = if by_whole_path.is_empty() {
                named
            } else {
                by_whole_path
            };
            match best.as_slice() {
                [] => {}
                [one] => return Resolved::One(one),
                _ => return Resolved::Ambiguous(best),
            }
        }
        Resolved::Missing
    }

    /// The collections whose path ends in `name`, when both are put into `form`.
    pub fn named(&self, name: &str, form: fn(&str) -> String) -> Vec<&Collection> {
        let wanted = normalize(name, form);
        let ends_so = |collection: &&Collection| {
            let mut rest = wanted.as_str();
            // Whole names are compared, so that `CD` does not mean a collection named `CI/CD`.
            for ancestor in self.lineage(collection.id) {
                match rest.strip_suffix(&normalize(&ancestor.name, form)) {
                    Some("") => return true,
                    Some(start) if start.ends_with('/') => rest = start.trim_end_matches('/'),
                    _ => return false,
                }
            }
            false
        };
        self.collections.iter().filter(ends_so).collect()
    }
}

/// The names in a path, without the spaces around them.
pub fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/')
        .map(str::trim)
        .filter(|name| !name.is_empty())
}

fn normalize(path: &str, form: fn(&str) -> String) -> String {
    form(&segments(path).collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn tree() -> Tree {
        let rows = [
            (1, "Work", None),
            (2, "Docs", Some(1)),
            (3, "Home", None),
            (4, "Docs", Some(3)),
            (5, "CI/CD", Some(2)),
            (6, "Orphan", Some(99)),
            (7, "Hen", Some(8)),
            (8, "Egg", Some(7)),
            (9, "work", None),
            (10, "Home", Some(1)),
        ];
        let rows = rows.map(|(id, name, parent)| {
            json!({ "id": id, "ownerId": 1, "name": name, "parentId": parent, "_count": { "links": id } })
        });
        Tree::new(serde_json::from_value(json!(rows)).unwrap())
    }

    #[test]
    fn paths_and_counts_survive_cycles_and_hidden_parents() {
        let tree = tree();
        let paths = [5, 6, 7].map(|id| tree.path(CollectionId(id)));
        assert_eq!(paths, ["Work/Docs/CI/CD", "Orphan", "Egg/Hen"]);
        let counts = |id| tree.subtree_counts(CollectionId(id));
        assert_eq!(
            counts(1),
            SubtreeCounts {
                descendants: 3,
                links: 18
            }
        );
        assert_eq!(
            counts(7),
            SubtreeCounts {
                descendants: 1,
                links: 15
            }
        );
    }

    #[test]
    fn names_and_paths_resolve_or_give_their_candidates() {
        let tree = tree();
        let ids = |name| match tree.resolve(name) {
            Resolved::One(one) => vec![one.id.0],
            Resolved::Ambiguous(all) => all.iter().map(|c| c.id.0).collect(),
            Resolved::Missing => vec![],
        };
        assert_eq!(ids("Docs"), [2, 4]);
        assert_eq!(ids(" /home / DOCS/ "), [4]);
        assert_eq!(ids("work"), [9]);
        assert_eq!(ids("WORK"), [1, 9]);
        assert_eq!(ids("Home"), [3]);
        assert_eq!(ids("ci/cd"), [5]);
        assert!(ids("CD").is_empty());
    }
}
