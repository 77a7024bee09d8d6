//! The pad and the server that most of these tests start from.

use harness::Program;
use sandbox::rustpad::{Options, StandIn};
use serde_json::{Value, json};

use crate::support::program;

pub(super) const PAD: &str = "notes";

/// A stand-in whose pad says `old`, and the server for it.
pub(super) async fn pad_with_text() -> (StandIn, Program) {
    let pads = StandIn::start(Options::default()).unwrap();
    pads.write(PAD, "old").await.unwrap();
    let program = program(pads.url());
    (pads, program)
}

/// Arguments with which `set_document` must ask.
pub(super) fn rewrite() -> Value {
    json!({"id": PAD, "text": "new"})
}
