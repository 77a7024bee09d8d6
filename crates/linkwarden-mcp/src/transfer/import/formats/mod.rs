//! One file for each format. All add rows to one `Source`.

pub(super) mod bookmarks;
pub(super) mod json;
pub(super) mod linkwarden;
pub(super) mod list;
pub(super) mod markdown;
pub(super) mod table;
