//! Everything about a pad that needs no network: its log, versions, diffs and merges.
//!
//! Rustpad counts code points. Only the log and the wire do so here; every other position is a
//! byte offset into a text that is at hand.

mod align;
mod buffer;
mod compose;
pub(crate) mod diff;
pub(crate) mod draft;
pub(crate) mod edit;
pub(crate) mod find;
pub(crate) mod id;
pub(crate) mod language;
pub(crate) mod log;
pub(crate) mod merge;
pub(crate) mod miss;
pub(crate) mod people;
pub(crate) mod receipt;
pub(crate) mod runs;
pub(crate) mod search;
pub(crate) mod text;
pub(crate) mod version;

#[cfg(test)]
pub(crate) mod tests;

/// The most code points that Rustpad lets a pad hold.
pub(crate) const MAX_CHARS: usize = 256 * 1024;

/// A pad as one connection knows it.
#[derive(Default)]
pub(crate) struct Pad {
    pub(crate) log: log::Log,
    pub(crate) people: people::People,
    pub(crate) language: Option<String>,
}
