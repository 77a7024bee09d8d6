//! Exact facts about what is untidy in a library. Nothing here does I/O, and nothing here judges.

pub(crate) mod page;
mod tag_variants;

use std::{cmp::Reverse, collections::HashMap, hash::Hash, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    api::{Collection, Tag, UserId},
    library::{
        entry::Entry,
        fold::caseless,
        tree::{Tree, UNFILED},
    },
};

/// A kind of finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Section {
    Duplicates,
    TagVariants,
    UnusedTags,
    SingleUseTags,
    Untagged,
    Unfiled,
    FailedArchives,
    EmptyCollections,
    SameNamedCollections,
}

impl Section {
    /// Every section, in the order of the overview.
    pub(crate) const ALL: [Self; 9] = [
        Self::Duplicates,
        Self::TagVariants,
        Self::UnusedTags,
        Self::SingleUseTags,
        Self::Untagged,
        Self::Unfiled,
        Self::FailedArchives,
        Self::EmptyCollections,
        Self::SameNamedCollections,
    ];
}

/// One row of a section.
pub(crate) enum Finding<'a> {
    /// Links to one address, oldest first.
    Duplicates(Vec<&'a Entry>),
    /// Spellings of one tag, the most used first.
    Variants(Vec<&'a Tag>),
    Tag(&'a Tag),
    Link(&'a Entry),
    Collections(Vec<&'a Collection>),
}

impl Finding<'_> {
    /// The lowest id in it. Pages go by this, so that mending one page moves no row of the next.
    fn key(&self) -> u32 {
        let lowest = match self {
            Self::Duplicates(links) => links.iter().map(|link| link.id.0).min(),
            Self::Variants(tags) => tags.iter().map(|tag| tag.id.0).min(),
            Self::Tag(tag) => Some(tag.id.0),
            Self::Link(link) => Some(link.id.0),
            Self::Collections(collections) => collections.iter().map(|c| c.id.0).min(),
        };
        lowest.unwrap_or_default()
    }

    /// What it is, for a reader.
    pub(crate) fn summary(&self, tree: &Tree) -> String {
        let listed = |parts: Vec<String>| parts.join(", ");
        match self {
            Self::Duplicates(links) => {
                let url = links
                    .first()
                    .and_then(|link| link.url.as_deref())
                    .unwrap_or_default();
                let mut places: Vec<_> = links
                    .iter()
                    .map(|link| tree.path(link.collection_id))
                    .collect();
                places.sort();
                places.dedup();
                format!("{url} ×{} in {}", links.len(), listed(places))
            }
            Self::Variants(tags) => listed(
                tags.iter()
                    .map(|tag| format!("{} ({})", tag.name, tag.link_count))
                    .collect(),
            ),
            Self::Tag(tag) => tag.name.clone(),
            Self::Link(link) => match (&*link.name, &link.url) {
                ("", Some(url)) => url.to_string(),
                ("", None) => format!("link {}", link.id),
                (name, _) => name.to_owned(),
            },
            Self::Collections(collections) => listed(
                collections
                    .iter()
                    .map(|collection| tree.path(collection.id))
                    .collect(),
            ),
        }
    }
}

/// A library under audit.
pub(crate) struct Audit<'a> {
    /// The links that the account can see.
    pub(crate) links: &'a [Arc<Entry>],
    /// Its collections.
    pub(crate) tree: &'a Tree,
    /// The tags that it can see, with their counts.
    pub(crate) tags: &'a [Tag],
    /// The account.
    pub(crate) user: UserId,
}

impl<'a> Audit<'a> {
    /// The account's own tags, which are the only ones that it can merge or delete.
    pub(crate) fn own_tags(&self) -> impl Iterator<Item = &'a Tag> {
        self.tags.iter().filter(|tag| tag.owner_id == self.user)
    }

    /// Every finding of one section, by [`Finding::key`].
    pub(crate) fn findings(&self, section: Section) -> Vec<Finding<'a>> {
        let all_links = || self.links.iter().map(Arc::as_ref);
        let links = |wanted: &dyn Fn(&Entry) -> bool| {
            all_links()
                .filter(|link| wanted(link))
                .map(Finding::Link)
                .collect()
        };
        let tags = |count| {
            self.own_tags()
                .filter(|tag| tag.link_count == count)
                .map(Finding::Tag)
                .collect()
        };
        let own_collections = self.tree.all().iter().filter(|c| c.owner_id == self.user);
        let mut findings: Vec<Finding<'a>> = match section {
            Section::Duplicates => repeated(all_links(), |link| link.url_key.as_ref())
                // Copies with different owners or audiences must not be merged.
                .flat_map(|copies| {
                    repeated(copies.into_iter(), |link| {
                        self.tree.audience(link.collection_id)
                    })
                })
                .map(|mut copies| {
                    copies.sort_by_key(|link| link.id);
                    Finding::Duplicates(copies)
                })
                .collect(),
            Section::TagVariants => {
                let groups = tag_variants::groups(&self.own_tags().collect::<Vec<_>>());
                groups.into_iter().map(Finding::Variants).collect()
            }
            Section::UnusedTags => tags(0),
            Section::SingleUseTags => tags(1),
            Section::Untagged => links(&|link| link.tags.is_empty()),
            Section::Unfiled => links(&|link| {
                self.tree.get(link.collection_id).is_some_and(|home| {
                    home.name == UNFILED && home.parent_id.is_none() && home.owner_id == self.user
                })
            }),
            Section::FailedArchives => links(&|link| {
                link.archives
                    .is_some_and(|state| !state.preserved && !state.waiting)
            }),
            Section::EmptyCollections => own_collections
                .filter(|c| c.link_count == 0 && self.tree.subtree_counts(c.id).links == 0)
                .map(|collection| Finding::Collections(vec![collection]))
                .collect(),
            Section::SameNamedCollections => repeated(own_collections, |c| Some(caseless(&c.name)))
                .map(Finding::Collections)
                .collect(),
        };
        findings.sort_by_cached_key(Finding::key);
        findings
    }

    /// Each domain with its number of links, the most frequent first.
    pub(crate) fn domains(&self) -> Vec<(&'a str, usize)> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for domain in self.links.iter().filter_map(|link| link.domain.as_deref()) {
            *counts.entry(domain).or_default() += 1;
        }
        let mut domains: Vec<_> = counts.into_iter().collect();
        domains.sort_unstable_by_key(|&(domain, links)| (Reverse(links), domain));
        domains
    }
}

/// The groups of two or more items that have the same key.
fn repeated<'a, T, K: Eq + Hash>(
    items: impl Iterator<Item = &'a T>,
    key: impl Fn(&'a T) -> Option<K>,
) -> impl Iterator<Item = Vec<&'a T>>
where
    T: 'a,
{
    let mut groups: HashMap<K, Vec<&T>> = HashMap::new();
    for item in items {
        if let Some(key) = key(item) {
            groups.entry(key).or_default().push(item);
        }
    }
    groups.into_values().filter(|group| group.len() > 1)
}
