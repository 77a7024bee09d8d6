//! Linkwarden for tests: a stand-in or the real service, accounts on it, and pages to bookmark.

#![allow(
    clippy::indexing_slicing,
    reason = "reading from a JSON value by index gives null, and never panics"
)]

mod account;
pub(crate) mod article;
pub mod files;
mod instance;
mod markup;
mod new_link;
mod options;
mod pages;
mod read_back;
mod rights;
mod seed;
mod service;
mod stand_in;

pub use account::{Account, Exchange};
pub use instance::Instance;
pub use new_link::NewLink;
pub use options::{Options, Version};
pub use pages::{Page, Pages};
pub use read_back::{SavedCollection, SavedLink, SavedTag};
pub use rights::{Id, Rights};
pub use stand_in::StandIn;
