//! The stand-in's tables, with the indexes that keep a large library quick.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use serde_json::{Map, Value};

use super::document::Document;
use super::storage::Archives;
use super::time::{Stamp, Times, now};
use crate::linkwarden::{Id, Options, Rights};

/// Rows by id. Ids are never used twice.
pub(super) struct Table<T> {
    pub(super) rows: BTreeMap<Id, T>,
    last_id: Id,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            rows: BTreeMap::new(),
            last_id: 0,
        }
    }
}

impl<T> Table<T> {
    pub(super) fn next_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn add(&mut self, row: impl FnOnce(Id) -> T) -> Id {
        let id = self.next_id();
        self.rows.insert(id, row(id));
        id
    }

    pub(super) fn get(&self, id: Id) -> Option<&T> {
        self.rows.get(&id)
    }

    pub(super) fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.rows.get_mut(&id)
    }

    pub(super) fn all(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.rows.values()
    }
}

pub(super) struct User {
    pub(super) id: Id,
    /// The account record's columns, under their own names.
    pub(super) record: Value,
    pub(super) password: String,
    pub(super) collection_order: Vec<Id>,
    pub(super) links_created: usize,
    pub(super) token_revoked: bool,
}

#[derive(Clone)]
pub(super) struct Member {
    pub(super) user_id: Id,
    pub(super) rights: Rights,
    pub(super) times: Times,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Collection {
    pub(super) id: Id,
    pub(super) name: String,
    pub(super) description: String,
    pub(super) icon: Option<String>,
    pub(super) icon_weight: Option<String>,
    pub(super) color: String,
    pub(super) parent_id: Option<Id>,
    pub(super) is_public: bool,
    pub(super) owner_id: Id,
    pub(super) created_by_id: Id,
    #[serde(flatten)]
    pub(super) times: Times,
    #[serde(skip)]
    pub(super) members: Vec<Member>,
    #[serde(skip)]
    pub(super) links: BTreeSet<Id>,
    /// Files cannot be moved into a collection whose folders on disk nothing has made yet.
    #[serde(skip)]
    pub(super) has_folder: bool,
    #[serde(skip)]
    pub(super) has_preview_folder: bool,
}

impl Collection {
    pub(super) fn member(&self, user: Id) -> Option<&Member> {
        self.members.iter().find(|member| member.user_id == user)
    }

    /// Whether `user` is the owner, or a member with the rights that `needed` asks for.
    pub(super) fn allows(&self, user: Id, needed: fn(Rights) -> bool) -> bool {
        self.owner_id == user
            || self
                .member(user)
                .is_some_and(|member| needed(member.rights))
    }

    pub(super) fn is_open_to(&self, user: Id) -> bool {
        self.allows(user, |_| true)
    }
}

#[derive(Default)]
pub(super) struct Link {
    pub(super) id: Id,
    pub(super) name: String,
    pub(super) kind: &'static str,
    pub(super) description: String,
    pub(super) created_by_id: Id,
    pub(super) collection_id: Id,
    pub(super) icon: Option<String>,
    pub(super) icon_weight: Option<String>,
    pub(super) color: Option<String>,
    pub(super) url: Option<String>,
    pub(super) archives: Archives,
    pub(super) client_side: bool,
    pub(super) indexed: bool,
    pub(super) import_date: Option<Stamp>,
    pub(super) times: Times,
    pub(super) tags: BTreeSet<Id>,
    pub(super) pinned_by: BTreeSet<Id>,
}

impl Link {
    /// Queues the link for indexing, which moves `updatedAt` too.
    pub(super) fn touch(&mut self, now: &Stamp) {
        self.indexed = false;
        self.times.updated_at = now.clone();
    }

    pub(super) fn set_pin(&mut self, user: Id, pinned: bool) {
        if pinned {
            self.pinned_by.insert(user);
        } else {
            self.pinned_by.remove(&user);
        }
    }
}

/// The archive settings of a tag, in the order of its row.
pub(super) const TAG_SETTINGS: [&str; 6] = [
    "archiveAsScreenshot",
    "archiveAsMonolith",
    "archiveAsPDF",
    "archiveAsReadable",
    "archiveAsWaybackMachine",
    "aiTag",
];

#[derive(Default)]
pub(super) struct Tag {
    pub(super) id: Id,
    pub(super) name: String,
    pub(super) owner_id: Id,
    /// Those of [`TAG_SETTINGS`] that were ever given.
    pub(super) settings: Map<String, Value>,
    pub(super) times: Times,
    pub(super) links: BTreeSet<Id>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Highlight {
    pub(super) id: Id,
    pub(super) color: String,
    pub(super) comment: Option<String>,
    pub(super) link_id: Id,
    pub(super) user_id: Id,
    pub(super) start_offset: i64,
    pub(super) end_offset: i64,
    pub(super) text: String,
    #[serde(flatten)]
    pub(super) times: Times,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Feed {
    pub(super) id: Id,
    pub(super) url: String,
    pub(super) name: String,
    pub(super) last_build_date: Option<Stamp>,
    pub(super) collection_id: Id,
    pub(super) owner_id: Id,
    #[serde(flatten)]
    pub(super) times: Times,
}

#[derive(Default)]
pub(super) struct Db {
    pub(super) options: Options,
    pub(super) users: Table<User>,
    pub(super) tokens: HashMap<String, Id>,
    pub(super) collections: Table<Collection>,
    pub(super) links: Table<Link>,
    pub(super) tags: Table<Tag>,
    pub(super) tag_ids: HashMap<(Id, String), Id>,
    pub(super) highlights: Table<Highlight>,
    pub(super) feeds: Table<Feed>,
    /// What Meilisearch knows, once its index exists.
    pub(super) index: Option<BTreeMap<Id, Document>>,
}

impl Db {
    pub(super) fn collection_of(&self, link: Id) -> Option<&Collection> {
        self.collections.get(self.links.get(link)?.collection_id)
    }

    pub(super) fn can_open(&self, user: Id, link: &Link) -> bool {
        self.collections
            .get(link.collection_id)
            .is_some_and(|collection| collection.is_open_to(user))
    }

    pub(super) fn tags_of<'a>(&'a self, link: &'a Link) -> impl Iterator<Item = &'a Tag> + Clone {
        link.tags.iter().filter_map(|&id| self.tags.get(id))
    }

    pub(super) fn links_in<'a>(
        &'a self,
        ids: &'a BTreeSet<Id>,
    ) -> impl Iterator<Item = &'a Link> + Clone {
        ids.iter().filter_map(|&id| self.links.get(id))
    }

