//! `get_document_info`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::{arguments::Id, report::CRLF};
use crate::{
    Rustpad,
    pad::{
        Pad,
        people::Cursor,
        text::{line_count, line_number},
    },
};

const MAX_PEOPLE: usize = 50;
/// The selected characters that are shown, of all people together.
const SELECTION_BUDGET: usize = 20_000;

pub(super) struct GetDocumentInfo;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    id: String,
    /// The share link.
    url: String,
    chars: usize,
    lines: usize,
    /// The number of edits in the pad's log.
    revision: usize,
    version: String,
    language: Option<String>,
    /// Who else has the pad open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    people: Vec<Person>,
    /// How many more are not listed.
    more_people: Option<usize>,
    note: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Person {
    name: String,
    /// The line of their cursor, from 1.
    line: Option<usize>,
    selection: Option<Selection>,
}

#[derive(Serialize, JsonSchema)]
struct Selection {
    text: String,
    offset: usize,
    chars: usize,
    /// Set if `text` is only the start. get_document with `offset` gives all of it.
    truncated: Option<bool>,
}

impl Tool for GetDocumentInfo {
    type Service = Rustpad;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "get_document_info",
        "Look at a pad",
        "A pad's link, size, version and language, and who has it open, with each person's line and selected text.",
    )
    .essential();

    async fn run(service: &Arc<Rustpad>, input: Input, _: &Call) -> Result<Output, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let lease = service.client.open(&id).await?;
        let (me, url) = (lease.me(), service.link(&id));
        let describe = move |pad: &Pad| {
            let head = pad.log.head();
            let others: Vec<_> = pad
                .people
                .named()
                .filter(|&(who, ..)| Some(who) != me)
                .collect();
            let selecting = others
                .iter()
                .filter(|(.., cursor)| cursor.selection.is_some())
                .count();
            let share = SELECTION_BUDGET / selecting.clamp(1, MAX_PEOPLE);
            let listed = others.iter().take(MAX_PEOPLE);
            Output {
                id: id.to_string(),
                url,
                chars: head.version.chars,
                lines: line_count(&head.text),
                revision: head.revision,
                version: head.version.to_string(),
                language: pad.language.clone(),
                people: listed
                    .map(|&(_, name, cursor)| person(name, cursor, &head.text, share))
                    .collect(),
                more_people: (others.len() > MAX_PEOPLE).then(|| others.len() - MAX_PEOPLE),
                note: pad.log.needs_mending().then_some(CRLF),
            }
        };
        Ok(lease.with_pad(0, describe).await)
    }
}

fn person(name: &str, cursor: Cursor, text: &str, max_chars: usize) -> Person {
    let selected = cursor.selection_in(text);
    let caret = cursor
        .caret_in(text)
        .or(selected.as_ref().map(|range| range.end));
    let selection = selected.map(|range| {
        let chars = text[range.clone()].chars().count();
        Selection {
            offset: text[..range.start].chars().count(),
            text: text[range].chars().take(max_chars).collect(),
            chars,
            truncated: (chars > max_chars).then_some(true),
        }
    });
    Person {
        name: name.to_owned(),
        line: caret.map(|at| line_number(text, at)),
        selection,
    }
}
