//! Everything about a pad that needs no network: its log, versions, diffs and merges.
//!
//! Rustpad counts code points. Only the log and the wire do so here; every other position is a
//! byte offset into a text that is at hand.

mod align;
mod buffer;
mod compose;
pub(crate) mod diff;
mod displaced;
pub(crate) mod draft;
pub(crate) mod edit;
pub(crate) mod find;
pub(crate) mod highlight;
pub(crate) mod id;
pub(crate) mod language;
pub(crate) mod log;
pub(crate) mod merge;
pub(crate) mod miss;
pub(crate) mod people;
pub(crate) mod preview;
pub(crate) mod receipt;
pub(crate) mod runs;
pub(crate) mod search;
pub(crate) mod state;
pub(crate) mod text;
pub(crate) mod typing;
pub(crate) mod version;
pub(crate) mod wipe;

#[cfg(test)]
pub(crate) mod tests;
