//! What a library is made of: links, collections, names and words. Nothing here does I/O.

pub mod duplicates;
pub mod entry;
pub mod fold;
pub mod language;
pub mod listed;
pub mod paging;
pub mod snapshot;
pub mod tags;
pub mod tree;
pub mod words;
