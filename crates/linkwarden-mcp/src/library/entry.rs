//! A link as the library keeps it: small, and ready to be searched.

use std::borrow::Cow;
use std::sync::Arc;

use html_escape::decode_html_entities;
use jiff::Timestamp;
use mcp_kit::shorten;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::duplicates::{UrlKey, domain};
use super::fold::fold;
use crate::api::{ArchiveState, CollectionId, Link, LinkId, TagId, UserId};

/// Linkwarden's routes take 2,048. Only an import or its database can put more in a field.
const LONGEST_FIELD: usize = 100_000;

/// A link without its article and its looks. What derives from other fields is not serialised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its id.
    pub id: LinkId,
    /// The collection that holds it.
    pub collection_id: CollectionId,
    /// Its title, which may be empty.
    pub name: Box<str>,
    /// Absent for an uploaded file.
    pub url: Option<Box<str>>,
    /// The user's own note.
    pub description: Box<str>,
    /// Its tags, by name.
    pub tags: Vec<EntryTag>,
    /// Whether the account has pinned it.
    pub pinned: bool,
    /// When the user saved it, which is never after Linkwarden made the row.
    pub saved: Timestamp,
    /// When the row last changed.
    pub updated: Option<Timestamp>,
    /// The state of its archives. The export lacks it, so it may be filled in later.
    pub archives: Option<Archives>,
    /// What is wrong with its record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oddity: Option<Box<str>>,
    /// What Linkwarden says it is; see [`Entry::kind`].
    declared_kind: Kind,
    /// Whether one of its files was uploaded.
    has_upload: bool,
    /// Whether it was seen with another URL.
    had_other_url: bool,
    /// When the worker last finished with it.
    preserved: Option<Timestamp>,
    /// What it shares with its duplicates.
    #[serde(skip)]
    pub url_key: Option<UrlKey>,
    /// Its host, without `www.`.
    #[serde(skip)]
    pub domain: Option<Box<str>>,
    /// Its searchable fields.
    #[serde(skip)]
    pub folded: FoldedFields,
}

/// A tag on an [`Entry`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryTag {
    /// Its id.
    pub id: TagId,
    /// Its owner.
    pub owner_id: UserId,
    /// Its name.
    pub name: Box<str>,
    /// Its name, folded.
    #[serde(skip)]
    pub folded: Box<str>,
}

/// The searchable fields, one after the other on lines of their own, so that one pass searches all.
/// Where one has a second spelling, that follows on a further line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FoldedFields {
    all: Box<str>,
    /// Where the title, the URL and the description end. The tags follow.
    ends: [usize; 3],
}

impl FoldedFields {
    /// All of them.
    pub fn all(&self) -> &str {
        &self.all
    }

    /// The title.
    pub fn name(&self) -> &str {
        self.all.get(..self.ends[0]).unwrap_or_default()
    }

    /// The URL.
    pub fn url(&self) -> &str {
        self.all
            .get(self.ends[0] + 1..self.ends[1])
            .unwrap_or_default()
    }

    /// The description.
    pub fn description(&self) -> &str {
        self.all
            .get(self.ends[1] + 1..self.ends[2])
            .unwrap_or_default()
    }
}

/// What a link points at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// A web page.
    Url,
    /// A PDF.
    Pdf,
    /// An image.
    Image,
}

/// How far a link's archiving has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Archives {
    /// A file exists in at least one format.
    pub preserved: bool,
    /// The worker has yet to come to at least one format.
    pub waiting: bool,
    readable: bool,
    pdf: bool,
    image: bool,
}

/// Where the text of a link comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextSource {
    /// The article that Linkwarden extracted.
    Article,
    /// An uploaded or linked PDF.
    Pdf,
    /// It has none.
    Nothing,
}

impl Entry {
    /// The entry for a link that did not come from the export.
    pub fn new(link: Link) -> Self {
        let archives = Some(Archives {
            preserved: link.archives().into_iter().any(ArchiveState::is_stored),
            waiting: link.archives().contains(&&ArchiveState::Waiting),
            readable: link.readable.is_stored(),
            pdf: link.pdf.is_stored(),
            image: link.image.is_stored(),
        });
        Self {
            archives,
            ..Self::exported(link)
        }
    }

