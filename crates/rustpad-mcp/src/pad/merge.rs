//! The three-way merge. Rustpad would merge two changes to one word into nonsense without a
//! sign, so overlaps are found here.

use std::{collections::HashSet, ops::Range, slice};

use super::{
    displaced::{Neighbours, displaced},
    edit::{Edit, Splice, pieces, span},
    text::is_word_char,
};

/// Our edit, rewritten for the text as theirs left it. It removes nothing that they inserted.
#[derive(Debug, Default)]
pub(crate) struct Merged {
    pub(crate) edit: Edit,
    /// The places in their text where both sides changed something.
    pub(crate) overlaps: Vec<Range<usize>>,
    /// Whether we put new text in place of, or amid, text that they removed.
    pub(crate) rewrites_removed_text: bool,
}

/// Merges two edits of `base`. A change that both made is made once.
pub(crate) fn merge(base: &str, ours: &Edit, theirs: &Edit) -> Merged {
    let mut merged = Merged::default();
    let mut overlaps = Vec::new();
    let mut only_ours = Edit::default();
    let mut made_by_both = HashSet::new();
    for (our, met, shift) in meetings(ours, theirs) {
        let near = || within_reach(base, our, theirs);
        let mut twins = [met].into_iter().chain(near().map(slice::from_ref));
        if let Some(twin) = twins.find(|twin| !twin.is_empty() && same_change(base, our, twin)) {
            made_by_both.extend(twin.iter().map(|their| their.range.start));
            continue;
        }
        only_ours.push(our.range.clone(), &our.text);
        if met.iter().any(|their| overlap(base, our, their))
            || near().any(|their| share_a_line(base, our, their))
        {
            overlaps.push(our.range.clone());
        }
        merged.rewrites_removed_text |=
            !our.text.is_empty() && met.iter().any(|t| !t.range.is_empty() && intersect(our, t));
        push_around(&mut merged.edit, our, met, shift);
    }
    let mut only_theirs = Edit::default();
    for Splice { range, text } in theirs.splices() {
        if !made_by_both.contains(&range.start) {
            only_theirs.push(range.clone(), text);
        }
    }
    overlaps.extend(displaced(
        base,
        &only_theirs,
        &only_ours,
        Neighbours::OfEveryWord,
    ));
    overlaps.extend(displaced(
        base,
        &only_ours,
        &only_theirs,
        Neighbours::OfAddedWords,
    ));
    if !overlaps.is_empty() {
        overlaps.sort_by_key(|place| (place.start, place.end));
        overlaps.dedup();
        merged.overlaps = theirs.follow(&overlaps);
    }
    merged
}

/// The places in their text that both edits touch. For edits that Rustpad has merged, which
/// neither orders insertions with care nor notices that two are the same.
pub(crate) fn contacts(ours: &Edit, theirs: &Edit) -> Vec<Range<usize>> {
    let touched = meetings(ours, theirs).filter(|(_, met, _)| !met.is_empty());
    theirs.follow(
        &touched
            .map(|(our, ..)| our.range.clone())
            .collect::<Vec<_>>(),
    )
}

/// Each of our splices, those of theirs that it touches, and how far their earlier ones move it.
fn meetings<'a>(
    ours: &'a Edit,
    theirs: &'a Edit,
) -> impl Iterator<Item = (&'a Splice, &'a [Splice], isize)> {
    let (mut rest, mut shift) = (theirs.splices(), 0);
    ours.splices().iter().map(move |our| {
        let passed;
        (passed, rest) = rest.split_at(rest.partition_point(|t| t.range.end < our.range.start));
        shift += passed.iter().map(Splice::growth).sum::<isize>();
        let (met, _) = rest.split_at(rest.partition_point(|t| t.range.start <= our.range.end));
        (our, met, shift)
    })
}

/// Their nearest splice on each side that does not touch ours, if it could be the same insertion
/// spelled from another place: ` b` before a blank is `b ` after it, and so with line ends.
fn within_reach<'a>(
    base: &'a str,
    our: &'a Splice,
    theirs: &'a Edit,
) -> impl Iterator<Item = &'a Splice> {
    let splices = theirs.splices();
    let (before, _) = splices.split_at(splices.partition_point(|t| t.range.end < our.range.start));
    let after = splices.get(splices.partition_point(|t| t.range.start <= our.range.end));
    before.last().into_iter().chain(after).filter(|their| {
        let gap = our.range.end.min(their.range.end)..our.range.start.max(their.range.start);
        gap.len() <= our.text.len() && !base[gap].trim().contains('\n')
    })
}

