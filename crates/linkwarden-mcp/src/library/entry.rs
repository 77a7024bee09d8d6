//! A link as the library keeps it: small, and ready to be searched.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use html_escape::decode_html_entities;
use jiff::Timestamp;
use percent_encoding::percent_decode_str;

use super::duplicates::{UrlKey, domain};
use super::fold::fold;
use crate::api::{ArchiveState, CollectionId, Link, LinkId, Tag, TagId, UserId};

/// A link without its article and its looks.
#[derive(Debug, Clone, PartialEq)]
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
    pub tags: Box<[Arc<EntryTag>]>,
    /// Whether the account has pinned it.
    pub pinned: bool,
    /// When the user saved it, which is never after [`Entry::created`].
    pub saved: Timestamp,
    /// When Linkwarden made the row.
    pub created: Timestamp,
    /// When the row last changed.
    pub updated: Option<Timestamp>,
    /// What it shares with its duplicates.
    pub url_key: Option<UrlKey>,
    /// Its host, without `www.`.
    pub domain: Option<Box<str>>,
    /// The state of its archives. The export lacks it, so it may be filled in later.
    pub archives: OnceLock<Archives>,
    /// What Linkwarden says it is; see [`Entry::kind`].
    declared_kind: Kind,
    pub(super) folded: FoldedFields,
}

/// A tag on an [`Entry`].
#[derive(Debug, PartialEq, Eq)]
pub struct EntryTag {
    /// Its id.
    pub id: TagId,
    /// Its owner.
    pub owner_id: UserId,
    /// Its name.
    pub name: Box<str>,
    pub(super) folded: Box<str>,
}

/// The searchable fields. Where one has a second spelling, that follows on a line of its own.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct FoldedFields {
    pub name: Box<str>,
    pub url: Box<str>,
    pub description: Box<str>,
}

/// What a link points at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A web page.
    Url,
    /// A PDF.
    Pdf,
    /// An image.
    Image,
}

/// How far a link's archiving has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Archives {
    /// A file exists in at least one format.
    pub preserved: bool,
    /// The worker has yet to come to at least one format.
    pub waiting: bool,
    pdf: bool,
    image: bool,
}

impl Archives {
    /// The state of a link that did not come from the export.
    pub fn of(link: &Link) -> Self {
        Self {
            preserved: link.archives().into_iter().any(ArchiveState::is_stored),
            waiting: link.archives().contains(&&ArchiveState::Waiting),
            pdf: link.pdf.is_stored(),
            image: link.image.is_stored(),
        }
    }
}

impl Entry {
    /// The entry for a link that did not come from the export.
    pub fn new(link: Link) -> Self {
        let archives = Archives::of(&link).into();
        Self {
            archives,
            ..Self::exported(link, &mut TagPool::default())
        }
    }

    /// The entry for a link whose archive state is unknown.
    pub fn exported(mut link: Link, pool: &mut TagPool) -> Self {
        let created = link.created_at.unwrap_or_default();
        // A bookmarks file with a wrong time unit yields import dates far in the future.
        let saved = link.saved().unwrap_or_default();
        let saved = link.created_at.map_or(saved, |created| saved.min(created));
        let url = link.url.filter(|url| !url.trim().is_empty());
        let address = url.as_deref().unwrap_or_default();
        link.tags
            .sort_unstable_by(|a, b| (&a.name, a.id).cmp(&(&b.name, b.id)));
        Self {
            id: link.id,
            collection_id: link.collection_id,
            folded: FoldedFields {
                // Linkwarden stores the entities of a page or a bookmarks file undecoded.
                name: fold_both(&link.name, &decode_html_entities(&link.name)),
                url: fold_both(address, &percent_decode_str(address).decode_utf8_lossy()),
                description: fold_both(&link.description, &decode_html_entities(&link.description)),
            },
            url_key: UrlKey::new(address),
            domain: domain(address).map(Into::into),
            name: link.name.into(),
            url: url.map(Into::into),
            description: link.description.into(),
            tags: link.tags.into_iter().map(|tag| pool.share(tag)).collect(),
            pinned: link.pinned,
            saved,
            created,
            updated: link.updated_at,
            archives: OnceLock::new(),
            declared_kind: match link.kind.as_str() {
                "pdf" => Kind::Pdf,
                "image" => Kind::Image,
                _ => Kind::Url,
            },
        }
    }

    /// What it points at. An upload can be declared a web page, and then only its archives tell.
    pub fn kind(&self) -> Option<Kind> {
        if self.declared_kind != Kind::Url || self.url.is_some() {
            return Some(self.declared_kind);
        }
        self.archives.get().map(|archives| match archives {
            Archives { pdf: true, .. } => Kind::Pdf,
            Archives { image: true, .. } => Kind::Image,
            _ => Kind::Url,
        })
    }

    /// Whether both show the link in one state. Pins and tag names change without its row.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.updated.is_some()
            && (self.id, self.updated, self.collection_id)
                == (other.id, other.updated, other.collection_id)
            && (self.pinned, &self.tags, &self.folded) == (other.pinned, &other.tags, &other.folded)
    }

    /// The folded texts in which a word is looked for.
    pub(super) fn searched_fields(&self) -> impl Iterator<Item = &str> {
        let own = [
            &self.folded.name,
            &self.folded.url,
            &self.folded.description,
        ];
        own.into_iter()
            .chain(self.tags.iter().map(|tag| &tag.folded))
            .map(|field| &**field)
    }
}

fn fold_both(written: &str, decoded: &str) -> Box<str> {
    if written == decoded {
        fold(written).into()
    } else {
        format!("{}\n{}", fold(decoded), fold(written)).into()
    }
}

/// Lets the entries of one reading share their tags.
#[derive(Debug, Default)]
pub struct TagPool(HashMap<TagId, Arc<EntryTag>>);

impl TagPool {
    fn share(&mut self, tag: Tag) -> Arc<EntryTag> {
        let shared = self.0.entry(tag.id).or_insert_with(|| {
            Arc::new(EntryTag {
                id: tag.id,
                owner_id: tag.owner_id,
                folded: fold(&tag.name).into(),
                name: tag.name.into(),
            })
        });
        Arc::clone(shared)
    }
}
