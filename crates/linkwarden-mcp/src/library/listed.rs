//! Links and collections as they appear in a list.

use itertools::Itertools;
use jiff::tz::Offset;
use mcp_kit::{json_chars, one_line, shorten};
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Entry;
use super::tree::Tree;
use crate::api::{Collection, CollectionId, Link, LinkId};

const DESCRIPTION_CHARS: usize = 300;
const NAME_CHARS: usize = 200;

/// A link in a list.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedLink {
    /// The link's id.
    pub id: LinkId,
    /// Its title, on one line.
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
    /// Its description, which ends in `…` if there was no room for all of it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Whether the account has pinned it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Where its article or PDF matches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    /// The PDF's page that has the passage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<usize>,
    /// Up to three of its highlights, those that match first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<ListedHighlight>,
    /// What is wrong with its record in Linkwarden.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub odd: Option<String>,
    /// Its description, if that has been shortened.
    #[serde(skip)]
    whole_description: Option<String>,
}

/// A highlight in a list of links.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedHighlight {
    /// The passage that is marked.
    pub text: String,
    /// The user's comment on it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
}

impl ListedLink {
    /// Lists an entry of the library.
    pub fn new(entry: &Entry, tree: &Tree) -> Self {
        let is_long = entry.description.chars().nth(DESCRIPTION_CHARS).is_some();
        Self {
            id: entry.id,
            name: one_line(
                &entry.decoded_name().split_whitespace().join(" "),
                NAME_CHARS,
            ),
            url: entry.url.as_deref().map(str::to_owned),
            collection: tree.path(entry.collection_id),
            tags: entry.tags.iter().map(|tag| tag.name.to_string()).collect(),
            saved: Offset::UTC.to_datetime(entry.saved).date().to_string(),
            description: shorten(&entry.description, DESCRIPTION_CHARS),
            pinned: entry.pinned,
            passage: None,
            page: None,
            highlights: Vec::new(),
            odd: entry.oddity.as_deref().map(str::to_owned),
            whole_description: is_long.then(|| entry.description.to_string()),
        }
    }

    /// Gives links their whole descriptions, from the first on, with `room` more characters.
    pub fn show_whole<'a>(links: impl IntoIterator<Item = &'a mut Self>, mut room: usize) {
        for link in links {
            let more = |whole: &String| json_chars(whole).saturating_sub(DESCRIPTION_CHARS);
            if let Some(whole) = link.whole_description.take_if(|whole| more(whole) <= room) {
                room -= more(&whole);
                link.description = whole;
            }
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
