//! A pad as one connection knows it.

use ropey::str_utils::char_to_byte_idx;

use super::{
    log::Log,
    people::{Cursor, People},
};

/// Of all people together. Finding each in the text takes time.
const MAX_POSITIONS: usize = 400;

#[derive(Default)]
pub(crate) struct Pad {
    pub(crate) log: Log,
    pub(crate) people: People,
    pub(crate) language: Option<String>,
}

impl Pad {
    /// People's carets and the ends of their selections, as bytes of the present text, in order.
    pub(crate) fn cursor_positions(&self) -> Vec<usize> {
        let head = self.log.head();
        let cursors = self.people.humans().map(|(.., cursor)| cursor);
        let share = MAX_POSITIONS / self.people.humans().count().clamp(1, MAX_POSITIONS);
        let mut positions: Vec<_> = cursors
            .flat_map(|cursor| cursor.positions().take(share))
            .map(|at| char_to_byte_idx(&head.text, at))
            .collect();
        positions.sort_unstable();
        positions
    }

    /// Whether someone's browser still shows a text from before Rustpad restarted. Such a tab
    /// reconnects with a cursor in that text, and none of its edits are accepted.
    pub(crate) fn has_stale_tab(&self) -> bool {
        let chars = self.log.head().version.chars;
        self.has_onlooker(|cursor| cursor.positions().any(|at| at > chars))
    }

    /// Whether a tab could be from before the pad was loaded from the database. Nothing tells.
    pub(crate) fn may_have_stale_tab(&self) -> bool {
        self.log.is_loaded() && self.has_onlooker(|_| true)
    }

    /// Whether someone with such a cursor is present who has made no edit.
    fn has_onlooker(&self, is_such: impl Fn(&Cursor) -> bool) -> bool {
        self.people.humans().any(|(who, _, cursor)| {
            is_such(cursor) && !self.log.authors(0).rev().any(|(_, author)| author == who)
        })
    }
}
