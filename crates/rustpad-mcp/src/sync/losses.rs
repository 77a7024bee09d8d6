//! What a person is asked, or told, before a sync removes text on a doubt.

use mcp_kit::{Question, ToolError, Undo};

use super::plan::Loss;
use crate::{
    pad::{
        diff, draft::Change, id::PadId, preview::changed_lines, state::Pad, text::with_lf,
        version::Version,
    },
    question::{self, Action},
};

pub(super) fn ask_about(
    loss: Loss,
    id: &PadId,
    pad: &Pad,
    change: &Change,
    name: &str,
    file: &str,
) -> Result<Question, ToolError> {
    let on_pad = |preface: String, action| {
        question::about_edit(
            id,
            pad,
            &preface,
            &action,
            &change.edit,
            pad.log.needs_mending(),
        )
    };
    let on_file = |preface: &str| {
        let merged = change.edit.apply(&pad.log.head().text);
        let edit = diff::edit(file, &with_lf(&merged));
        let text = format!(
            "{preface} This removes {} of the {} characters of {name}. To send the file's text to the pad instead, \
             answer no, delete the hidden .rustpad file beside it, and sync again.",
            edit.size(file).removed,
            file.chars().count()
        );
        let undo = match pad.log.find(Version::of(file)) {
            Ok(earlier) => Undo::Possible(format!(
                "The file's text can be read as the pad's version {} until Rustpad restarts or the pad expires.",
                earlier.version
            )),
            Err(_) => Undo::Impossible,
        };
        Ok(Question::new(text, undo).quoting(changed_lines(file, &edit)))
    };
    match loss {
        Loss::PadReplaced => on_pad(
            format!("{name} and the pad differ, and have no text in common from an earlier sync. "),
            Action::new("Put the file's text in")
                .warning("To take the pad's text instead, answer no and move the file away."),
        ),
        Loss::PadEmptied => on_pad(
            format!("{name} was emptied, or nearly. "),
            Action::new("Do the same to"),
        ),
        Loss::FileEmptied => on_file("The pad was emptied, or nearly. Do the same to the file."),
        Loss::FileOverwritten => on_file(
            "Rustpad has reloaded the pad from its database, which may have missed the last edits. Take the pad's changes.",
        ),
    }
}

/// What a watch says in place of asking.
pub(super) fn unasked(loss: Loss, name: &str) -> String {
    let what = match loss {
        Loss::PadReplaced => format!(
            "The pad now holds a text that does not come from {name}, and both stay as they are."
        ),
        Loss::PadEmptied => {
            format!("{name} was emptied, or nearly, and the pad keeps its text.")
        }
        Loss::FileEmptied => {
            format!("The pad was emptied, or nearly, and {name} keeps its text.")
        }
        Loss::FileOverwritten => format!(
            "Rustpad reloaded the pad without text that {name} has, and both stay as they are."
        ),
    };
    format!("{what} Undo that, or stop and sync again to be asked.")
}
