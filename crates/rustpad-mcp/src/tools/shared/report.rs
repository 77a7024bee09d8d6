//! What the tools say about a pad and about a write.

use mcp_kit::{Call, Document, Slice, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    pad::id::PadId,
    server::Rustpad,
    write::{Outcome, RELOAD_TABS},
};

pub(in crate::tools) const CRLF: &str = "CRLF line ends were written to this pad, which makes \
    browsers lose people's edits. set_document with the same text mends it.";
const MERGED: &str = "Other people's edits were kept beside this one. Read the pad before you \
    rewrite it from this version.";
const OVERLAP: &str = "Someone edited the same place meanwhile. Both edits were kept, which may \
    read wrongly: check `overlap`.";

const INTERRUPTED: &str = "Someone was still typing there after a wait for a pause, so this edit may \
    have split their sentence. Read the pad.";

#[derive(Serialize, JsonSchema)]
pub(crate) struct Written {
    pub(in crate::tools) id: String,
    /// The share link.
    pub(in crate::tools) url: String,
    pub(in crate::tools) version: String,
    /// The same as `version` if there was nothing to change.
    pub(in crate::tools) previous_version: String,
    pub(in crate::tools) chars_inserted: Option<usize>,
    pub(in crate::tools) chars_removed: Option<usize>,
    /// The matches that were replaced.
    pub(in crate::tools) replacements: Option<usize>,
    pub(in crate::tools) language: Option<&'static str>,
    pub(in crate::tools) note: Option<String>,
    /// The people whose cursor this edit moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(in crate::tools) moved_cursors: Vec<String>,
    /// The numbered lines in which this edit met someone else's.
    pub(in crate::tools) overlap: Option<String>,
}

impl Rustpad {
    pub(in crate::tools) fn written(&self, id: &PadId, outcome: &Outcome) -> Written {
        let Outcome {
            receipt,
            size,
            matches,
            ..
        } = outcome;
        let unless_zero = |count| Some(count).filter(|&count| count > 0);
        Written {
            id: id.to_string(),
            url: self.link(id),
            version: receipt.after.version.to_string(),
            previous_version: receipt.before.version.to_string(),
            chars_inserted: unless_zero(size.inserted),
            chars_removed: unless_zero(size.removed),
            replacements: *matches,
            language: None,
            note: note(outcome),
            moved_cursors: outcome.moved_cursors.clone(),
            overlap: receipt.overlap.clone(),
        }
    }
}

fn note(outcome: &Outcome) -> Option<String> {
    let receipt = &outcome.receipt;
    let on_text = if receipt.overlap.is_some() {
        Some(OVERLAP)
    } else if receipt.needs_mending {
        Some(CRLF)
    } else {
        receipt.merged.then_some(MERGED)
    };
    let notes = [
        outcome.tabs_must_reload.then_some(RELOAD_TABS),
        on_text,
        outcome.interrupted.then_some(INTERRUPTED),
        outcome.not_kept.as_deref(),
    ];
    join_notes(notes)
}

pub(in crate::tools) fn join_notes<'a>(
    notes: impl IntoIterator<Item = Option<&'a str>>,
) -> Option<String> {
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    (!notes.is_empty()).then(|| notes.join(" "))
}

/// Sets a diff as the body, cut to the budget.
pub(in crate::tools) fn with_diff(
    document: Document,
    diff: &str,
    call: &Call,
) -> Result<Document, ToolError> {
    let slice = call.slice(diff, 0, None, call.budget())?;
    if slice.is_whole() {
        return Ok(document.text(diff));
    }
    let Slice {
        text, end, total, ..
    } = slice;
    Ok(document.text(format!("{text}…")).notice(
        "truncated",
        format_args!("the first {end} of the diff's {total} characters; get_document with `version` gives either text"),
    ))
}
