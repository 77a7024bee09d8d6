//! Whom an edit would interrupt.

use ropey::str_utils::char_to_byte_idx;
use tokio::time::Instant;

use super::{
    edit::{Edit, Splice},
    log::{Author, Log},
    state::Pad,
};

/// Whoever is typing has made one of this many latest edits.
const RECENT_EDITS: usize = 200;
const MAX_NAMES: usize = 20;

/// Signs that someone is typing where an edit goes.
#[derive(Debug, Default)]
pub(crate) struct Typing {
    /// When the latest keystroke there arrived.
    pub(crate) last_key: Option<Instant>,
    /// Someone left a sentence unfinished there before the socket opened. The log has no times,
    /// so that may have been a moment ago or hours.
    pub(crate) unfinished: bool,
}

pub(crate) fn at(pad: &Pad, edit: &Edit) -> Typing {
    let head = pad.log.head();
    let mut typing = Typing::default();
    for (who, _, cursor) in pad.people.humans() {
        let Some(chars) = end_of_latest_edit(&pad.log, who) else {
            continue;
        };
        let at = char_to_byte_idx(&head.text, chars);
        if edit.touching(&(at..at)).is_empty() {
            continue;
        }
        match pad.people.edited_at(who) {
            Some(time) => typing.last_key = typing.last_key.max(Some(time)),
            None => {
                let is_still_there = cursor.caret.is_none_or(|caret| caret == chars);
                typing.unfinished |= is_still_there && is_mid_sentence(&head.text[..at]);
            }
        }
    }
    typing
}

/// The names of those whose next keystroke will land somewhere else because of `edit`.
pub(crate) fn moved_cursors(pad: &Pad, edit: &Edit) -> Vec<String> {
    let head = pad.log.head();
    let moved = pad.people.humans().filter(|&(who, _, cursor)| {
        let caret = cursor.caret.or_else(|| end_of_latest_edit(&pad.log, who));
        // One beyond the text is that of a tab from before a restart.
        caret
            .filter(|&chars| chars <= head.version.chars)
            .is_some_and(|chars| {
                let at = char_to_byte_idx(&head.text, chars);
                let mut splices = edit.touching(&(at..at)).iter();
                splices.any(|splice| moves_caret(&head.text, splice, at))
            })
    });
    moved
        .map(|(_, name, _)| name.to_owned())
        .take(MAX_NAMES)
        .collect()
}

fn moves_caret(text: &str, splice: &Splice, caret: usize) -> bool {
    if !splice.range.is_empty() {
        return splice.range.contains(&caret);
    }
    // A caret at the start of a line stays with it when lines are put above.
    let starts_line = caret == 0 || text[..caret].ends_with('\n');
    !(starts_line && caret < text.len() && splice.text.ends_with('\n'))
}

/// In code points of the present text.
fn end_of_latest_edit(log: &Log, who: Author) -> Option<usize> {
    let mut recent = log.authors(log.revision().saturating_sub(RECENT_EDITS));
    let (index, _) = recent.rfind(|&(_, author)| author == who)?;
    let last = log.steps(index..index + 1).last()?;
    let later = log.steps(index + 1..log.revision()).iter();
    Some(later.fold(last.at() + last.size().inserted, |at, step| step.moves(at)))
}

fn is_mid_sentence(before: &str) -> bool {
    let last = before.trim_end_matches(' ').chars().next_back();
    last.is_some_and(|last| !"\n.!?。！？".contains(last))
}
