//! Finding the text that a pad had before someone wiped it, and putting it back.

use std::sync::Arc;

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

/// If one wipe led from `before` to `after`, and the pad was edited since: the edit that puts the
/// wiped text back, ahead of what was typed in its place. The key that wiped a selection is the
/// first letter of that typing, and stays.
pub(crate) fn restore(log: &Log, before: &Snapshot, after: &Snapshot) -> Option<Edit> {
    let head = log.head();
    if head.version == after.version || 2 * after.version.chars > before.version.chars + 2 {
        return None;
    }
    let is_that_wipe = |run: &Run| {
        run.is_wipe()
            && run.size.inserted <= 1
            && (run.chars_before, log.chars_at(run.end))
                == (before.version.chars, after.version.chars)
            && log.at(run.start).version == before.version
    };
    let run = runs::all(log).into_iter().rfind(is_that_wipe)?;
    let after = Some(log.at(run.end)).filter(|text| text.version == after.version)?;

    let start = log
        .steps(run.start..run.end)
        .iter()
        .map(|step| step.at())
        .min()?;
    let bytes = |text, chars| ropey::str_utils::char_to_byte_idx(text, chars);
    let wiped = bytes(&before.text, start)..bytes(&before.text, start + run.size.removed);
    let typed_end = bytes(&after.text, start + run.size.inserted);
    let is_one_passage = after.text.starts_with(&before.text[..wiped.start])
        && after.text[typed_end..] == before.text[wiped.end..];
    let (at, wiped) = (wiped.start, &before.text[wiped]);
    if !is_one_passage {
        return None;
    }
    let mut inserted_since = log.insertions(run.end..log.revision());
    if inserted_since.any(|text| text.contains(wiped)) {
        // It was put back before. If it has been edited since, the merge refuses.
        return head.text.contains(wiped).then(Edit::default);
    }
    let place = log
        .edit_between(&after, &head)
        .follow(std::slice::from_ref(&(at..at)));
    place
        .first()
        .map(|place| Edit::single(place.start..place.start, wiped))
}
