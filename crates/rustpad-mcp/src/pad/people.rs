//! Who is in a pad, and where.

use std::{collections::BTreeMap, ops::Range};

use mcp_kit::shorten;
use ropey::str_utils::char_to_byte_idx;

use super::log::{Author, Log};

/// The connections to keep track of, and apart from them the names of those who left.
const MAX_PEOPLE: usize = 2_000;
const MAX_NAME: usize = 80;

/// A connection's first caret and selection, in code points. Rustpad does not check them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    pub(crate) caret: Option<usize>,
    pub(crate) selection: Option<(usize, usize)>,
}

impl Cursor {
    /// The caret as a byte offset into `text`.
    pub(crate) fn caret_in(self, text: &str) -> Option<usize> {
        Some(char_to_byte_idx(text, self.caret?))
    }

    /// The selection as bytes of `text`, unless it is empty.
    pub(crate) fn selection_in(self, text: &str) -> Option<Range<usize>> {
        let (a, b) = self.selection?;
        let range = char_to_byte_idx(text, a.min(b))..char_to_byte_idx(text, a.max(b));
        (!range.is_empty()).then_some(range)
    }
}

#[derive(Default)]
struct Person {
    name: Option<String>,
    cursor: Cursor,
}

/// More connections than any real pad has.
#[derive(Debug, thiserror::Error)]
#[error("the pad lists more than {MAX_PEOPLE} people")]
pub(crate) struct Crowded;

#[derive(Default)]
pub(crate) struct People {
    present: BTreeMap<Author, Person>,
    /// Rustpad forgets a name when its owner leaves, but their edits stay in the log.
    departed: BTreeMap<Author, String>,
}

impl People {
    pub(crate) fn name(&mut self, who: Author, name: &str) -> Result<(), Crowded> {
        self.person(who)?.name = Some(shorten(name, MAX_NAME));
        Ok(())
    }

    pub(crate) fn place(&mut self, who: Author, cursor: Cursor) -> Result<(), Crowded> {
        self.person(who)?.cursor = cursor;
        Ok(())
    }

    pub(crate) fn leave(&mut self, who: Author) {
        if let Some(name) = self.present.remove(&who).and_then(|person| person.name) {
            self.departed.insert(who, name);
        }
        if self.departed.len() > MAX_PEOPLE {
            self.departed.pop_first();
        }
    }

    /// Whether Rustpad holds a name or a cursor for this connection.
    pub(crate) fn is_present(&self, who: Author) -> bool {
        self.present.contains_key(&who)
    }

    /// Those whom browsers list.
    pub(crate) fn named(&self) -> impl Iterator<Item = (Author, &str, Cursor)> {
        self.present
            .iter()
            .filter_map(|(&who, p)| Some((who, p.name.as_deref()?, p.cursor)))
    }

    /// What to call the author of an edit.
    pub(crate) fn label(&self, who: Author) -> String {
        let present = self
            .present
            .get(&who)
            .and_then(|person| person.name.as_ref());
        match present.or(self.departed.get(&who)) {
            Some(name) => name.clone(),
            None if who == Author::DATABASE => "the saved copy".to_owned(),
            None => format!("connection {}", who.0),
        }
    }

    /// Moves the cursors through the operations from `revision` on, as Rustpad does in silence.
    pub(crate) fn follow(&mut self, log: &Log, revision: usize) {
        let steps = log.steps(revision..log.revision());
        for Person { cursor, .. } in self.present.values_mut() {
            let ends = cursor.selection.iter_mut().flat_map(|(a, b)| [a, b]);
            for position in ends.chain(&mut cursor.caret) {
                for step in steps {
                    if let Some(past) = position.checked_sub(step.at()) {
                        let size = step.size();
                        *position =
                            (*position - size.removed.min(past)).saturating_add(size.inserted);
                    }
                }
            }
        }
    }

    fn person(&mut self, who: Author) -> Result<&mut Person, Crowded> {
        if self.present.len() >= MAX_PEOPLE && !self.is_present(who) {
            return Err(Crowded);
        }
        Ok(self.present.entry(who).or_default())
    }
}
