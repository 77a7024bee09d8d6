//! What both servers get from `mcp-kit`, tested through this one.

mod command_line;
mod dialogs;
mod http;
mod stdio;
mod tls;

use harness::Program;
use sandbox::rustpad::{Options, StandIn};
use serde_json::{Value, json};

use crate::support::program;

const PAD: &str = "notes";

/// A stand-in whose pad says `old`, and the server for it.
async fn pad_with_text() -> (StandIn, Program) {
    let pads = StandIn::start(Options::default()).unwrap();
    pads.write(PAD, "old").await.unwrap();
    let program = program(pads.url());
    (pads, program)
}

/// Arguments with which `set_document` must ask.
fn rewrite() -> Value {
    json!({"id": PAD, "text": "new"})
}
