//! The order of the links that are closest to a question or to another link. Pure.

mod keywords;
mod order;
#[cfg(test)]
mod tests;

pub use keywords::{KeywordTable, Keywords};
pub use order::{Near, Nearness, SHORTLIST, best, dot, for_link, for_question, sharing_keywords};
