//! Links in and out: export, import, backup, and what the bin shares with them.

pub(crate) mod backup;
mod contents;
pub(crate) mod dated;
pub(crate) mod dates;
mod disk;
pub(crate) mod export;
pub(crate) mod feeds;
pub(crate) mod files;
pub(crate) mod import;
pub(crate) mod limits;
mod retry;
pub(crate) mod temporary;

/// For a request that carries a large file or a batch of links.
pub(crate) const DEADLINE: std::time::Duration = std::time::Duration::from_secs(300);
