//! Linkwarden's routes and their quirks. Nothing here knows MCP.

mod ids;
mod records;

pub use ids::{CollectionId, FeedId, HighlightId, LinkId, TagId, UserId};
pub use records::{
    Account, ArchiveFormat, ArchiveState, Collection, Feed, Highlight, Link, Member, QueueCounts,
    Tag, TagSettings, WorkerStats, or_default,
};
