//! What can be known about a library without asking Linkwarden: names, duplicates and queries.

pub mod duplicates;
pub mod entry;
pub mod fold;
pub mod listed;
pub mod tags;
pub mod tree;
