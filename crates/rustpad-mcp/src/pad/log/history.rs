//! A pad's edit log: the present text, and the way back to every earlier one.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use ropey::Rope;

use super::checkpoints::Checkpoints;
use crate::pad::{buffer::Buffer, edit::Size, text::has_crlf, version::Version};

/// The bytes that the search for one version may hash.
const SEARCH_BUDGET: usize = 128 << 20;

/// The number of the connection that made an edit. It starts over when a pad is reloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub(crate) struct Author(pub(crate) u64);

impl Author {
    /// The author of the one operation with which Rustpad loads a saved pad.
    pub(crate) const DATABASE: Self = Self(u64::MAX);
}

/// The text after `revision` operations.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) revision: usize,
    pub(crate) text: String,
    pub(crate) version: Version,
}

impl Snapshot {
    fn of(rope: &Rope, revision: usize) -> Arc<Self> {
        let text = String::from(rope);
        let version = Version::of_chunks([text.as_str()], rope.len_chars());
        Arc::new(Self {
            revision,
            text,
            version,
        })
    }
}

/// One insertion or removal, placed in the text as the steps before it left it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::pad) struct Step {
    pub(super) at: u32,
    /// Negative for a removal.
    pub(super) chars: i32,
    pub(super) text_end: u32,
}

impl Step {
    pub(in crate::pad) fn at(self) -> usize {
        self.at as usize
    }

    pub(in crate::pad) fn size(self) -> Size {
        let chars = self.chars.unsigned_abs() as usize;
        let removed = if self.chars < 0 { chars } else { 0 };
        Size {
            removed,
            inserted: chars - removed,
        }
    }

    /// Where a cursor is after this step. Text inserted at a cursor goes before it.
    pub(in crate::pad) fn moves(self, position: usize) -> usize {
        let Some(past) = position.checked_sub(self.at()) else {
            return position;
        };
        let size = self.size();
        (position - size.removed.min(past)).saturating_add(size.inserted)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Operation {
    pub(super) author: Author,
    pub(super) steps_end: u32,
    pub(super) chars_after: u32,
}

/// Every operation so far, in three flat arrays, so that recording one allocates nothing.
#[derive(Default)]
pub(crate) struct Log {
    pub(super) entries: Vec<Operation>,
    pub(super) steps: Vec<Step>,
    /// What each step inserted or removed, end to end.
    pub(super) step_texts: String,
    pub(super) text: Rope,
    pub(super) checkpoints: Checkpoints,
    pub(super) head: OnceLock<Arc<Snapshot>>,
    /// Whether CRLF was inserted since the last operation that kept nothing.
    pub(super) crlf_inserted: bool,
}

/// Why a version was not found.
#[derive(Debug, PartialEq)]
pub(crate) enum NotFound {
    Absent,
    /// Too many newer texts have the same length.
    TooFarBack,
}

impl Log {
    pub(crate) fn revision(&self) -> usize {
        self.entries.len()
    }

    /// Roughly the bytes held.
    pub(crate) fn footprint(&self) -> usize {
        size_of_val(self.entries.as_slice())
            + size_of_val(self.steps.as_slice())
            + self.step_texts.len()
            + 2 * self.text.len_bytes()
            + self.checkpoints.footprint()
    }

    pub(crate) fn head(&self) -> Arc<Snapshot> {
        Arc::clone(
            self.head
                .get_or_init(|| Snapshot::of(&self.text, self.revision())),
        )
    }

    /// Whether browsers miscount this pad. They replay the log with each CRLF as one character,
    /// so removing the CRs does not help; only an operation that replaces everything does.
    pub(crate) fn needs_mending(&self) -> bool {
        self.crlf_inserted || has_crlf(&self.head().text)
    }

    /// Whether the pad never had text, as far as Rustpad knows: it is new, or it has expired.
    pub(crate) fn is_unused(&self) -> bool {
        self.steps.is_empty() && !self.is_loaded()
    }

    /// Whether the log starts with a text from Rustpad's database.
    pub(crate) fn is_loaded(&self) -> bool {
        self.authors(0).next() == Some((0, Author::DATABASE))
    }

    /// The text with which Rustpad took the pad into memory.
    pub(crate) fn first_text(&self) -> Arc<Snapshot> {
        self.at(usize::from(self.is_loaded()))
    }

    pub(crate) fn at(&self, revision: usize) -> Arc<Snapshot> {
        if revision >= self.revision() {
            return self.head();
        }
        Snapshot::of(self.rewind().back_to(revision), revision)
    }

    /// The newest text with this version.
    pub(crate) fn find(&self, version: Version) -> Result<Arc<Snapshot>, NotFound> {
        self.find_within(version, SEARCH_BUDGET)
    }

    pub(in crate::pad) fn find_within(
        &self,
        version: Version,
        mut budget: usize,
    ) -> Result<Arc<Snapshot>, NotFound> {
        let head = self.head();
        if head.version == version {
            return Ok(head);
        }
        let mut rewind = self.rewind();
        for revision in (0..head.revision)
            .rev()
            .filter(|&r| self.chars_at(r) == version.chars)
        {
            let text = rewind.back_to(revision);
            if version_of(text) == version {
                return Ok(Snapshot::of(text, revision));
            }
            // Even a tiny text costs a few blocks of hashing.
            budget = budget
                .checked_sub(text.len_bytes().max(256))
                .ok_or(NotFound::TooFarBack)?;
        }
        Err(NotFound::Absent)
    }

    /// The author of each operation from index `from` on, with the operation's index.
    pub(crate) fn authors(&self, from: usize) -> impl DoubleEndedIterator<Item = (usize, Author)> {
        self.entries
            .iter()
            .map(|entry| entry.author)
            .enumerate()
            .skip(from)
    }

    /// All that the operation at `index` inserted. Rustpad's merging never changes this.
    pub(crate) fn inserted_by(&self, index: usize) -> String {
        self.insertions(index..index + 1).collect()
    }

    /// Each text that was inserted on the way from one revision to another.
    pub(in crate::pad) fn insertions(&self, revisions: Range<usize>) -> impl Iterator<Item = &str> {
        let steps = self
            .step_range(revisions)
            .filter_map(|step| self.step(step));
        steps
            .filter(|(step, _)| step.chars > 0)
            .map(|(_, text)| text)
    }

    /// Whether this log goes on from `earlier`, as it does unless the pad was reset in between.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        self.entries.starts_with(&earlier.entries)
            && self.steps.starts_with(&earlier.steps)
            && self.step_texts.starts_with(&earlier.step_texts)
            && self
                .authors(earlier.revision())
                .all(|(_, author)| author != Author::DATABASE)
    }

    pub(in crate::pad) fn rewind(&self) -> Rewind<'_> {
        Rewind {
            log: self,
            buffer: Buffer::new(self.text.clone()),
            revision: self.revision(),
        }
    }

