//! Linkwarden's routes and their quirks. Nothing here knows MCP.

mod account;
mod archives;
mod budget;
mod client;
mod collections;
mod error;
mod export;
mod ids;
mod import;
mod link_writes;
mod links;
mod meilisearch;
mod pager;
mod records;
mod storage;
mod tags;
mod version;

pub use client::{Api, REQUESTS_AT_ONCE};
pub use collections::CollectionFields;
pub use error::{ApiError, Record, if_found};
pub use ids::{CollectionId, FeedId, HighlightId, LinkId, TagId, UserId};
pub use import::{Bookmark, Placeholder, is_importable_tag};
pub use link_writes::{BulkEdit, HighlightFields, LinkFields, trimmed};
pub use links::{Condition, LinkFilter, USUAL_PAGE};
pub use records::{
    Account, ArchiveFormat, ArchiveState, Collection, Feed, Highlight, Link, Member, Tag,
    TagSettings,
};
pub use storage::check_prefix;
pub use tags::TagOrder;
pub use version::Version;
