//! What a sync does with the file, the pad and the base as it finds them. Pure.

use super::files::Base;
use crate::pad::{
    diff,
    draft::{Change, Draft, Earlier, OnOverlap, Stale},
    edit::Edit,
    merge::merge,
    state::Pad,
    text::{excerpt, with_lf},
    version::Version,
};

/// A side that is this many times shorter than the base counts as emptied. Typing over a selection
/// of everything leaves a letter, not nothing.
const NEARLY_EMPTY: usize = 10;

pub(super) enum Plan {
    /// Make this change, which may be empty, to the pad. The file then takes the pad's text.
    Apply(Change),
    Ask(Loss, Change),
    /// The numbered lines that both sides changed.
    Conflict(String),
    /// The file is missing, and the pad is empty.
    NoText,
}

/// What a sync would remove without a base that shows it to be meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Loss {
    /// The two differ, and have no base. The file's text would replace the pad's.
    PadReplaced,
    PadEmptied,
    FileEmptied,
    /// The pad was reloaded from Rustpad's database, and lacks text that the file has.
    FileOverwritten,
}

/// A yes to a loss, given while the pad and the file had these texts.
#[derive(Clone, Copy)]
pub(super) struct Consent {
    pub(super) loss: Loss,
    pub(super) pad: Version,
    pub(super) file: Version,
}

pub(super) fn plan(
    pad: &Pad,
    file: Option<&str>,
    base: Option<&Base>,
    consent: Option<Consent>,
) -> Plan {
    let (log, head) = (&pad.log, pad.log.head());
    let Some(file) = file else {
        return if head.text.is_empty() {
            Plan::NoText
        } else {
            Plan::Apply(Change::default())
        };
    };
    let now = with_lf(&head.text);
    if file == now {
        return Plan::Apply(Change::default());
    }
    if log.is_unused() {
        return Plan::Apply(Edit::single(0..0, file).into());
    }
    let consent = consent.filter(|consent| consent.file == Version::of(file));
    let continues = base.is_some_and(|base| log.find(base.version).is_ok());
    // A log that starts from nothing and never had the base belongs to a new pad with the old id.
    let base = base.filter(|_| continues || log.is_loaded());

    let Some(base) = base else {
        if is_blank(file) {
            return Plan::Apply(Change::default());
        }
        // The yes covers the text that was shown, and not what has been typed since.
        let approved = consent.filter(|consent| consent.loss == Loss::PadReplaced);
        return match approved.and_then(|consent| log.find(consent.pad).ok()) {
            Some(shown) => {
                merged(pad, Earlier::InLog(shown), file).map_or_else(Plan::Conflict, Plan::Apply)
            }
            None => merged(pad, Earlier::InLog(head.clone()), file)
                .map_or_else(Plan::Conflict, |change| {
                    Plan::Ask(Loss::PadReplaced, change)
                }),
        };
    };

    let is_emptied = |side: &str| is_blank(side) || side.len() * NEARLY_EMPTY <= base.text.len();
    let emptied = match (is_blank(&base.text), is_emptied(file), is_emptied(&now)) {
        (false, true, false) => Some((Loss::PadEmptied, &*now)),
        (false, false, true) => Some((Loss::FileEmptied, file)),
        // A remnant on one side is still text that the other must not take away.
        (false, true, true) => return Plan::Conflict(both_sides(&base.text, file, &now)),
        _ => None,
    };
    if emptied.is_some_and(|(_, other_side)| other_side != base.text) {
        return Plan::Conflict(both_sides(&base.text, file, &now));
    }
    let change = if file == base.text {
        Change::default()
    } else {
        let earlier = log
            .find(Version::of(&base.text))
            .map_or_else(|_| Earlier::Stored(base.text.clone()), Earlier::InLog);
        match merged(pad, earlier, file) {
            Ok(change) => change,
            Err(lines) => return Plan::Conflict(lines),
        }
    };
    // The database may have missed the last edits, which would look as if someone had undone them.
    let overwrites = || !continues && diff::edit(&base.text, &now).size(&base.text).removed > 0;
    let loss = emptied
        .map(|(loss, _)| loss)
        .or_else(|| overwrites().then_some(Loss::FileOverwritten));
    match loss {
        Some(loss) if consent.is_none_or(|yes| (yes.loss, yes.pad) != (loss, head.version)) => {
            Plan::Ask(loss, change)
        }
        _ => Plan::Apply(change),
    }
}

/// Editors leave a line end in a file that they have emptied.
fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn merged(pad: &Pad, base: Earlier, file: &str) -> Result<Change, String> {
    let base_text = with_lf(base.text()).into_owned();
    let draft = Draft::rewrite(base, file, OnOverlap::Refuse);
    draft.rebase(&pad.log).map_err(|stale| {
        let now = pad.log.head();
        let in_pad = match stale {
            Stale::Overlap(lines) => lines,
            Stale::BaseGone => clashing_lines(&base_text, &with_lf(&now.text), file),
        };
        sides(
            &in_pad,
            &clashing_lines(&base_text, file, &with_lf(&now.text)),
        )
    })
}

fn both_sides(base: &str, file: &str, pad: &str) -> String {
    sides(
        &clashing_lines(base, pad, file),
        &clashing_lines(base, file, pad),
    )
}

fn sides(pad: &str, file: &str) -> String {
    format!("In the pad:\n{pad}\nIn the file:\n{file}")
}

/// The lines of `side` in which it clashes with `other`, or else all that it changed.
fn clashing_lines(base: &str, side: &str, other: &str) -> String {
    if is_blank(side) {
        return "(emptied)".to_owned();
    }
    let edit = diff::edit(base, side);
    let mut places = merge(base, &diff::edit(base, other), &edit).overlaps;
    if places.is_empty() || is_blank(other) {
        let changed: Vec<_> = edit
            .splices()
            .iter()
            .map(|splice| splice.range.clone())
            .collect();
        places = edit.follow(&changed);
    }
    excerpt(side, &places)
}
