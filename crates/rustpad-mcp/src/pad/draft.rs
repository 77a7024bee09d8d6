//! A change planned against one text, to be made to whatever the pad holds by then.

use std::{borrow::Cow, ops::Range, sync::Arc};

use foldhash::HashSet;

use super::{
    diff,
    edit::{Edit, Splice},
    log::{Log, Snapshot},
    merge::{Merged, contacts, merge},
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

/// A text that a pad once had.
#[derive(Debug)]
pub(crate) enum Earlier {
    InLog(Arc<Snapshot>),
    /// The log does not have it, so only a diff can tell what has happened since.
    Stored(String),
}

impl Earlier {
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::InLog(snapshot) => &snapshot.text,
            Self::Stored(text) => text,
        }
    }
}

/// The text that a draft's edit was written for.
#[derive(Debug)]
enum Base {
    InLog(Version),
    Stored(String),
}

#[derive(Debug)]
pub(crate) struct Draft {
    base: Base,
    edit: Edit,
    matches: Option<usize>,
    /// A rewrite's edit is written for its base with LF line ends.
    is_rewrite: bool,
    on_overlap: OnOverlap,
    /// Whether other people's edits have been merged into `base` already.
    merged: bool,
}

impl Draft {
    /// A draft that turns `base` into `text`.
    pub(crate) fn rewrite(base: Earlier, text: &str, on_overlap: OnOverlap) -> Self {
        let edit = diff::edit(&mended(base.text()), &with_lf(text));
        Self {
            base: match base {
                Earlier::InLog(snapshot) => Base::InLog(snapshot.version),
                Earlier::Stored(text) => Base::Stored(text),
            },
            edit,
            matches: None,
            is_rewrite: true,
            on_overlap,
            merged: false,
        }
    }

    /// A draft that makes `edit` of `base`, which may replace a number of `matches`.
    pub(crate) fn exact(base: &Snapshot, edit: Edit, matches: Option<usize>) -> Self {
        Self {
            base: Base::InLog(base.version),
            edit,
            matches,
            is_rewrite: false,
            on_overlap: OnOverlap::KeepBoth,
            merged: false,
        }
    }

    /// Whether the draft replaces all of the pad, to mend it for browsers.
    pub(crate) fn mends(&self, log: &Log) -> bool {
        self.is_rewrite && log.needs_mending()
    }

    /// The draft as it stands once it has been rebased to `change`, so that a later rebase can do
    /// no more than that change would have.
    pub(crate) fn narrowed_to(self, change: Change, log: &Log) -> Self {
        if self.mends(log) {
            return self;
        }
        Self {
            base: Base::InLog(log.head().version),
            edit: change.edit,
            merged: change.merged,
            ..self
        }
    }

    /// The draft as a change to the present text, keeping all that was typed since its base.
    pub(crate) fn rebase(&self, log: &Log) -> Result<Change, Stale> {
        let base = match &self.base {
            Base::InLog(version) => log.find(*version).map_err(|_| Stale::BaseGone)?,
            // Nobody removed the base: Rustpad lost it.
            Base::Stored(text) if log.is_unused() => {
                return Ok(Edit::single(0..0, &self.edit.apply(&mended(text))).into());
            }
            Base::Stored(text) => return self.rebase_by_diff(text, log, true),
        };
        let head = log.head();
        let merged = self.merged || base.revision != head.revision;
        if self.mends(log) || (self.is_rewrite && has_crlf(&base.text)) {
            return self.rebase_by_diff(&base.text, log, merged);
        }
        let theirs = log.edit_between(&base, &head);
        let Merged { edit, overlaps, .. } =
            self.merge(&base.text, &theirs, &head.text, self.on_overlap)?;
        if self.on_overlap == OnOverlap::Refuse {
            let places = contacts(&self.added_before(&edit, log, base.revision), &theirs);
            if !places.is_empty() {
                return Err(Stale::Overlap(excerpt(&head.text, &places)));
            }
        }
        Ok(Change {
            edit,
            overlaps,
            merged,
            matches: self.matches,
        })
    }

    /// For a base that the log cannot be followed from.
    fn rebase_by_diff(&self, base: &str, log: &Log, merged: bool) -> Result<Change, Stale> {
        let head = log.head();
        let (old, now) = (mended(base), mended(&head.text));
        let mut edit = self
            .merge(&old, &diff::edit(&old, &now), &now, OnOverlap::Refuse)?
            .edit;
        if self.mends(log) {
            edit = Edit::single(0..head.text.len(), &edit.apply(&now));
        }
        Ok(Change {
            merged,
            ..edit.into()
        })
    }

    /// The lines that the draft would still add by `merged`, although they were added once since
    /// `revision`. The call is then a repeat, and someone has edited what it wrote the first time.
    fn added_before(&self, merged: &Edit, log: &Log, revision: usize) -> Edit {
        let texts = merged.splices().iter().map(|splice| splice.text.as_str());
        let is_line = |text: &&str| text.contains('\n') && !text.trim().is_empty();
        let adding: HashSet<_> = texts.filter(is_line).collect();
        let mut repeated = Edit::default();
        if adding.is_empty() {
            return repeated;
        }
        let inserted = log.insertions(revision..log.revision());
        let added: HashSet<_> = inserted.filter(|text| adding.contains(text)).collect();
        for Splice { range, text } in self.edit.splices() {
            if added.contains(text.as_str()) {
                repeated.push(range.clone(), text);
            }
        }
        repeated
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
