//! Brings the store up to date with Linkwarden, as far as a call needs it.
//!
//! [`Library::read`] is the way in. Every call compares the copy with the collections and the
//! newest links (`check`), and reads all links anew if that is not enough (`listing`). What lists
//! leave out is then read for the links that can match (`fill`, `details`, `highlights`).

mod check;
mod copies;
mod coverage;
mod details;
mod duplicates;
mod fill;
mod highlights;
mod job;
mod library;
mod links;
mod listing;
pub(crate) mod tags;

pub(crate) use check::read_tree;
pub(crate) use coverage::Coverage;
pub(crate) use fill::{Archives, Search};
pub(crate) use library::{Library, Touched, still_matches};
