//! A few of an edit's changed lines, for a person to judge it by.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    edit::{Edit, Splice},
    search::is_inside_word,
    text::{Lines, is_word_char},
};

const PLACES: usize = 5;
/// The bytes of a long line that are shown before the change, and in all.
const LEAD: usize = 30;
const WIDTH: usize = 400;
const LONGEST_WORD: usize = 24;

/// Pairs such as `12 - return t` and `12 + recounturn count`. Changes inside words come first,
/// since they are the least likely to be meant, and then changes unlike those already chosen.
pub(crate) fn changed_lines(old: &str, edit: &Edit) -> Vec<String> {
    let new = edit.apply(old);
    let (old_lines, new_lines) = (Lines::of(old), Lines::of(&new));
    let mut kinds = HashSet::default();
    let mut ranked: Vec<_> = edit
        .placed()
        .map(|(splice, start)| {
            let Range { start: from, end } = splice.range;
            let is_repeat = !kinds.insert((&old[whole_words(old, from..end)], &splice.text));
            let is_whole = !is_inside_word(old, from) && !is_inside_word(old, end);
            ((is_repeat, is_whole), splice, start)
        })
        .collect();
    ranked.sort_by_key(|&(rank, ..)| rank);

    let mut on_lines = HashSet::default();
    let mut on_new_line = |splice: &Splice| on_lines.insert(old_lines.index(splice.range.start));
    let mut chosen: Vec<_> = ranked
        .into_iter()
        .filter(|(_, splice, _)| on_new_line(splice))
        .take(PLACES)
        .collect();
    chosen.sort_by_key(|&(.., start)| start);
    let lines_per_side = (PLACES / chosen.len().max(1)).max(1);

    let mut rows = Vec::new();
    for (_, Splice { range, text }, start) in chosen {
        let (removed, inserted) = (&old[range.clone()], text.as_str());
        let are_lines = |side: &str| side.is_empty() || side.ends_with('\n');
        let starts_line = range.start == 0 || old[..range.start].ends_with('\n');
        let is_whole_lines = starts_line && are_lines(removed) && are_lines(inserted);
        for (sign, lines, from, side) in [
            ('-', &old_lines, range.start, removed),
            ('+', &new_lines, start, inserted),
        ] {
            if side.is_empty() && is_whole_lines {
                continue;
            }
            let indices = lines.index(from)..=lines.index(from + side.len().saturating_sub(1));
            let is_blank = |index: &usize| lines.text(*index).trim().is_empty();
            let shown = indices
                .filter(|index| !is_blank(index))
                .take(lines_per_side);
            rows.extend(shown.map(|index| row(lines, index, sign, from)));
        }
    }
    rows
}

fn row(lines: &Lines<'_>, index: usize, sign: char, focus: usize) -> String {
    let line = lines.text(index);
    let focus = focus.saturating_sub(lines.range(index).start);
    let start = if focus > 2 * LEAD {
        line.floor_char_boundary(focus - LEAD)
    } else {
        0
    };
    let end = line.floor_char_boundary(start + WIDTH);
    // By these marks, a secret that the cut halves is still masked.
    let [before, after] = [start > 0, end < line.len()].map(|is_cut| if is_cut { "…" } else { "" });
    let shown = line[start..end].trim();
    format!("{} {sign} {before}{shown}{after}", index + 1)
}

fn whole_words(text: &str, range: Range<usize>) -> Range<usize> {
    fn reach(chars: impl Iterator<Item = char>) -> usize {
        let word = chars.take(LONGEST_WORD).take_while(|&c| is_word_char(c));
        word.map(char::len_utf8).sum()
    }
    range.start - reach(text[..range.start].chars().rev())
        ..range.end + reach(text[range.end..].chars())
}
