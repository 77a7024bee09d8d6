//! `create_document`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    report::{Written, join_notes},
};
use crate::{
    pad::{edit::Edit, id::PadId, state::Pad},
    server::Rustpad,
};

pub(super) struct CreateDocument;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// Leave it out for an unguessable one: anyone who knows a pad's id can read and edit it.
    id: Option<Id>,
    /// The pad's first text.
    #[serde(default)]
    text: String,
    /// The syntax highlighting, such as markdown or python.
    language: Option<String>,
}

impl Tool for CreateDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    const SPEC: Spec = Spec::write(
        "create_document",
        "Create a pad",
        "Create a pad and return its share link. Refuses a pad that has text.",
    )
    .essential();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.as_ref()?.0)
    }

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Written, ToolError> {
        let id = match &input.id {
            Some(id) => service.pad_id(&id.0)?,
            None => {
                PadId::random().map_err(|error| ToolError::new(format!("{error} Pass an `id`.")))?
            }
        };
        let language = input
            .language
            .as_deref()
            .map(arguments::language)
            .transpose()?;
        let text = arguments::text("text", input.text)?;
        let input_bytes = text.len();
        let into_empty = move |pad: &Pad| match pad.log.head().version {
            version if version.chars == 0 => Ok(Edit::single(0..0, &text)),
            version => Err(ToolError::new(format!(
                "That pad already has {} characters of text (version {version}). Choose another `id` \
                 or leave it out, or edit the pad instead.",
                version.chars
            ))),
        };
        let outcome = service
            .write_named(&id, call, input_bytes, into_empty)
            .await;
        let outcome = outcome.map_err(|error| match input.id {
            Some(_) => error,
            // The text may have landed in a pad whose id the caller has never seen.
            None => error.and(&format!("The id chosen for the pad was {id}.")),
        })?;
        let mut written = service.written(&id, &outcome);
        if let Some(language) = language {
            match service.write_language(&id, call, language).await {
                Ok(_) => written.language = Some(language),
                Err(_) => {
                    let unset =
                        "The pad was created, but its language may not be set. Call set_language.";
                    written.note = join_notes([written.note.as_deref(), Some(unset)]);
                }
            }
        }
        Ok(written)
    }
}
