//! The messages on a pad's socket.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::pad::{edit::Edit, log::Author, people::Cursor};

/// Each edit moves every selection of every person, so only so many are followed.
const MAX_SELECTIONS: usize = 1_000;

#[derive(Serialize)]
pub(super) enum Outgoing<'a> {
    Edit {
        revision: usize,
        operation: Vec<Part<'a>>,
    },
    SetLanguage(&'a str),
    ClientInfo {
        name: &'a str,
        hue: u32,
    },
    CursorData(Carets),
}

/// A count of code points to keep or, if negative, to remove; or text to insert.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Part<'a> {
    Count(isize),
    Insert(&'a str),
}

/// An edit of `base` as an operation, which walks the whole text.
pub(super) fn operation<'a>(base: &str, edit: &'a Edit) -> Vec<Part<'a>> {
    let count = |text: &str| text.chars().count().cast_signed();
    let mut parts = Vec::new();
    let mut kept_from = 0;
    for splice in edit.splices() {
        parts.push(Part::Count(count(&base[kept_from..splice.range.start])));
        parts.push(Part::Insert(&splice.text));
        parts.push(Part::Count(-count(&base[splice.range.clone()])));
        kept_from = splice.range.end;
    }
    parts.push(Part::Count(count(&base[kept_from..])));
    parts.retain(|part| !matches!(part, Part::Count(0) | Part::Insert("")));
    parts
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Carets {
    cursors: Vec<usize>,
    selections: Vec<(usize, usize)>,
}

/// Browsers draw nothing for an empty selection, so it becomes a caret.
impl FromIterator<Range<usize>> for Carets {
    fn from_iter<T: IntoIterator<Item = Range<usize>>>(ranges: T) -> Self {
        let (empty, selected): (Vec<_>, Vec<_>) = ranges.into_iter().partition(Range::is_empty);
        let mut cursors: Vec<_> = empty
            .iter()
            .chain(selected.last())
            .map(|range| range.end)
            .collect();
        cursors.sort_unstable();
        Self {
            cursors,
            selections: selected
                .iter()
                .map(|range| (range.start, range.end))
                .collect(),
        }
    }
}

impl From<Carets> for Cursor {
    fn from(
        Carets {
            cursors,
            selections,
        }: Carets,
    ) -> Self {
        Self {
            caret: cursors.first().copied(),
            selections: selections
                .into_iter()
                .filter(|(a, b)| a != b)
                .take(MAX_SELECTIONS)
                .collect(),
        }
    }
}

pub(super) enum Incoming {
    Identity(Author),
    /// The operations are in the log by now.
    History {
        start: usize,
    },
    Language(String),
    UserInfo(UserInfo),
    UserCursor(UserCursor),
    /// From a later release.
    Unknown,
}

#[derive(Deserialize)]
pub(super) struct UserInfo {
    pub(super) id: Author,
    /// `None` once the connection has ended.
    pub(super) info: Option<Named>,
}

#[derive(Deserialize)]
pub(super) struct Named {
    pub(super) name: String,
}

#[derive(Deserialize)]
pub(super) struct UserCursor {
    pub(super) id: Author,
    pub(super) data: Carets,
}
