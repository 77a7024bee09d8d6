//! What this server selects, so that people see it highlighted.

use std::ops::Range;

use super::log::{Log, Snapshot};

/// On every keystroke, a browser goes through the whole text for each selection that it shows.
const CHARS_WALKED: usize = 2_000_000;
const MAX_SELECTIONS: usize = 100;

/// Ranges of code points in the text at `revision`, in order. An empty one marks a removal.
#[derive(Clone, Debug)]
pub(crate) struct Highlight {
    revision: usize,
    ranges: Vec<Range<usize>>,
}

impl Highlight {
    /// These bytes of a text.
    pub(crate) fn of_passage(snapshot: &Snapshot, bytes: Range<usize>) -> Self {
        let start = snapshot.text[..bytes.start].chars().count();
        let passage = start..start + snapshot.text[bytes].chars().count();
        Self {
            revision: snapshot.revision,
            ranges: vec![passage],
        }
    }

    /// All that the operation at `index` wrote. Where that is too many places, the nearest are joined.
    pub(crate) fn of_operation(log: &Log, index: usize) -> Self {
        let revision = index + 1;
        let steps = log.steps(index..revision).iter();
        let written: Vec<_> = steps
            .map(|step| step.at()..step.at() + step.size().inserted)
            .collect();
        let max = (CHARS_WALKED / log.chars_at(revision).max(1)).clamp(1, MAX_SELECTIONS);
        let pairs = written.iter().zip(written.iter().skip(1));
        let mut gaps: Vec<_> = pairs
            .map(|(left, right)| right.start - left.end)
            .zip(1_usize..)
            .collect();
        gaps.sort_unstable();
        let widest_joined = gaps.iter().rev().nth(max - 1);

        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (position, range) in written.into_iter().enumerate() {
            let joins = |gap| gap == 0 || Some(&(gap, position)) <= widest_joined;
            match ranges.last_mut() {
                Some(last) if joins(range.start - last.end) => last.end = range.end,
                _ => ranges.push(range),
            }
        }
        Self { revision, ranges }
    }

    /// The ranges in the present text. Text typed just after one is not part of it.
    pub(crate) fn now(&self, log: &Log) -> impl Iterator<Item = Range<usize>> {
        let steps = log.steps(self.revision..log.revision());
        self.ranges.iter().map(move |range| {
            steps.iter().fold(range.clone(), |range, step| {
                let start = step.moves(range.start);
                let end = if step.at() == range.end {
                    range.end
                } else {
                    step.moves(range.end)
                };
                start..end.max(start)
            })
        })
    }
}
