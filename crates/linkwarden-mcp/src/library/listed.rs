//! Links and collections as they appear in a list.

use jiff::tz::Offset;
use mcp_kit::shorten;
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Entry;
use super::tree::Tree;
use crate::api::{Collection, CollectionId, Link, LinkId};

const DESCRIPTION_CHARS: usize = 60;
const NAME_CHARS: usize = 200;

/// A link in a list.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedLink {
    /// The link's id.
    pub id: LinkId,
    /// Its title.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Absent for an uploaded file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The path of its collection.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub collection: String,
    /// The names of its tags.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The day it was first saved (UTC).
    pub saved: String,
    /// The start of its description.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Whether the account has pinned it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Where its article matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
}

impl ListedLink {
    /// Lists an entry of the library.
    pub fn new(entry: &Entry, tree: &Tree) -> Self {
        Self {
            id: entry.id,
            name: shorten(&entry.name, NAME_CHARS),
            url: entry.url.as_deref().map(str::to_owned),
            collection: tree.path(entry.collection_id),
            tags: entry.tags.iter().map(|tag| tag.name.to_string()).collect(),
            saved: Offset::UTC.to_datetime(entry.saved).date().to_string(),
            description: shorten(&entry.description, DESCRIPTION_CHARS),
            pinned: entry.pinned,
            passage: None,
        }
    }

    /// Lists a link as Linkwarden sent it. Its own collection stands in where `tree` lacks that.
    pub fn of_link(mut link: Link, tree: &Tree) -> Self {
        let embedded = link
            .collection
            .take()
            .filter(|own| tree.get(own.id).is_none());
        let mut listed = Self::new(&Entry::new(link), tree);
        if let Some(collection) = embedded {
            listed.collection = collection.name;
        }
        listed
    }
}

/// A collection in a list.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedCollection {
    /// The collection's id.
    pub id: CollectionId,
    /// Its own name.
    pub name: String,
    /// Its name after those of the collections above it.
    pub path: String,
    /// The links directly in it.
    pub link_count: u32,
    /// Its description, shortened in a list.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Whether anyone can read it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_public: bool,
    /// Whether it has members.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
}

impl ListedCollection {
    /// Lists a collection of `tree`.
    pub fn new(collection: &Collection, tree: &Tree) -> Self {
        Self {
            id: collection.id,
            name: collection.name.clone(),
            path: tree.path(collection.id),
            link_count: collection.link_count,
            description: shorten(&collection.description, DESCRIPTION_CHARS),
            is_public: collection.is_public,
            shared: !collection.members.is_empty(),
        }
    }
}
