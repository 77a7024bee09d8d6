//! `get_document_info`.

use std::{ops::Range, sync::Arc};

use mcp_kit::{Call, GuardedTool, Spec, Tool, ToolError, shorten};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::revert_document::RevertDocument;
use super::shared::{
    arguments::Id,
    report::{CRLF, join_notes},
};
use crate::{
    pad::{
        people::Cursor,
        state::Pad,
        text::{line_count, line_number},
        wipe,
    },
    server::Rustpad,
    write::RELOAD_TABS,
};

const MAX_PEOPLE: usize = 50;
/// The selected characters that are shown, of all people together.
const SELECTION_BUDGET: usize = 20_000;
/// The selections that are listed, of all people together.
const MAX_SELECTIONS: usize = 1_000;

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
    /// Set if someone has removed most of the text.
    version_before_wipe: Option<String>,
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Person {
    name: String,
    /// The line of their cursor, from 1.
    line: Option<usize>,
    /// Their first selection.
    selection: Option<Selection>,
    /// All of them, if they have several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    selections: Vec<Selection>,
    /// How many more are not listed.
    more_selections: Option<usize>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Selection {
    text: String,
    /// The line on which it starts.
    line: usize,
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
        let versions = service.versions(&id);
        let can_revert = service.tools.contains(&RevertDocument::SPEC.name());
        let describe = move |pad: &Pad| {
            let head = pad.log.head();
            let others: Vec<_> = pad
                .people
                .named()
                .filter(|&(who, ..)| Some(who) != me)
                .collect();
            let selecting = others
                .iter()
                .filter(|(.., cursor)| !cursor.selections.is_empty())
                .count();
            let selecting = selecting.clamp(1, MAX_PEOPLE);
            let wipe = wipe::latest(&pad.log);
            let on_wipe = wipe.as_ref().map(|(before, after)| {
                let restore = if can_revert {
                    format!("revert_document with it as to_version and from_version={} puts it back, and keeps what was typed since", after.version)
                } else {
                    "get_document with it as `version` gives that text".to_owned()
                };
                format!("Most or all of the text was removed at once. version_before_wipe has {} characters; {restore}.", before.version.chars)
            });
            let on_kept = (head.text.is_empty() && wipe.is_none())
                .then(|| versions.note_on_latest_kept())
                .flatten();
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
                    .map(|&(_, name, cursor)| person(name, cursor, &head.text, selecting))
                    .collect(),
                more_people: (others.len() > MAX_PEOPLE).then(|| others.len() - MAX_PEOPLE),
                version_before_wipe: wipe.map(|(before, _)| before.version.to_string()),
                note: join_notes([
                    pad.has_stale_tab().then_some(RELOAD_TABS),
                    on_wipe.as_deref(),
                    on_kept.as_deref(),
                    pad.log.needs_mending().then_some(CRLF),
                ]),
            }
        };
        Ok(lease.with_pad(0, describe).await)
    }
}

/// The limits are shared among the `selecting` people.
fn person(name: &str, cursor: &Cursor, text: &str, selecting: usize) -> Person {
    let share = MAX_SELECTIONS / selecting;
    let selected: Vec<_> = cursor.selections_in(text).take(share).collect();
    let unlisted = cursor.selections.len().saturating_sub(share);
    let caret = cursor
        .caret_in(text)
        .or(selected.first().map(|range| range.end));
    let max_chars = SELECTION_BUDGET / selecting / selected.len().max(1);
    let describe = |range: Range<usize>| {
        let chars = text[range.clone()].chars().count();
        Selection {
            line: line_number(text, range.start),
            offset: text[..range.start].chars().count(),
            text: shorten(&text[range], max_chars),
            chars,
            truncated: (chars > max_chars).then_some(true),
        }
    };
    let selections: Vec<_> = selected.into_iter().map(describe).collect();
    Person {
        name: name.to_owned(),
        line: caret.map(|at| line_number(text, at)),
        selection: selections.first().cloned(),
        selections: if selections.len() > 1 {
            selections
        } else {
            Vec::new()
        },
        more_selections: (unlisted > 0).then_some(unlisted),
    }
}
