//! The question that is asked before an edit which removes text.

use mcp_kit::{Question, ToolError, Undo, shorten};

use crate::{
    pad::{diff, edit::Edit, id::PadId, preview::changed_lines, state::Pad, text::with_lf},
    write::size_within_limit,
};

const ID_CHARS: usize = 80;

/// What an edit does, in words that hold none of the pad's text.
pub(crate) struct Action {
    /// Such as "Replace the text of".
    verb: String,
    warning: Option<String>,
}

impl Action {
    pub(crate) fn new(verb: impl Into<String>) -> Self {
        Self {
            verb: verb.into(),
            warning: None,
        }
    }

    pub(crate) fn warning(self, sentence: impl Into<String>) -> Self {
        Self {
            warning: Some(sentence.into()),
            ..self
        }
    }
}

/// Asks about an edit of the pad's present text. One that `mends` the pad writes all of it anew.
pub(crate) fn about_edit(
    id: &PadId,
    pad: &Pad,
    preface: &str,
    action: &Action,
    edit: &Edit,
    mends: bool,
) -> Result<Question, ToolError> {
    let head = pad.log.head();
    let size = size_within_limit(&head, edit)?;
    let mut sentences = vec![format!(
        "{preface}{} pad {}. This removes {} of its {} characters and inserts {}.",
        action.verb,
        shorten(&id.to_string(), ID_CHARS),
        size.removed,
        head.version.chars,
        size.inserted
    )];
    sentences.extend(action.warning.clone());
    let lines = if mends {
        sentences.push(
            "All of it is written anew, to mend the CRLF line ends that break browsers.".to_owned(),
        );
        let old = with_lf(&head.text);
        changed_lines(&old, &diff::edit(&old, &edit.apply(&head.text)))
    } else {
        changed_lines(&head.text, edit)
    };
    match pad.people.humans().count() {
        0 => {}
        1 => sentences.push("1 person has it open.".to_owned()),
        people => sentences.push(format!("{people} people have it open.")),
    }
    let undo = Undo::Possible(format!(
        "The present text can be brought back as version {} until Rustpad restarts or the pad expires.",
        head.version
    ));
    Ok(Question::new(sentences.join(" "), undo).quoting(lines))
}