    /// The entry for a link whose archive state is unknown.
    pub fn exported(mut link: Link) -> Self {
        link.tags
            .sort_unstable_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        let cut = |text: &str| shorten(text, LONGEST_FIELD).into();
        let tags = link.tags.iter().map(|tag| EntryTag {
            id: tag.id,
            owner_id: tag.owner_id,
            name: tag.name.as_str().into(),
            folded: Box::default(),
        });
        let url = link.url.as_deref().filter(|url| !url.trim().is_empty());
        let entry = Self {
            id: link.id,
            collection_id: link.collection_id,
            name: cut(&link.name),
            url: url.map(cut),
            description: cut(&link.description),
            tags: tags.collect(),
            pinned: link.pinned,
            saved: link.saved().unwrap_or_default(),
            updated: link.updated_at,
            archives: None,
            oddity: link.oddity().map(Into::into),
            declared_kind: match link.kind.as_str() {
                "pdf" => Kind::Pdf,
                "image" => Kind::Image,
                _ => Kind::Url,
            },
            has_upload: link.client_side,
            had_other_url: false,
            preserved: link.last_preserved,
            url_key: None,
            domain: None,
            folded: FoldedFields::default(),
        };
        entry.with_derived_fields()
    }

    /// Reads what serialising an entry gave.
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(Self::with_derived_fields)
    }

    fn with_derived_fields(mut self) -> Self {
        let url = self.url.as_deref().unwrap_or_default();
        let mut all = String::new();
        let spellings = [
            (&*self.name, self.decoded_name()),
            (url, self.decoded_url()),
            (&*self.description, self.decoded_description()),
        ];
        let ends = spellings.map(|(written, decoded)| {
            if written != decoded {
                all.extend([&*fold(&decoded), "\n"]);
            }
            all.extend([&*fold(written), "\n"]);
            all.len() - 1
        });
        let parsed = url.trim().parse().ok();
        self.url_key = UrlKey::of_parsed(url, parsed.as_ref());
        self.domain = parsed.as_ref().and_then(domain).map(Into::into);
        for tag in &mut self.tags {
            tag.folded = fold(&tag.name).into();
            all.extend([&*tag.folded, "\n"]);
        }
        self.folded = FoldedFields {
            all: all.into(),
            ends,
        };
        self
    }

    /// Linkwarden stores the entities of a page or a bookmarks file undecoded.
    pub fn decoded_name(&self) -> Cow<'_, str> {
        decode_html_entities(&self.name)
    }

    /// See [`Entry::decoded_name`].
    pub fn decoded_description(&self) -> Cow<'_, str> {
        decode_html_entities(&self.description)
    }

    /// Its URL without `%` escapes, or nothing.
    pub fn decoded_url(&self) -> Cow<'_, str> {
        percent_decode_str(self.url.as_deref().unwrap_or_default()).decode_utf8_lossy()
    }

    /// What it points at. An upload can be declared a web page, and then only its archives tell.
    pub fn kind(&self) -> Option<Kind> {
        if self.declared_kind != Kind::Url || self.url.is_some() {
            return Some(self.declared_kind);
        }
        self.archives.map(|archives| match archives {
            Archives { pdf: true, .. } => Kind::Pdf,
            Archives { image: true, .. } => Kind::Image,
            _ => Kind::Url,
        })
    }

    /// Where its text comes from, if its archive state is known.
    ///
    /// A row keeps the old page's text after a change of URL, until a new article replaces it. So
    /// without a readable archive its text counts only as the last trace of a page that has died.
    pub fn text_source(&self) -> Option<TextSource> {
        // Any other PDF is the worker's print of a web page.
        let is_document = self.declared_kind == Kind::Pdf || self.url.is_none() || self.has_upload;
        self.archives.map(|archives| match archives {
            Archives { readable: true, .. } => TextSource::Article,
            Archives { pdf: true, .. } if is_document => TextSource::Pdf,
            Archives {
                preserved: false,
                waiting: false,
                ..
            } if !self.had_other_url => TextSource::Article,
            _ => TextSource::Nothing,
        })
    }

    /// The link with what only an `earlier` reading of it knows.
    pub fn following(self: &Arc<Self>, earlier: &Self) -> Arc<Self> {
        // The export lacks archive state, which cannot have changed if the row has not.
        let is_unchanged = self.updated.is_some() && self.updated == earlier.updated;
        let archives = self.archives.or(earlier.archives.filter(|_| is_unchanged));
        let had_other_url = earlier.had_other_url || self.url != earlier.url;
        if (archives, had_other_url) == (self.archives, self.had_other_url) {
            return Arc::clone(self);
        }
        Arc::new(Self {
            archives,
            had_other_url,
            ..Self::clone(self)
        })
    }

    /// Whether two states of one link have the same article or PDF.
    pub fn has_same_text_as(&self, other: &Self) -> bool {
        // An upload, and a capture that is under way, show only in the time of the last change.
        let changed = |link: &Self| match link.preserved {
            Some(preserved) if !link.has_upload && link.url.is_some() => Some(preserved),
            _ => link.updated,
        };
        let sources = self.text_source().zip(other.text_source());
        (&self.url, changed(self)) == (&other.url, changed(other))
            && sources.is_none_or(|(ours, theirs)| ours == theirs)
    }
}
