//! Drives the real executable against the sandbox, or against the Rustpad in `RUSTPAD_TEST_URL`.
//! The tests in `faults` and `restarts` need the sandbox's switches, and always use it.

#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod approvals;
mod catalogue;
mod chaos;
mod faults;
mod framework;
mod history;
mod kept;
mod network;
mod output;
mod people;
mod proxy;
mod reading;
mod restarts;
mod searching;
mod showing;
mod stress;
mod support;
mod sync;
mod typing;
mod wipes;
mod writing;
