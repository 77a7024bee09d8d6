//! What an edit came to, once it is in the log.

use std::{ops::Range, sync::Arc};

use super::{
    draft::Change,
    log::{Log, Snapshot},
    merge::contacts,
    text::excerpt,
};

pub(crate) struct Receipt {
    /// The texts just before and after the edit, so that nobody else's lies between them.
    pub(crate) before: Arc<Snapshot>,
    pub(crate) after: Arc<Snapshot>,
    /// Whether `after` holds edits that were made while the call was under way or since its base.
    pub(crate) merged: bool,
    /// The numbered lines of `after` in which the edit met someone else's.
    pub(crate) overlap: Option<String>,
    pub(crate) needs_mending: bool,
}

impl Receipt {
    /// For a write that needed no edit.
    pub(crate) fn unchanged(log: &Log, merged: bool) -> Self {
        Self {
            before: log.head(),
            after: log.head(),
            merged,
            overlap: None,
            needs_mending: log.needs_mending(),
        }
    }

    /// For a change that was written for `base` and became the operation at `index`.
    pub(crate) fn landed(log: &Log, base: Arc<Snapshot>, change: &Change, index: usize) -> Self {
        let after = log.at(index + 1);
        let slipped_in = index > base.revision;
        let (before, places) = if slipped_in {
            let before = log.at(index);
            let theirs = log.edit_between(&base, &before);
            let mut places: Vec<Range<usize>> = theirs.follow(&change.overlaps);
            places.extend(contacts(&change.edit, &theirs));
            places.sort_by_key(|place| place.start);
            let places = log.edit_between(&before, &after).follow(&places);
            (before, places)
        } else {
            (base, change.edit.follow(&change.overlaps))
        };
        let overlap = (!places.is_empty()).then(|| excerpt(&after.text, &places));
        Self {
            before,
            after,
            merged: change.merged || slipped_in,
            overlap,
            needs_mending: log.needs_mending(),
        }
    }
}
