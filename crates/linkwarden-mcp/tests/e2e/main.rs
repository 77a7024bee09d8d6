//! Drives the real executable against the sandbox, or against the Linkwarden in
//! `LINKWARDEN_TEST_URL`. Tests that need the sandbox's switches always use it.

#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod audit;
mod catalogue;
mod framework;
mod instance;
mod meaning;
mod reading;
mod reading_files;
mod search;
mod stress;
mod support;
mod transfer;
mod writing;
