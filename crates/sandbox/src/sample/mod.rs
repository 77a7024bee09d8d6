//! Invented data: a small library and pad to show, and libraries of any size to measure with.
//!
//! Hand the links to [`Account::import`](crate::linkwarden::Account::import). Their URLs are all on the page server.

mod demo;
mod generated;
mod words;

pub use demo::{PAD, demo_library};
pub use generated::{Size, large_library};
