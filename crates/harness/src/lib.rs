//! An MCP client that drives the real binaries, for tests, the demo and the benchmark.
//!
//! A [`Program`] says what to start and how; it gives a [`Client`], whose calls give an [`Outcome`].

pub mod catalogue;
mod client;
mod conformance;
mod dialog;
mod outcome;
mod process;
mod program;
pub mod reference;

pub use crate::{
    client::Client,
    dialog::{Dialog, OpenQuestion},
    outcome::Outcome,
    process::Process,
    program::{Era, Finished, HttpServer, Program},
};
