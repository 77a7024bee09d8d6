//! Finding the text that a pad had before someone wiped it, and putting it back.

use std::{ops::Range, sync::Arc};

use ropey::str_utils::char_to_byte_idx;

use super::{
    edit::Edit,
    log::{Log, Snapshot},
    runs::{self, BULK, Run},
};

/// After this many edits, people have moved on from a wipe.
const RECENT_EDITS: usize = 2_000;

/// The texts around the wipe that the pad has not recovered from, if there is one.
pub(crate) fn latest(log: &Log) -> Option<(Arc<Snapshot>, Arc<Snapshot>)> {
    let (now, chars) = (log.revision(), log.chars_at(log.revision()));
    let was_much_longer = |before: usize| before > 0 && before >= 2 * chars;
    let recent = now.saturating_sub(RECENT_EDITS)..now;
    if !recent
        .clone()
        .any(|revision| was_much_longer(log.chars_at(revision)))
    {
        return None;
    }
    let runs = runs::all(log);
    // Undo pressed twice makes two wipes in a row.
    let streaks =
        runs.chunk_by(|a, b| a.is_wipe() && b.is_wipe() && b.chars_before < a.chars_before);
    let wipes = streaks
        .filter_map(|streak| streak.first().zip(streak.last()))
        .filter(|(first, last)| {
            first.is_wipe() && last.end > recent.start && was_much_longer(first.chars_before)
        });
    // A few letters typed and erased afterwards must not hide the loss of a whole text.
    let (first, last) = wipes.max_by_key(|(first, _)| (first.chars_before >= BULK, first.start))?;
    Some((log.at(first.start), log.at(last.end)))
}

/// If a wipe led from `before` to `after`, and the pad was edited since: the edit that puts the
/// wiped text back, ahead of what was typed in its place.
pub(crate) fn restore(log: &Log, before: &Snapshot, after: &Snapshot) -> Option<Edit> {
    let head = log.head();
    if head.version == after.version {
        return None;
    }
    let (wiped, revision) = match after.text.as_str() {
        "" => (0..before.text.len(), after.revision),
        // Spares other reverts a walk through the whole log.
        _ if 2 * after.version.chars > before.version.chars + 2 => return None,
        _ => wiped_passage(log, before, after)?,
    };
    let (place, wiped) = (wiped.start..wiped.start, &before.text[wiped]);
    if log
        .insertions(revision..log.revision())
        .any(|text| text.contains(wiped))
    {
        // It was put back before. If it has been edited since, the merge refuses.
        return head.text.contains(wiped).then(Edit::default);
    }
    let since = log.edit_between(&log.at(revision), &head);
    let at = since.follow(&[place]).first()?.start;
    Some(Edit::single(at..at, wiped))
}

/// The bytes of `before` that one wipe removed, and the revision after it. The key that wiped a
/// selection is the first letter of the typing that followed, and no part of the wipe.
fn wiped_passage(log: &Log, before: &Snapshot, after: &Snapshot) -> Option<(Range<usize>, usize)> {
    let is_that_wipe = |run: &Run| {
        run.is_wipe()
            && run.size.inserted <= 1
            && (run.chars_before, log.chars_at(run.end))
                == (before.version.chars, after.version.chars)
            && (log.at(run.start).version, log.at(run.end).version)
                == (before.version, after.version)
    };
    let run = runs::all(log).into_iter().rfind(is_that_wipe)?;
    let start = log
        .steps(run.start..run.end)
        .iter()
        .map(|step| step.at())
        .min()?;
    let wiped = char_to_byte_idx(&before.text, start)
        ..char_to_byte_idx(&before.text, start + run.size.removed);
    let typed_end = char_to_byte_idx(&after.text, start + run.size.inserted);
    (after.text[typed_end..] == before.text[wiped.end..]).then_some((wiped, run.end))
}
