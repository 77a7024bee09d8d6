//! Earlier texts kept along a log, so that the way back to any other is short.

use std::ops::Range;

use ropey::Rope;

/// Undoing this many keystrokes takes a fraction of a millisecond.
const LEAST_SPACING: usize = 8_192;
/// A long text is kept less often, so that checkpoints grow no faster than the log.
const BYTES_KEPT_PER_STEP: usize = 16;
/// Undoing a paste of this many bytes takes about as long as undoing a keystroke.
const BYTES_PER_STEP: usize = 64;

/// How long it would take to undo a log, counted in keystrokes.
#[derive(Clone, Copy, Default)]
pub(super) struct Effort(usize);

impl Effort {
    pub(super) fn of(steps: usize, bytes: usize) -> Self {
        Self(steps + bytes / BYTES_PER_STEP)
    }
}

/// Ropes share what they have in common, so a checkpoint costs only what was edited after it.
#[derive(Default)]
pub(super) struct Checkpoints {
    /// With their revisions, oldest first.
    texts: Vec<(usize, Rope)>,
    due: Effort,
    bytes: usize,
}

impl Checkpoints {
    pub(super) fn is_due(&self, effort: Effort) -> bool {
        effort.0 >= self.due.0
    }

    pub(super) fn add(&mut self, revision: usize, text: &Rope, effort: Effort) {
        self.texts.push((revision, text.clone()));
        self.bytes += text.len_bytes();
        self.due = Effort(effort.0 + LEAST_SPACING.max(text.len_bytes() / BYTES_KEPT_PER_STEP));
    }

    /// The oldest checkpoint among these revisions.
    pub(super) fn first_in(&self, revisions: Range<usize>) -> Option<(usize, Rope)> {
        let older = self.texts.partition_point(|(at, _)| *at < revisions.start);
        let first = self.texts.get(older);
        first.filter(|(at, _)| revisions.contains(at)).cloned()
    }

    /// The most bytes that they can hold.
    pub(super) fn footprint(&self) -> usize {
        self.bytes
    }
}
