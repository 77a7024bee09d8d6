//! Linkwarden's rows, with the fields that we use.
//!
//! What every version sends is required, because a write built from a blanked reply would blank the
//! record. An odd value, such as a date out of range, fails nothing. Unknown fields are skipped.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::ids::{CollectionId, FeedId, HighlightId, LinkId, TagId, UserId};

/// No form in Linkwarden takes a text of this many bytes, but its importers do.
const ODD_TEXT_BYTES: usize = 1 << 20;

/// A date that must be there. One beyond the years that we can hold becomes the first or last.
fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    optional_date(deserializer)?
        .map(Some)
        .ok_or_else(|| D::Error::custom("a date is missing"))
}

fn optional_date<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Timestamp>, D::Error> {
    let text = Option::<Cow<'_, str>>::deserialize(deserializer)?;
    Ok(text.map(|text| match text.parse() {
        Ok(date) => date,
        Err(_) if text.starts_with('-') => Timestamp::MIN,
        Err(_) => Timestamp::MAX,
    }))
}

/// Reads null as the type's default. Pair it with `#[serde(default)]`.
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// `pinnedBy` holds the caller or nobody.
fn has_entries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    or_default(deserializer).map(|entries: Vec<IgnoredAny>| !entries.is_empty())
}

fn link_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    #[derive(Deserialize, Default)]
    struct Count {
        links: Option<u32>,
    }
    or_default(deserializer).map(|count: Count| count.links.unwrap_or(0))
}

/// A tag or collection from its own routes, where its count must be there: taking that for zero
/// would hide what a deletion loses. Inside a link it has none.
#[derive(Deserialize)]
pub(super) struct Counted<T> {
    #[serde(flatten)]
    pub record: T,
    #[serde(rename = "_count")]
    pub count: Count,
}

#[derive(Deserialize)]
pub(super) struct Count {
    pub links: u32,
}

/// A bookmark.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// Its id.
    pub id: LinkId,
    /// The collection that holds it.
    pub collection_id: CollectionId,
    /// Its title, which may be empty.
    pub name: String,
    /// Absent for an uploaded file.
    pub url: Option<String>,
    /// The user's own note.
    pub description: String,
    /// `url`, `pdf` or `image`. An uploaded PDF can say `url`, so go by [`Link::pdf`].
    #[serde(rename = "type", default, deserialize_with = "or_default")]
    pub kind: String,
    /// Its tags, without link counts.
    pub tags: Vec<Tag>,
    /// Its collection, without members or link count. The export leaves it out.
    pub collection: Option<Collection>,
    /// Whether the caller has pinned it. The export does not say so here.
    #[serde(rename = "pinnedBy", default, deserialize_with = "has_entries")]
    pub pinned: bool,
    /// The name of its icon.
    pub icon: Option<String>,
    /// The weight of its icon.
    pub icon_weight: Option<String>,
    /// The colour of its icon.
    pub color: Option<String>,
    /// The article with its white space collapsed. Search pages and the export leave it out.
    pub text_content: Option<String>,
    /// The description that the page gives of itself.
    pub meta_description: Option<String>,
    /// The screenshot, or the saved image.
    #[serde(default)]
    pub image: ArchiveState,
    /// The PDF.
    #[serde(default)]
    pub pdf: ArchiveState,
    /// The readable article.
    #[serde(default)]
    pub readable: ArchiveState,
    /// The single-file HTML copy.
    #[serde(default)]
    pub monolith: ArchiveState,
    /// The thumbnail.
    #[serde(default)]
    pub preview: ArchiveState,
    /// Whether an archive was uploaded and not captured by the server. Before 2.12.0 nothing tells.
    #[serde(default, deserialize_with = "or_default")]
    pub client_side: bool,
    /// When the worker last finished with it.
    #[serde(default, deserialize_with = "optional_date")]
    pub last_preserved: Option<Timestamp>,
    /// When it was first saved elsewhere, if it was imported.
    #[serde(default, deserialize_with = "optional_date")]
    pub import_date: Option<Timestamp>,
    /// When the row was made.
    #[serde(deserialize_with = "date")]
    pub created_at: Option<Timestamp>,
    /// When the row last changed. The worker moves it too, so it does not mean "edited".
    #[serde(default, deserialize_with = "optional_date")]
    pub updated_at: Option<Timestamp>,
}

