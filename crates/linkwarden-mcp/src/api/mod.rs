//! Linkwarden's routes and their quirks. Nothing here knows MCP.

mod account;
mod client;
mod collections;
mod error;
mod export;
mod ids;
mod link_writes;
mod links;
mod meilisearch;
mod records;
mod silence;
mod tags;
mod version;

pub use client::Api;
pub use collections::CollectionFields;
pub use error::{ApiError, Record, if_found};
pub use ids::{CollectionId, FeedId, HighlightId, LinkId, TagId, UserId};
pub use link_writes::{BulkEdit, BulkTarget, HighlightFields, LinkFields, trimmed};
pub use links::{Condition, LinkFilter};
pub use records::{
    Account, ArchiveFormat, ArchiveState, Collection, Feed, Highlight, Link, Member, Tag,
    TagSettings, WorkerStats,
};
pub use tags::TagOrder;
pub use version::Version;
