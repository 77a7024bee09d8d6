//! Arguments that several tools take.

use std::fmt::Display;

use mcp_kit::{ToolError, shorten};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::pad::{
    language,
    text::{MAX_CHARS, has_cr, with_lf},
    version::Version,
};

/// The pad's id or share link.
#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Id(pub(crate) String);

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
    let text = if has_cr(&input) {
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

/// Lines count from 1, so 0 is a placeholder for none.
pub(in crate::tools) fn line(input: Option<usize>) -> Option<usize> {
    input.filter(|&line| line > 0)
}

pub(in crate::tools) fn language(input: &str) -> Result<&'static str, ToolError> {
    language::resolve(&shorten(input, 60)).map_err(|problem| bad("language", problem))
}

fn bad(name: &str, problem: impl Display) -> ToolError {
    ToolError::argument(format!("`{name}` {problem}."))
}
