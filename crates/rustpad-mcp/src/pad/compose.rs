//! Many operations of a log as one edit.

use ropey::str_utils::char_to_byte_idx;

use super::{
    diff::Differ,
    edit::{Edit, Size},
    log::{Log, Snapshot, Step},
};

/// The changed places that composing may step over, in all, before a diff takes its place.
const MOVE_BUDGET: usize = 20_000_000;

/// A changed place, `gap` code points after the one before.
struct Span {
    gap: usize,
    size: Size,
}

impl Span {
    fn width(&self) -> usize {
        self.gap + self.size.inserted
    }
}

impl Log {
    /// What happened between two texts of this log. Unlike a diff of the two, this knows which
    /// of several equal characters is the new one.
    pub(crate) fn edit_between(&self, from: &Snapshot, to: &Snapshot) -> Edit {
        let mut differ = Differ::default();
        let Some(spans) = compose(self.steps(from.revision..to.revision)) else {
            return differ.edit(&from.text, &to.text);
        };
        let mut edit = Edit::default();
        let (mut old, mut new) = (from.text.as_str(), to.text.as_str());
        for Span { gap, size } in spans {
            take(&mut old, gap);
            take(&mut new, gap);
            let at = from.text.len() - old.len();
            let (removed, inserted) = (take(&mut old, size.removed), take(&mut new, size.inserted));
            match inserted.strip_prefix('\n') {
                // People open a line from the end of the one above, and diffs from the start of
                // the one below. Both must look alike for a merge to see that they are the same.
                Some(line) if removed.is_empty() && old.starts_with('\n') => {
                    edit.push(at + 1..at + 1, &format!("{line}\n"));
                }
                // Pasting over a passage, or the whole text, seldom changes all of it.
                _ => edit.push_at(at, &differ.edit(removed, inserted)),
            }
        }
        edit
    }
}

fn take<'a>(text: &mut &'a str, chars: usize) -> &'a str {
    let (taken, rest) = text.split_at(char_to_byte_idx(text, chars));
    *text = rest;
    taken
}

/// The spans lie on two stacks that meet where the last step was, since the next is usually near.
fn compose(steps: &[Step]) -> Option<Vec<Span>> {
    let (mut before, mut after): (Vec<Span>, Vec<Span>) = (Vec::new(), Vec::new());
    let mut meeting = 0;
    let mut budget = MOVE_BUDGET;
    for step in steps {
        let (at, size) = (step.at(), step.size());
        while let Some(span) = before.pop_if(|_| meeting >= at) {
            meeting -= span.width();
            after.push(span);
            budget = budget.checked_sub(1)?;
        }
        while let Some(span) = after.pop_if(|span| meeting + span.width() < at) {
            meeting += span.width();
            before.push(span);
        }

        let (mut start, mut reached) = (at, meeting);
        let mut touched = Size::default();
        while let Some(span) = after.pop_if(|span| reached + span.gap <= at + size.removed) {
            start = start.min(reached + span.gap);
            reached += span.width();
            touched += span.size;
        }
        let end = reached.max(at + size.removed);
        if let Some(next) = after.last_mut() {
            next.gap -= end - reached;
        }
        let size = Size {
            removed: touched.removed + (end - start - touched.inserted),
            inserted: end - start - size.removed + size.inserted,
        };
        before.push(Span {
            gap: start - meeting,
            size,
        });
        meeting = start + size.inserted;
    }
    before.extend(after.into_iter().rev());
    Some(before)
}
