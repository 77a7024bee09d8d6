//! Who is in a pad, and where.

use std::{collections::BTreeMap, ops::Range};

use mcp_kit::shorten;
use ropey::str_utils::char_to_byte_idx;
use tokio::time::Instant;

use super::log::{Author, Log};

/// The connections to keep track of, and apart from them the names of those who left.
const MAX_PEOPLE: usize = 2_000;
const MAX_NAME: usize = 80;
/// The name under which people see this program.
pub(crate) const OUR_NAME: &str = "rustpad-mcp";

/// A connection's first caret and its selections, in code points. Rustpad does not check them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    pub(crate) caret: Option<usize>,
    pub(crate) selections: Vec<(usize, usize)>,
}

impl Cursor {
    /// The caret as a byte offset into `text`.
    pub(crate) fn caret_in(&self, text: &str) -> Option<usize> {
        Some(char_to_byte_idx(text, self.caret?))
    }

    /// The selections that are not empty, as bytes of `text`.
    pub(crate) fn selections_in(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let in_bytes = |&(a, b): &(usize, usize)| {
            char_to_byte_idx(text, a.min(b))..char_to_byte_idx(text, a.max(b))
        };
        let ranges = self.selections.iter().map(in_bytes);
        ranges.filter(|range| !range.is_empty())
    }

    /// The caret, and both ends of each selection.
    pub(crate) fn positions(&self) -> impl Iterator<Item = usize> {
        let ends = self.selections.iter().flat_map(|&(a, b)| [a, b]);
        self.caret.into_iter().chain(ends)
    }
}

#[derive(Default)]
struct Person {
    /// When their latest edit arrived, unless it was in the opening log.
    edited_at: Option<Instant>,
    name: Option<String>,
    cursor: Cursor,
}

/// More connections than any real pad has.
#[derive(Debug, thiserror::Error)]
#[error("the pad lists more than {MAX_PEOPLE} people")]
pub(crate) struct TooManyPeople;

#[derive(Default)]
pub(crate) struct People {
    present: BTreeMap<Author, Person>,
    /// Rustpad forgets a name when its owner leaves, but their edits stay in the log.
    departed: BTreeMap<Author, String>,
}

impl People {
    pub(crate) fn name(&mut self, who: Author, name: &str) -> Result<(), TooManyPeople> {
        self.person(who)?.name = Some(shorten(name, MAX_NAME));
        Ok(())
    }

    pub(crate) fn place(&mut self, who: Author, cursor: Cursor) -> Result<(), TooManyPeople> {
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
    pub(crate) fn named(&self) -> impl Iterator<Item = (Author, &str, &Cursor)> {
        self.present
            .iter()
            .filter_map(|(&who, p)| Some((who, p.name.as_deref()?, &p.cursor)))
    }

    /// Those whom browsers list, without any copy of this program.
    pub(crate) fn humans(&self) -> impl Iterator<Item = (Author, &str, &Cursor)> {
        self.named().filter(|&(_, name, _)| name != OUR_NAME)
    }

    pub(super) fn edited_at(&self, who: Author) -> Option<Instant> {
        self.present.get(&who)?.edited_at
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

    /// Takes in the operations from `revision` on. They move cursors, which Rustpad does not announce.
    pub(crate) fn follow(&mut self, log: &Log, revision: usize, now: Instant) {
        // So it is for the opening log, which comes before anyone is named.
        if self.present.is_empty() {
            return;
        }
        for (_, author) in log.authors(revision) {
            if let Some(person) = self.present.get_mut(&author) {
                person.edited_at = Some(now);
            }
        }
        let steps = log.steps(revision..log.revision());
        for Person { cursor, .. } in self.present.values_mut() {
            let ends = cursor.selections.iter_mut().flat_map(|(a, b)| [a, b]);
            for position in ends.chain(&mut cursor.caret) {
                *position = steps.iter().fold(*position, |at, step| step.moves(at));
            }
        }
    }

    fn person(&mut self, who: Author) -> Result<&mut Person, TooManyPeople> {
        if self.present.len() >= MAX_PEOPLE && !self.is_present(who) {
            return Err(TooManyPeople);
        }
        Ok(self.present.entry(who).or_default())
    }
}