    pub(super) fn is_over_quota(&self, user: Id, more: usize) -> bool {
        self.users
            .get(user)
            .is_some_and(|user| user.links_created + more > self.options.max_links)
    }

    pub(super) fn add_collection(
        &mut self,
        owner_id: Id,
        name: &str,
        parent_id: Option<Id>,
    ) -> &mut Collection {
        let id = self.collections.next_id();
        let (name, color) = (name.trim().to_owned(), "#0ea5e9".to_owned());
        let collection = Collection {
            id,
            name,
            color,
            parent_id,
            owner_id,
            created_by_id: owner_id,
            ..Collection::default()
        };
        self.collections.rows.entry(id).or_insert(collection)
    }

    /// Puts a collection at the end of the order in which its user's list comes.
    pub(super) fn list_last(&mut self, user: Id, collection: Id) {
        if let Some(user) = self.users.get_mut(user) {
            user.collection_order.push(collection);
        }
    }

    /// Stores a link; its tags belong to the owner of its collection.
    pub(super) fn add_link<'a>(
        &mut self,
        link: Link,
        tags: impl IntoIterator<Item = &'a str>,
    ) -> Id {
        if let Some(user) = self.users.get_mut(link.created_by_id) {
            user.links_created += 1;
        }
        let collection_id = link.collection_id;
        let id = self.links.add(|id| Link { id, ..link });
        if let Some(collection) = self.collections.get_mut(collection_id) {
            collection.links.insert(id);
            let owner = collection.owner_id;
            self.attach_tags(id, owner, tags);
        }
        id
    }

    pub(super) fn remove_link(&mut self, id: Id) -> Option<Link> {
        self.detach_tags(id);
        let link = self.links.rows.remove(&id)?;
        self.highlights
            .rows
            .retain(|_, highlight| highlight.link_id != id);
        if let Some(collection) = self.collections.get_mut(link.collection_id) {
            collection.links.remove(&id);
        }
        if let Some(user) = self.users.get_mut(link.created_by_id) {
            user.links_created -= 1;
        }
        if let Some(index) = &mut self.index {
            index.remove(&id);
        }
        Some(link)
    }

    pub(super) fn touch_links(&mut self, ids: &BTreeSet<Id>) {
        let now = now();
        for &id in ids {
            if let Some(link) = self.links.get_mut(id) {
                link.touch(&now);
            }
        }
    }

    /// The owner's tag of exactly this name, which is made if there is none.
    pub(super) fn tag_named(&mut self, owner_id: Id, name: &str) -> Id {
        let add = || {
            self.tags.add(|id| Tag {
                id,
                name: name.to_owned(),
                owner_id,
                ..Tag::default()
            })
        };
        *self
            .tag_ids
            .entry((owner_id, name.to_owned()))
            .or_insert_with(add)
    }

    pub(super) fn attach_tags<'a>(
        &mut self,
        link_id: Id,
        owner: Id,
        names: impl IntoIterator<Item = &'a str>,
    ) {
        for name in names {
            let tag_id = self.tag_named(owner, name);
            if let (Some(link), Some(tag)) =
                (self.links.get_mut(link_id), self.tags.get_mut(tag_id))
            {
                link.tags.insert(tag_id);
                tag.links.insert(link_id);
            }
        }
    }

    pub(super) fn detach_tags(&mut self, link_id: Id) {
        let tags = self
            .links
            .get_mut(link_id)
            .map(|link| std::mem::take(&mut link.tags));
        for id in tags.unwrap_or_default() {
            if let Some(tag) = self.tags.get_mut(id) {
                tag.links.remove(&link_id);
            }
        }
    }

    /// Removes a tag if it is `owner`'s.
    pub(super) fn remove_tag(&mut self, owner: Id, id: Id) -> Option<Tag> {
        self.tags.get(id).filter(|tag| tag.owner_id == owner)?;
        let tag = self.tags.rows.remove(&id)?;
        self.tag_ids.remove(&(owner, tag.name.clone()));
        for &link in &tag.links {
            if let Some(link) = self.links.get_mut(link) {
                link.tags.remove(&id);
            }
        }
        self.touch_links(&tag.links);
        Some(tag)
    }
}