impl Link {
    /// When the user saved it: an imported link's `createdAt` is only the time of the import. A file
    /// with a wrong unit of time yields dates far in the future, which count as that time.
    pub fn saved(&self) -> Option<Timestamp> {
        let imported = self.import_date.filter(|date| *date != Timestamp::MIN);
        imported.into_iter().chain(self.created_at).min()
    }

    /// What is odd about it, as a clause.
    pub fn oddity(&self) -> Option<&'static str> {
        if self.name.len() + self.description.len() > ODD_TEXT_BYTES {
            Some("its title or note is over 1 MB")
        } else if [Some(Timestamp::MIN), Some(Timestamp::MAX)].contains(&self.import_date) {
            Some("its date is out of range")
        } else {
            None
        }
    }

    /// Whether a file exists in any format.
    pub fn has_files(&self) -> bool {
        self.archives().into_iter().any(ArchiveState::is_stored)
    }

    /// The state of each of the four archive formats.
    pub fn archives(&self) -> [&ArchiveState; 4] {
        [&self.image, &self.pdf, &self.readable, &self.monolith]
    }

    /// The format under which the image is stored, if one is.
    pub fn image_format(&self) -> Option<ArchiveFormat> {
        match &self.image {
            ArchiveState::Stored(path) if path.ends_with("png") => Some(ArchiveFormat::Png),
            ArchiveState::Stored(_) => Some(ArchiveFormat::Jpeg),
            ArchiveState::Waiting | ArchiveState::Unavailable => None,
        }
    }
}

/// How far one archive format of a link has come.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Option<String>")]
pub enum ArchiveState {
    /// The worker has not come to it yet.
    #[default]
    Waiting,
    /// It failed, or is switched off.
    Unavailable,
    /// A file exists. The path is not a URL, and goes stale when the link moves.
    Stored(String),
}

impl ArchiveState {
    /// Whether a file exists.
    pub fn is_stored(&self) -> bool {
        matches!(self, Self::Stored(_))
    }
}

impl From<Option<String>> for ArchiveState {
    fn from(field: Option<String>) -> Self {
        match field {
            Some(word) if word == "unavailable" => Self::Unavailable,
            Some(path) if !path.is_empty() && path != "pending" => Self::Stored(path),
            _ => Self::Waiting,
        }
    }
}

/// The kinds of archive file, numbered as the API numbers them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ArchiveFormat {
    /// A saved PNG image.
    Png = 0,
    /// A screenshot, or a saved JPEG image.
    Jpeg = 1,
    /// A PDF.
    Pdf = 2,
    /// The article, as Readability's JSON.
    Readable = 3,
    /// The page as one HTML file.
    Monolith = 4,
}

/// A folder of links. Names need not be unique, and parents can form a cycle.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Collection {
    /// Its id.
    pub id: CollectionId,
    /// Its owner, who also owns the tags of its links.
    pub owner_id: UserId,
    /// Its name, which may be blank.
    pub name: String,
    /// Its description.
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    /// Its colour.
    #[serde(default, deserialize_with = "or_default")]
    pub color: String,
    /// The name of its icon.
    pub icon: Option<String>,
    /// The weight of its icon.
    pub icon_weight: Option<String>,
    /// Its parent, which the caller may be unable to see.
    pub parent_id: Option<CollectionId>,
    /// Whether anyone can read it. Children do not inherit this.
    #[serde(default, deserialize_with = "or_default")]
    pub is_public: bool,
    /// Those it is shared with.
    #[serde(default, deserialize_with = "or_default")]
    pub members: Vec<Member>,
    /// The links directly in it.
    #[serde(rename = "_count", default, deserialize_with = "link_count")]
    pub link_count: u32,
    /// When it was made.
    pub created_at: Option<Timestamp>,
}

