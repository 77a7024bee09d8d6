//! Arguments that several tools take.

use std::fmt::Display;

use mcp_kit::{ToolError, shorten};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Rustpad,
    pad::{MAX_CHARS, id::PadId, language, text::with_lf, version::Version},
};

/// The pad's id or share link.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Id(pub(crate) String);

impl Rustpad {
    pub(crate) fn pad_id(&self, input: &str) -> Result<PadId, ToolError> {
        PadId::parse(input, self.client.base_url()).map_err(|problem| bad("id", problem))
    }

    /// The key under which writes to one pad take turns, however its id is spelled.
    pub(in crate::tools) fn turn(&self, id: &Id) -> Option<String> {
        self.pad_id(&id.0).ok().map(|id| id.to_string())
    }

    pub(in crate::tools) fn link(&self, id: &PadId) -> String {
        format!("{}/#{id}", self.client.base_url())
    }
}

pub(in crate::tools) fn version(name: &str, input: &str) -> Result<Version, ToolError> {
    input.parse().map_err(|problem| bad(name, problem))
}

pub(in crate::tools) fn optional_version(
    name: &str,
    input: Option<&str>,
) -> Result<Option<Version>, ToolError> {
    input.map(|input| version(name, input)).transpose()
}

/// Text as a pad will hold it.
pub(in crate::tools) fn text(name: &str, input: String) -> Result<String, ToolError> {
    let text = if input.contains('\r') {
        with_lf(&input).into_owned()
    } else {
        input
    };
    match text.chars().count() {
        0..=MAX_CHARS => Ok(text),
        chars => Err(bad(
            name,
            format_args!("has {chars} characters, and a pad holds at most {MAX_CHARS}"),
        )),
    }
}

pub(in crate::tools) fn language(input: &str) -> Result<&'static str, ToolError> {
    language::resolve(&shorten(input, 60)).map_err(|problem| bad("language", problem))
}

fn bad(name: &str, problem: impl Display) -> ToolError {
    ToolError::argument(format!("`{name}` {problem}."))
}
