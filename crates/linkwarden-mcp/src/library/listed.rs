//! A link as it appears in a list.

use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Entry;
use super::tree::Tree;
use crate::api::{Link, LinkId};

const DESCRIPTION_CHARS: usize = 100;
const NAME_CHARS: usize = 200;

/// A link in a list.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct ListedLink {
    /// The link's id.
    pub id: LinkId,
    /// Its title.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Absent for an uploaded file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The path of its collection.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub collection: String,
    /// The names of its tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The day it was first saved (UTC).
    pub saved: String,
    /// The start of its description.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Whether the account has pinned it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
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

/// `text`, or its first `max_chars` characters and an ellipsis.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
