//! The query language, matching, ranking, spelling and counts. It reads the store, never the network.

pub mod answer;
mod filters;
pub mod groups;
pub mod hint;
pub mod matching;
pub mod order;
mod parse;
mod passage;
pub mod query;
mod question;
mod rank;
mod relevance;
mod spelling;
#[cfg(test)]
mod tests;
pub mod view;
