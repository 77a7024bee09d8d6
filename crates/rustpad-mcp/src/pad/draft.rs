//! A change planned against one text, to be made to whatever the pad holds by then.

use std::{borrow::Cow, ops::Range};

use super::{
    diff,
    edit::Edit,
    log::{Log, Snapshot},
    merge::{Merged, merge},
    text::{excerpt, has_crlf, with_lf},
    version::Version,
};

/// An edit of the pad's present text, ready to send.
#[derive(Debug, Default)]
pub(crate) struct Change {
    pub(crate) edit: Edit,
    /// The places where people's new text stays amid or beside ours.
    pub(crate) overlaps: Vec<Range<usize>>,
    /// Whether the result holds edits that the caller has not seen.
    pub(crate) merged: bool,
    /// How many matches of a search it replaces.
    pub(crate) matches: Option<usize>,
}

impl From<Edit> for Change {
    fn from(edit: Edit) -> Self {
        Self {
            edit,
            ..Self::default()
        }
    }
}

/// What to do about text that people typed in a place that a draft changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OnOverlap {
    Refuse,
    /// Keep it beside the draft's text, unless both replace the same characters. Otherwise a
    /// rewrite could never land while somebody types.
    KeepBoth,
}

/// Why a draft cannot be applied to the present text.
#[derive(Debug)]
pub(crate) enum Stale {
    /// The log no longer holds the draft's base.
    BaseGone,
    /// The numbered lines that both sides changed.
    Overlap(String),
}

#[derive(Debug)]
pub(crate) struct Draft {
    base: Version,
    edit: Edit,
    matches: Option<usize>,
    on_overlap: OnOverlap,
}

impl Draft {
    /// A draft that turns `base` into `text`.
    pub(crate) fn rewrite(base: &Snapshot, text: &str, on_overlap: OnOverlap) -> Self {
        let edit = diff::edit(&mended(&base.text), &with_lf(text));
        Self {
            base: base.version,
            edit,
            matches: None,
            on_overlap,
        }
    }

    /// A draft that makes `edit`, which replaces this many `matches` in `base`.
    pub(crate) fn replacement(base: &Snapshot, edit: Edit, matches: usize) -> Self {
        Self {
            base: base.version,
            edit,
            matches: Some(matches),
            on_overlap: OnOverlap::KeepBoth,
        }
    }

    /// Whether the draft stands for the whole text. Such a draft mends CRLF, and its edit is
    /// written for the base with LF line ends.
    pub(crate) fn is_rewrite(&self) -> bool {
        self.matches.is_none()
    }

    /// The draft as a change to the present text, keeping all that was typed since its base.
    pub(crate) fn rebase(&self, log: &Log) -> Result<Change, Stale> {
        let base = log.find(self.base).map_err(|_| Stale::BaseGone)?;
        let head = log.head();
        let merged = base.revision != head.revision;
        if self.is_rewrite() && (has_crlf(&base.text) || has_crlf(&head.text)) {
            let (old, now) = (mended(&base.text), mended(&head.text));
            let mut edit = self
                .merge(&old, &diff::edit(&old, &now), &now, OnOverlap::Refuse)?
                .edit;
            // Browsers replay the log with their miscount, so only replacing all of it mends them.
            if has_crlf(&head.text) {
                edit = Edit::single(0..head.text.len(), &edit.apply(&now));
            }
            return Ok(Change {
                merged,
                ..edit.into()
            });
        }
        let theirs = log.edit_between(&base, &head);
        let Merged { edit, overlaps, .. } =
            self.merge(&base.text, &theirs, &head.text, self.on_overlap)?;
        Ok(Change {
            edit,
            overlaps,
            merged,
            matches: self.matches,
        })
    }

    fn merge(
        &self,
        base: &str,
        theirs: &Edit,
        now: &str,
        on_overlap: OnOverlap,
    ) -> Result<Merged, Stale> {
        // Whatever way the pad took there, it may already be what the draft asks for.
        if !theirs.is_empty() && self.edit.apply(base) == now {
            return Ok(Merged::default());
        }
        let merged = merge(base, &self.edit, theirs);
        let refused = match on_overlap {
            OnOverlap::Refuse => !merged.overlaps.is_empty(),
            OnOverlap::KeepBoth => merged.rewrites_removed_text,
        };
        if refused {
            return Err(Stale::Overlap(excerpt(now, &merged.overlaps)));
        }
        Ok(merged)
    }
}

fn mended(text: &str) -> Cow<'_, str> {
    if has_crlf(text) {
        with_lf(text)
    } else {
        text.into()
    }
}
