//! A set of links as a file, in pieces that can be handed out page by page. Nothing here does I/O.

mod bookmarks;
pub(crate) mod cursor;
mod markdown;
mod records;

mod file;
mod piece;

pub(crate) use file::{Export, Format};
pub(crate) use records::without_formula_guard;
