//! What can be known about a library without asking Linkwarden: names, duplicates and queries.

pub mod brevity;
pub mod duplicates;
pub mod entry;
pub mod fold;
pub mod hint;
pub mod listed;
pub mod matching;
pub mod order;
pub mod paging;
pub mod query;
pub mod rank;
mod segment;
pub mod shortcut;
pub mod snapshot;
pub mod spelling;
pub mod tags;
#[cfg(test)]
mod tests;
pub mod text_index;
pub mod tree;
pub mod words;
