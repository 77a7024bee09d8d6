//! Puts either server through faults, oversized input and long use.
//!
//! A server's tests describe a [`Scene`], and hand it to [`matrix`], [`limits`] and [`soak`].

#![allow(
    clippy::indexing_slicing,
    reason = "reading from a JSON value by index gives null, and never panics"
)]

pub mod limits;
pub mod matrix;
mod scene;
pub mod soak;

pub use scene::{Case, Cost, Facts, Scene};
