//! A log as a person would tell it: who typed, pasted or deleted how much.

use super::{
    edit::Size,
    log::{Author, Log, version_of},
    version::Version,
};

const RECENT_RUNS: usize = 20;
const EARLIER_WIPES: usize = 5;
/// A change of this many code points is no slip of the finger, and gets a run of its own.
pub(super) const BULK: usize = 40;

/// Consecutive edits by one author.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) author: Author,
    pub(crate) edits: usize,
    pub(crate) size: Size,
    /// The revisions before and after the run.
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) chars_before: usize,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Typing,
    Erasing,
    Bulk,
}

impl Run {
    /// Whether the run did away with at least half of the text that it found.
    pub(crate) fn is_wipe(&self) -> bool {
        self.kind != Kind::Typing
            && self.size.removed > 0
            && 2 * self.size.removed >= self.chars_before
    }

    fn absorb(&mut self, next: Self) {
        self.end = next.end;
        self.edits += next.edits;
        self.size += next.size;
    }
}

/// A run with the versions between which it lies.
pub(crate) struct Listed {
    pub(crate) run: Run,
    pub(crate) before: Version,
    pub(crate) after: Version,
}

/// The newest runs, then the latest wipes among the older ones. The second value counts all runs.
pub(crate) fn recent(log: &Log) -> (Vec<Listed>, usize) {
    let runs = all(log);
    let older = runs.iter().rev().skip(RECENT_RUNS);
    let wipes = older.filter(|run| run.is_wipe()).take(EARLIER_WIPES);
    let mut rewind = log.rewind();
    let chosen = runs.iter().rev().take(RECENT_RUNS).chain(wipes);
    // Most runs end where the next starts, and one digest serves both.
    let mut last = (log.revision(), log.head().version);
    let mut version_at = |revision| {
        if revision != last.0 {
            last = (revision, version_of(rewind.back_to(revision)));
        }
        last.1
    };
    let listed = chosen.map(|&run| {
        let (after, before) = (version_at(run.end), version_at(run.start));
        Listed { run, before, after }
    });
    (listed.collect(), runs.len())
}

/// Every run, oldest first. A paste or a large deletion stands apart from the typing around it,
/// so that the version before it is the text that it destroyed.
pub(super) fn all(log: &Log) -> Vec<Run> {
    let mut streaks: Vec<Run> = Vec::new();
    for edit in log
        .authors(0)
        .filter_map(|(index, author)| single(log, index, author))
    {
        extend(&mut streaks, edit);
    }
    let mut runs = Vec::new();
    for mut streak in streaks {
        let is_correction = streak.size.removed < BULK.min(streak.chars_before);
        if streak.kind == Kind::Erasing && is_correction {
            streak.kind = Kind::Typing;
        }
        extend(&mut runs, streak);
    }
    runs
}

fn extend(runs: &mut Vec<Run>, next: Run) {
    match runs.last_mut() {
        Some(last)
            if next.kind != Kind::Bulk && (last.author, last.kind) == (next.author, next.kind) =>
        {
            last.absorb(next);
        }
        _ => runs.push(next),
    }
}

fn single(log: &Log, start: usize, author: Author) -> Option<Run> {
    let mut size = Size::default();
    log.steps(start..start + 1)
        .iter()
        .for_each(|step| size += step.size());
    let chars_before = log.chars_at(start);
    let kind = match size {
        Size {
            removed: 0,
            inserted: 0,
        } => return None,
        Size { removed, inserted } if removed + inserted >= BULK => Kind::Bulk,
        Size { inserted: 0, .. } => Kind::Erasing,
        Size { removed, .. } if removed > 1 && 2 * removed >= chars_before => Kind::Bulk,
        _ => Kind::Typing,
    };
    Some(Run {
        author,
        edits: 1,
        size,
        start,
        end: start + 1,
        chars_before,
        kind,
    })
}
