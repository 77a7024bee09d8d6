//! Links in and out: export, import, backup, and what the bin shares with them.

#![allow(dead_code, reason = "the bin and the import are about to use these")]

pub(crate) mod dated;
pub(crate) mod dates;
mod disk;
pub(crate) mod export;
pub(crate) mod feeds;
pub(crate) mod files;
