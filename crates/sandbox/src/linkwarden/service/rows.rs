//! Links and tags as the routes write them. They stream, since an export holds tens of thousands.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::db::{Db, Link, TAG_SETTINGS, Tag};
use crate::linkwarden::{Id, Version};

/// Serialises whatever an iterator yields as an array.
pub(super) struct Each<I>(pub(super) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Each<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Which of a link's optional columns and relations a route includes.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) text: bool,
    pub(super) archives: bool,
    pub(super) tags: bool,
    pub(super) collection: bool,
    /// The user whose pin is shown.
    pub(super) pins_of: Option<Id>,
}

impl Shape {
    /// Every column and no relation.
    pub(super) const BARE: Self = Self {
        text: true,
        archives: true,
        tags: false,
        collection: false,
        pins_of: None,
    };

    pub(super) fn whole(pins_of: Option<Id>) -> Self {
        Self {
            tags: true,
            collection: true,
            pins_of,
            ..Self::BARE
        }
    }

    pub(super) fn without_text(self) -> Self {
        Self {
            text: false,
            ..self
        }
    }
}

pub(super) struct LinkRow<'a>(pub(super) &'a Db, pub(super) &'a Link, pub(super) Shape);

impl Serialize for LinkRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(db, link, shape) = self;
        let (archives, version) = (&link.archives, db.options.version);
        let mut row = serializer.serialize_map(None)?;
        row.serialize_entry("id", &link.id)?;
        row.serialize_entry("name", &link.name)?;
        row.serialize_entry("type", link.kind)?;
        row.serialize_entry("description", &link.description)?;
        row.serialize_entry("createdById", &link.created_by_id)?;
        row.serialize_entry("collectionId", &link.collection_id)?;
        row.serialize_entry("icon", &link.icon)?;
        row.serialize_entry("iconWeight", &link.icon_weight)?;
        row.serialize_entry("color", &link.color)?;
        row.serialize_entry("url", &link.url)?;
        if shape.text {
            row.serialize_entry(
                "textContent",
                &archives.article.as_ref().map(|article| article.one_line()),
            )?;
        }
        if shape.archives {
            row.serialize_entry("preview", &archives.preview)?;
            for (name, state) in ["image", "pdf", "readable", "monolith"]
                .into_iter()
                .zip(archives.copies())
            {
                row.serialize_entry(name, &state)?;
            }
        }
        if version >= Version(2, 12, 0) {
            row.serialize_entry("clientSide", &link.client_side)?;
        }
        row.serialize_entry("aiTagged", &false)?;
        if version >= Version(2, 14, 0) {
            row.serialize_entry("metaDescription", &archives.meta_description)?;
        }
        row.serialize_entry("indexVersion", &link.indexed.then_some(1))?;
        row.serialize_entry("lastPreserved", &archives.last_preserved)?;
        row.serialize_entry("importDate", &link.import_date)?;
        row.serialize_entry("createdAt", &link.times.created_at)?;
        row.serialize_entry("updatedAt", &link.times.updated_at)?;
        if shape.tags {
            row.serialize_entry(
                "tags",
                &Each(db.tags_of(link).map(|tag| TagRow::bare(db, tag))),
            )?;
        }
        if shape.collection {
            row.serialize_entry("collection", &db.collections.get(link.collection_id))?;
        }
        if let Some(user) = shape.pins_of {
            row.serialize_entry(
                "pinnedBy",
                link.pinned_by
                    .get(&user)
                    .map(|id| json!({ "id": id }))
                    .as_slice(),
            )?;
        }
        row.end()
    }
}

pub(super) struct TagRow<'a> {
    tag: &'a Tag,
    version: Version,
    counted: bool,
}

impl<'a> TagRow<'a> {
    pub(super) fn bare(db: &Db, tag: &'a Tag) -> Self {
        Self {
            tag,
            version: db.options.version,
            counted: false,
        }
    }

    pub(super) fn counted(db: &Db, tag: &'a Tag) -> Self {
        Self {
            counted: true,
            ..Self::bare(db, tag)
        }
    }
}

impl Serialize for TagRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tag = self.tag;
        let mut row = serializer.serialize_map(None)?;
        row.serialize_entry("id", &tag.id)?;
        row.serialize_entry("name", &tag.name)?;
        row.serialize_entry("ownerId", &tag.owner_id)?;
        for setting in TAG_SETTINGS {
            row.serialize_entry(setting, &tag.settings.get(setting))?;
        }
        if self.version >= Version(2, 13, 0) {
            row.serialize_entry("aiGenerated", &false)?;
        }
        row.serialize_entry("createdAt", &tag.times.created_at)?;
        row.serialize_entry("updatedAt", &tag.times.updated_at)?;
        if self.counted {
            row.serialize_entry("_count", &json!({ "links": tag.links.len() }))?;
        }
        row.end()
    }
}
