//! The stored reading of all tags.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::error::StoreError;
use super::replica::{Replica, expiry, fact, set_fact};
use crate::api::{CollectionId, Tag, TagId, TagSettings, UserId};

const LISTING: &str = "tags";
const EXPIRED_AT: &str = "tags_expired_at";

/// Every tag that the account could see.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TagListing {
    pub began: Timestamp,
    pub ended: Timestamp,
    /// How many links each collection had. Others' tags show only through a collection.
    pub link_counts: BTreeMap<CollectionId, u32>,
    tags: Vec<(TagId, UserId, String, u32, TagSettings)>,
}

impl TagListing {
    pub fn new(
        began: Timestamp,
        link_counts: BTreeMap<CollectionId, u32>,
        tags: impl IntoIterator<Item = Tag>,
    ) -> Self {
        let row = |tag: Tag| (tag.id, tag.owner_id, tag.name, tag.link_count, tag.settings);
        Self {
            began,
            ended: Timestamp::now(),
            link_counts,
            tags: tags.into_iter().map(row).collect(),
        }
    }

    pub fn into_tags(self) -> BTreeMap<TagId, Tag> {
        let tag = |(id, owner_id, name, link_count, settings)| Tag {
            id,
            owner_id,
            name,
            link_count,
            settings,
        };
        let tags = self.tags.into_iter().map(tag);
        tags.map(|tag| (tag.id, tag)).collect()
    }
}

impl Replica {
    /// The last reading, unless it has been expired.
    pub fn tag_listing(&self) -> Result<Option<TagListing>, StoreError> {
        self.read(|db| {
            let listing = fact::<TagListing>(db, LISTING)?;
            let expired = expiry(db, EXPIRED_AT)?;
            Ok(listing.filter(|listing| expired.is_none_or(|at| at <= listing.began)))
        })
    }

    pub fn put_tag_listing(&self, listing: &TagListing) -> Result<(), StoreError> {
        self.write(|db| set_fact(db, LISTING, listing))
    }

    /// Says that any tag may have changed, so that no reading begun before now will do.
    pub fn expire_tag_listing(&self) -> Result<(), StoreError> {
        self.write(|db| set_fact(db, EXPIRED_AT, &Timestamp::now()))
    }
}