/// An account's rights in a collection that is shared with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    /// The account.
    pub user_id: UserId,
    /// May add links.
    #[serde(default, deserialize_with = "or_default")]
    pub can_create: bool,
    /// May edit links.
    #[serde(default, deserialize_with = "or_default")]
    pub can_update: bool,
    /// May delete links.
    #[serde(default, deserialize_with = "or_default")]
    pub can_delete: bool,
}

/// A label. Its name is unique for its owner, letter case included.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tag {
    /// Its id.
    pub id: TagId,
    /// Its owner. A member also sees the tags of the collection's owner.
    pub owner_id: UserId,
    /// Its name.
    pub name: String,
    /// The links that carry it, on the tag routes only.
    #[serde(rename = "_count", default, deserialize_with = "link_count")]
    pub link_count: u32,
    /// How its links are archived.
    #[serde(flatten)]
    pub settings: TagSettings,
}

/// A tag's archive settings. `None` inherits the account's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TagSettings {
    /// Take a screenshot.
    pub archive_as_screenshot: Option<bool>,
    /// Keep a single-file HTML copy.
    pub archive_as_monolith: Option<bool>,
    /// Keep a PDF.
    #[serde(rename = "archiveAsPDF")]
    pub archive_as_pdf: Option<bool>,
    /// Keep the readable article.
    pub archive_as_readable: Option<bool>,
    /// Send the page to the Wayback Machine.
    pub archive_as_wayback_machine: Option<bool>,
    /// Let Linkwarden's model tag the link.
    pub ai_tag: Option<bool>,
}

/// A passage that the caller has marked in an article.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Highlight {
    /// Its id.
    pub id: HighlightId,
    /// Where it starts, in UTF-16 units of the readable HTML's text.
    pub start_offset: i64,
    /// Where it ends.
    pub end_offset: i64,
    /// The passage.
    pub text: String,
    /// Its colour. The reader knows yellow, red, blue and green.
    pub color: String,
    /// The user's comment, or empty.
    #[serde(default, deserialize_with = "or_default")]
    pub comment: String,
}

/// An RSS subscription.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Feed {
    /// Its id.
    pub id: FeedId,
    /// The collection that its items are saved to.
    pub collection_id: CollectionId,
    /// Its name, unique for the account.
    pub name: String,
    /// The feed's address.
    pub url: String,
    /// The date of the newest item saved.
    #[serde(default, deserialize_with = "optional_date")]
    pub last_build_date: Option<Timestamp>,
}

/// The account behind the token. Its e-mail address is never read.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    /// Its id.
    pub id: UserId,
    /// When it was made, which tells it from an earlier account with the same id.
    pub created_at: String,
    /// Its login name.
    pub username: Option<String>,
    /// Its display name.
    pub name: Option<String>,
    /// Whether Linkwarden itself refuses a URL that is saved already.
    #[serde(default, deserialize_with = "or_default")]
    pub prevent_duplicate_links: bool,
    /// Takes a screenshot by default.
    #[serde(default, deserialize_with = "or_default")]
    pub archive_as_screenshot: bool,
    /// Keeps a single-file HTML copy by default.
    #[serde(default, deserialize_with = "or_default")]
    pub archive_as_monolith: bool,
    /// Keeps a PDF by default.
    #[serde(rename = "archiveAsPDF", default, deserialize_with = "or_default")]
    pub archive_as_pdf: bool,
    /// Keeps the readable article by default.
    #[serde(default, deserialize_with = "or_default")]
    pub archive_as_readable: bool,
    /// Sends pages to the Wayback Machine by default.
    #[serde(default, deserialize_with = "or_default")]
    pub archive_as_wayback_machine: bool,
    /// `DISABLED`, `GENERATE`, `EXISTING` or `PREDEFINED`.
    pub ai_tagging_method: Option<String>,
}

/// The background worker's queues, for the whole server.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct WorkerStats {
    /// Archiving.
    pub link: QueueCounts,
    /// Meilisearch indexing, which stays pending for ever without Meilisearch.
    pub search: QueueCounts,
}

/// The links in each state of one queue.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct QueueCounts {
    /// Still to do.
    pub pending: u64,
    /// Finished.
    pub done: u64,
    /// Given up on.
    #[serde(default, deserialize_with = "or_default")]
    pub failed: u64,
}
