//! `edit_document`.

use std::sync::Arc;

use mcp_kit::{Call, Document, Spec, Tool, ToolError, offload};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    refusals::{ambiguous, no_match},
    report::with_diff,
};
use crate::{
    pad::{
        diff,
        edit::Edit,
        search::{Haystack, replacing},
        state::Pad,
        text::excerpt,
    },
    server::Rustpad,
};

pub(super) struct EditDocument;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// Each search is looked for in the present text, not in the result of an earlier edit.
    #[schemars(length(min = 1, max = 200))]
    edits: Vec<Replacement>,
}

#[derive(Deserialize, JsonSchema)]
struct Replacement {
    /// Exact text that occurs once.
    #[schemars(length(min = 1))]
    search: String,
    /// What takes its place. "" deletes it.
    replace: String,
}

impl Tool for EditDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Document;
    const SPEC: Spec = Spec::write(
        "edit_document",
        "Make several edits to a pad",
        "Make several exact replacements in a pad as one edit: all or none. Returns the diff.",
    )
    .destructive()
    .extra();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Document, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let checked = input.edits.into_iter().enumerate().map(|(index, edit)| {
            let search = arguments::text(&format!("edits[{index}].search"), edit.search)?;
            Ok(Replacement {
                search,
                replace: arguments::text(&format!("edits[{index}].replace"), edit.replace)?,
            })
        });
        let edits = checked.collect::<Result<Vec<_>, ToolError>>()?;
        let input_bytes = edits
            .iter()
            .map(|edit| edit.search.len() + edit.replace.len())
            .sum();
        let outcome = service
            .write_named(&id, call, input_bytes, move |pad| as_one_edit(pad, &edits))
            .await?;

        let written = service.written(&id, &outcome);
        let mut header = Document::new()
            .field("id", written.id)
            .field("url", written.url)
            .field("version", written.version)
            .field("previous_version", written.previous_version);
        if let Some(note) = written.note {
            header = header.notice("note", note);
        }
        for name in written.moved_cursors {
            header = header.quoted("moved_cursor", name);
        }
        if let Some(lines) = written.overlap {
            header = header.quoted("overlap", lines);
        }
        let (before, after) = (outcome.receipt.before, outcome.receipt.after);
        let diff = offload(before.text.len() + after.text.len(), move || {
            diff::unified(&before.text, &after.text)
        })
        .await;
        with_diff(header, &diff, call)
    }
}

fn as_one_edit(pad: &Pad, edits: &[Replacement]) -> Result<Edit, ToolError> {
    let head = pad.log.head();
    let haystack = Haystack::new(&head.text);
    let mut places = Vec::new();
    for (index, edit) in edits.iter().enumerate() {
        let name = format!("edits[{index}].search");
        let error = match haystack.candidates(&edit.search).as_slice() {
            [place] => {
                places.push((place.clone(), index, edit.replace.as_str()));
                continue;
            }
            [] => no_match(pad, &name, &edit.search),
            several => ambiguous(&head.text, &name, several, ""),
        };
        let later = edits.iter().enumerate().skip(index + 1);
        let failing = later.filter(|(_, edit)| haystack.candidates(&edit.search).len() != 1);
        return Err(
            match failing
                .map(|(index, _)| format!("edits[{index}]"))
                .collect::<Vec<_>>()
                .as_slice()
            {
                [] => error,
                others => error.and(&format!(
                    "These do not match exactly once either: {}.",
                    others.join(", ")
                )),
            },
        );
    }
    places.sort_by_key(|(place, ..)| place.start);
    let mut neighbours = places.iter().zip(places.iter().skip(1));
    if let Some(((left, a, _), (right, b, _))) =
        neighbours.find(|((left, ..), (right, ..))| right.start < left.end)
    {
        let error = ToolError::new(format!(
            "`edits[{a}]` and `edits[{b}]` overlap. Join them into one."
        ));
        return Err(error.quoting(excerpt(&head.text, &[left.clone(), right.clone()])));
    }
    Ok(replacing(
        &head.text,
        places
            .into_iter()
            .map(|(place, _, replace)| (place, replace)),
    ))
}