    pub(in crate::pad) fn chars_at(&self, revision: usize) -> usize {
        self.entry_before(revision)
            .map_or(0, |entry| entry.chars_after as usize)
    }

    /// The steps that lead from one revision to another.
    pub(in crate::pad) fn steps(&self, revisions: Range<usize>) -> &[Step] {
        self.steps
            .get(self.step_range(revisions))
            .unwrap_or_default()
    }

    pub(super) fn undo(&self, steps: Range<usize>, buffer: &mut Buffer) {
        for (step, text) in steps.rev().filter_map(|index| self.step(index)) {
            match step.size() {
                Size {
                    removed: 0,
                    inserted,
                } => buffer.remove(step.at(), inserted, |_| {}),
                Size { removed, .. } => buffer.insert(step.at(), text, removed),
            }
        }
    }

    fn entry_before(&self, revision: usize) -> Option<&Operation> {
        self.entries.get(revision.checked_sub(1)?)
    }

    pub(super) fn step_range(&self, revisions: Range<usize>) -> Range<usize> {
        let end = |revision| {
            self.entry_before(revision)
                .map_or(0, |e| e.steps_end as usize)
        };
        end(revisions.start)..end(revisions.end)
    }

    fn step(&self, index: usize) -> Option<(Step, &str)> {
        let step = *self.steps.get(index)?;
        let before = index
            .checked_sub(1)
            .and_then(|before| self.steps.get(before));
        let start = before.map_or(0, |before| before.text_end as usize);
        Some((step, &self.step_texts[start..step.text_end as usize]))
    }
}

pub(in crate::pad) fn version_of(text: &Rope) -> Version {
    Version::of_chunks(text.chunks(), text.len_chars())
}

/// Walks from the present text to ever earlier ones.
pub(in crate::pad) struct Rewind<'a> {
    log: &'a Log,
    buffer: Buffer,
    revision: usize,
}

impl Rewind<'_> {
    pub(in crate::pad) fn back_to(&mut self, revision: usize) -> &Rope {
        let nearer = self.log.checkpoints.first_in(revision..self.revision);
        if let Some((revision, text)) = nearer {
            (self.revision, self.buffer) = (revision, Buffer::new(text));
        }
        self.log.undo(
            self.log.step_range(revision..self.revision),
            &mut self.buffer,
        );
        self.revision = self.revision.min(revision);
        self.buffer.rope()
    }
}