fn same_change(base: &str, our: &Splice, met: &[Splice]) -> bool {
    let whole = span(&our.range, met);
    let bytes = |splices| pieces(base, whole.clone(), splices).flat_map(str::bytes);
    our.growth() == met.iter().map(Splice::growth).sum::<isize>()
        && bytes(slice::from_ref(our)).eq(bytes(met))
}

fn intersect(a: &Splice, b: &Splice) -> bool {
    a.range.start < b.range.end && b.range.start < a.range.end
}

/// Whether two splices that at least touch spoil each other.
fn overlap(base: &str, our: &Splice, their: &Splice) -> bool {
    if intersect(our, their) || share_a_line(base, our, their) {
        return true;
    }
    let (left, right) = if goes_first(their, our) {
        (their, our)
    } else {
        (our, their)
    };
    if our.range == their.range {
        return !line_ends_between(left, right);
    }
    if strands_text(base, left, right) {
        return true;
    }
    let before = if left.text.is_empty() {
        &base[..left.range.start]
    } else {
        &left.text
    };
    let after = if right.text.is_empty() {
        &base[right.range.end..]
    } else {
        &right.text
    };
    before.ends_with(is_word_char) && after.starts_with(is_word_char)
}

/// Whether one side types at the edge of a line that the other removes, so that the new text
/// would end up on another line.
fn strands_text(base: &str, left: &Splice, right: &Splice) -> bool {
    let joins_lines = |splice: &Splice, typed: &Splice| {
        base[splice.range.clone()].contains('\n')
            && !splice.text.contains('\n')
            && !typed.text.is_empty()
    };
    let (before, after) = (&base[..left.range.end], &base[right.range.start..]);
    !line_ends_between(left, right)
        && ((joins_lines(left, right) && !before.ends_with('\n'))
            || (joins_lines(right, left) && !after.starts_with('\n')))
}

/// Whether both add the same line, which keeping both would double.
fn share_a_line(base: &str, a: &Splice, b: &Splice) -> bool {
    fn lines(text: &str) -> HashSet<&str> {
        let worded = |line: &&str| line.contains(char::is_alphanumeric);
        text.lines().map(str::trim).filter(worded).collect()
    }
    let whole = span(&a.range, slice::from_ref(b));
    let after = |splice| pieces(base, whole.clone(), slice::from_ref(splice)).collect::<String>();
    let (with_a, with_b, old) = (after(a), after(b), lines(&base[whole.clone()]));
    let is_new = |line: &&str| !old.contains(line);
    !lines(&with_a).is_disjoint(&lines(&with_b).into_iter().filter(is_new).collect())
        || !lines(&a.text).is_disjoint(&lines(&b.text))
}

fn line_ends_between(left: &Splice, right: &Splice) -> bool {
    left.text.ends_with('\n') || right.text.starts_with('\n')
}

/// Whether their new text belongs to the left of ours.
fn goes_first(their: &Splice, our: &Splice) -> bool {
    if their.range == our.range {
        line_ends_between(their, our) || !line_ends_between(our, their)
    } else {
        (their.range.start, their.range.end) < (our.range.start, our.range.end)
    }
}

/// Adds our splice to `edit`, leaving out what they removed and stepping over what they inserted.
fn push_around(edit: &mut Edit, our: &Splice, met: &[Splice], mut shift: isize) {
    let mut text = our.text.as_str();
    let mut from = our.range.start;
    let mut push = |range: Range<usize>, shift: isize, text: &str| {
        let moved = |at: usize| at.saturating_add_signed(shift);
        edit.push(moved(range.start)..moved(range.end), text);
    };
    for their in met {
        if !goes_first(their, our) {
            push(from..their.range.start, shift, std::mem::take(&mut text));
        }
        from = their.range.end;
        shift += their.growth();
    }
    if from < our.range.end || !text.is_empty() {
        push(from..our.range.end.max(from), shift, text);
    }
}
