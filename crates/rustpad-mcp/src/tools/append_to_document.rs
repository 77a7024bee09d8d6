//! `append_to_document`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    report::{Written, join_notes},
};
use crate::{
    pad::{edit::Edit, state::Pad},
    server::Rustpad,
};

/// A mistyped id opens a new pad.
const WAS_EMPTY: &str =
    "The pad was empty, unknown or expired. If it should have had text, check `id`.";

pub(super) struct AppendToDocument;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// Added verbatim: start with a line break to begin a new line.
    #[schemars(length(min = 1))]
    text: String,
}

impl Tool for AppendToDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    const SPEC: Spec = Spec::write(
        "append_to_document",
        "Append to a pad",
        "Add text at the end of a pad, leaving the rest as it is.",
    )
    .essential();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Written, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let text = arguments::text("text", input.text)?;
        let input_bytes = text.len();
        let at_the_end = move |pad: &Pad| {
            let end = pad.log.head().text.len();
            Ok(Edit::single(end..end, &text))
        };
        let outcome = service
            .write_named(&id, call, input_bytes, at_the_end)
            .await?;
        let mut written = service.written(&id, &outcome);
        let on_empty = outcome.receipt.before.text.is_empty().then_some(WAS_EMPTY);
        written.note = join_notes([on_empty, written.note.as_deref()]);
        Ok(written)
    }
}
