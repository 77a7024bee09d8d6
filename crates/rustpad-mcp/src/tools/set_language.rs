//! `set_language`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    report::Written,
};
use crate::server::Rustpad;

pub(super) struct SetLanguage;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// Such as markdown, python, c++ or plaintext.
    language: String,
}

impl Tool for SetLanguage {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    const SPEC: Spec = Spec::write(
        "set_language",
        "Set a pad's language",
        "Set a pad's syntax highlighting, for everyone in it.",
    )
    .idempotent();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Written, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let language = arguments::language(&input.language)?;
        let written = service.written(&id, &service.write_language(&id, call, language).await?);
        Ok(Written {
            language: Some(language),
            ..written
        })
    }
}
