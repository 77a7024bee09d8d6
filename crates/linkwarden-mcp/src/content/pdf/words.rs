//! Writes the glyphs of one line as words. A PDF has no spaces that can be relied on, only positions.

use std::borrow::Cow;

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_normalization::char::compose;

use super::{
    glyph::{Glyph, is_right_to_left},
    lines::{Run, WIDEST_SPACE},
};
use crate::content::text::{ends_an_ordinal, is_cjk, script};

/// A gap of this many ems, beyond the spacing of the letters, parts two words.
const NARROWEST_SPACE: f32 = 0.13;
/// A gap of this many ems parts two cells.
const NARROWEST_TAB: f32 = 1.5;

/// What the wide gaps in a line are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gaps {
    MayPartCells,
    /// The line is within one cell.
    Spaces,
}

/// Appends runs that are on one line, in order from left to right.
pub(super) fn write_runs(runs: &[Run<'_>], gaps: Gaps, text: &mut String) {
    let start = text.len();
    let is_within = |ems: f32, before: &Run<'_>, reached: f32, run: &Run<'_>| {
        run.x - reached < ems * run.size.max(before.size)
    };
    // In a line with several wide gaps, the narrower ones part cells too.
    let pairs = runs.iter().zip(runs.iter().skip(1));
    let wide_gaps = pairs.filter(|(a, b)| !is_within(NARROWEST_TAB, a, a.end, b));
    let tab = if wide_gaps.count() >= 2 {
        WIDEST_SPACE
    } else {
        NARROWEST_TAB
    };
    let mut reached = f32::NEG_INFINITY;
    let mut cells = runs.chunk_by(|before, run| {
        reached = reached.max(before.end);
        gaps == Gaps::Spaces || is_within(tab, before, reached, run)
    });
    if let Some(first) = cells.next() {
        write_cell(first, text);
    }
    for cell in cells {
        text.push('\t');
        write_cell(cell, text);
    }
    if let Some(drawn) = text.get(start..).filter(|line| !line.is_ascii()) {
        let line = with_signs_joined(in_reading_order(drawn).as_deref().unwrap_or(drawn));
        text.replace_range(start.., &line);
    }
}

/// TeX draws `≠` as a stroke and then `=`. And one U+FFFD says as much as a stretch of them.
fn with_signs_joined(line: &str) -> String {
    const STROKE: char = '\u{338}';
    const UNREAD: char = char::REPLACEMENT_CHARACTER;
    let mut joined = String::with_capacity(line.len());
    for character in line.chars() {
        if character == UNREAD && joined.trim_end_matches(' ').ends_with(UNREAD) {
            joined.truncate(joined.trim_end_matches(' ').len());
        } else if joined.ends_with(STROKE)
            && let Some(negated) = compose(character, STROKE)
        {
            joined.pop();
            joined.push(negated);
        } else {
            joined.push(character);
        }
    }
    joined
}

/// Arabic and Hebrew are drawn from left to right too, that is, backwards.
fn in_reading_order(drawn: &str) -> Option<String> {
    let backwards = drawn
        .chars()
        .filter(|&letter| is_right_to_left(letter))
        .count();
    if backwards == 0 {
        return None;
    }
    let letters = drawn
        .chars()
        .filter(|letter| letter.is_alphabetic())
        .count();
    let level = if backwards * 2 >= letters {
        Level::rtl()
    } else {
        Level::ltr()
    };
    let line = ParagraphBidiInfo::new(drawn, Some(level)).reorder_line(0..drawn.len());
    Some(line.into_owned())
}

fn write_cell(runs: &[Run<'_>], text: &mut String) {
    let glyphs = without_overprints(joined(runs));
    let Some(first) = glyphs.first() else {
        return;
    };
    let space = NARROWEST_SPACE + letter_spacing(&glyphs);
    let (mut rest, mut before, mut reached) = (&*glyphs, None::<&Glyph>, f32::NEG_INFINITY);
    // What an index or a power is measured against: the last glyph that was neither.
    // A footnote starts with its mark, so there it is the glyph that follows.
    let opening = glyphs
        .iter()
        .take(4)
        .find(|glyph| glyph.letter.is_alphanumeric() && glyph.size > 1.1 * first.size);
    let mut base = opening.map_or((first.y, first.size), |glyph| (glyph.y, glyph.size));
    let is_apart = |before: &Glyph, reached: f32, glyph: &Glyph| {
        let gap = (glyph.x - reached) / glyph.size.max(before.size);
        if is_cjk(before.letter) && is_cjk(glyph.letter) {
            gap > space.max(0.45)
        } else {
            // Two numbers that are printed over each other are still two.
            let are_digits = before.letter.is_numeric()
                && glyph.letter.is_numeric()
                && (before.y - glyph.y).abs() < 0.1 * glyph.size;
            gap > space
                || gap < if are_digits { -0.3 } else { -1.5 }
                || (glyph.follows_space && gap > 0.03)
        }
    };
    while let Some((glyph, after)) = rest.split_first() {
        let is_spaced = before.is_some_and(|before| is_apart(before, reached, glyph));
        text.extend(is_spaced.then_some(' '));
        let Some(mark) = script_mark(glyph, base) else {
            text.push(glyph.letter);
            if glyph.letter.is_alphanumeric() {
                base = (glyph.y, glyph.size);
            }
            (rest, before, reached) = (after, Some(glyph), glyph.end);
            continue;
        };
        let mut small = String::new();
        while let Some((glyph, after)) = rest.split_first()
            && script_mark(glyph, base) == Some(mark)
        {
            if !small.is_empty() && before.is_some_and(|before| is_apart(before, reached, glyph)) {
                break;
            }
            small.push(glyph.letter);
            (rest, before, reached) = (after, Some(glyph), reached.max(glyph.end));
        }
        let next = rest.first().filter(|next| {
            script_mark(next, base).is_none()
                && !before.is_some_and(|before| is_apart(before, reached, next))
        });
        if mark == '^'
            && next.is_some_and(|next| matches!(next.letter, '/' | '⁄'))
            && is_fraction(rest, base.1)
        {
            text.extend((!is_spaced && text.ends_with(char::is_numeric)).then_some(' '));
            text.push_str(&small);
            base = rest.get(1).map_or(base, |below| (below.y, below.size));
        } else if small.contains(char::is_alphanumeric) && !ends_an_ordinal(text, &small) {
            text.push_str(&script(mark, &small, next.map(|next| next.letter)));
        } else {
            text.push_str(&small);
        }
    }
}

/// Whether a slash is followed by a small digit, as in ½ set from three glyphs.
fn is_fraction(from_slash: &[Glyph], size: f32) -> bool {
    matches!(from_slash, [_, below, ..] if below.letter.is_numeric() && below.size < 0.9 * size)
}

/// `^` for a glyph that is small and raised, `_` for one that is small and lowered.
fn script_mark(glyph: &Glyph, (baseline, size): (f32, f32)) -> Option<char> {
    if glyph.size > 0.9 * size {
        return None;
    }
    match (baseline - glyph.y) / size {
        0.2..0.8 => Some('^'),
        -0.5..-0.1 => Some('_'),
        _ => None,
    }
}

/// The glyphs of `runs` from left to right. Some files draw a line in several passes, one for each
/// font; but two texts that are printed over each other must not be shuffled.
fn joined<'g>(runs: &[Run<'g>]) -> Cow<'g, [Glyph]> {
    if let [only] = runs {
        return Cow::Borrowed(only.glyphs);
    }
    let mut in_runs = Vec::new();
    for run in runs {
        in_runs.extend_from_slice(run.glyphs);
    }
    if runs.is_sorted_by(|before, run| before.end <= run.x) {
        return Cow::Owned(in_runs);
    }
    let mut sorted = in_runs.clone();
    sorted.sort_by(|a, b| a.x.total_cmp(&b.x));
    sorted.dedup_by(|glyph, before| glyph.repeats(before));
    let pairs = sorted.iter().zip(sorted.iter().skip(1));
    let collisions = pairs.filter(|(a, b)| b.x < a.end - 0.5 * a.width().min(b.width()));
    Cow::Owned(if collisions.count() <= 1 {
        sorted
    } else {
        in_runs
    })
}

/// Drops glyphs that are drawn twice, and joins to its letter an accent that is drawn over it.
fn without_overprints(glyphs: Cow<'_, [Glyph]>) -> Cow<'_, [Glyph]> {
    if glyphs.is_sorted_by(|before, glyph| {
        glyph.x >= before.end - 0.5 * before.width().min(glyph.width())
    }) {
        return glyphs;
    }
    let mut kept: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    for glyph in glyphs.iter() {
        if kept
            .iter()
            .rev()
            .take(6)
            .any(|before| glyph.repeats(before))
        {
            continue;
        }
        if let Some(before) = kept.last_mut()
            && let Some(whole) = accented(before, glyph).or(accented(glyph, before))
        {
            *before = Glyph {
                follows_space: before.follows_space,
                ..whole
            };
        } else {
            kept.push(*glyph);
        }
    }
    Cow::Owned(kept)
}

fn accented(base: &Glyph, accent: &Glyph) -> Option<Glyph> {
    let mark = match accent.letter {
        '`' => '\u{300}',
        '´' => '\u{301}',
        'ˆ' | '^' => '\u{302}',
        '˜' | '~' => '\u{303}',
        '¯' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30a}',
        '˝' => '\u{30b}',
        'ˇ' => '\u{30c}',
        '¸' => '\u{327}',
        '˛' => '\u{328}',
        _ => return None,
    };
    let letter = compose(
        if base.letter == 'ı' {
            'i'
        } else {
            base.letter
        },
        mark,
    )?;
    let is_over = (base.x..base.end).contains(&accent.x.midpoint(accent.end));
    is_over.then_some(Glyph { letter, ..*base })
}

/// The usual gap between two letters of a word, in ems. It is 0 except in spaced text.
fn letter_spacing(glyphs: &[Glyph]) -> f32 {
    let gaps = || {
        let pairs = glyphs.iter().zip(glyphs.iter().skip(1));
        pairs
            .filter(|(a, b)| {
                !b.follows_space && a.letter.is_alphabetic() && b.letter.is_alphabetic()
            })
            .map(|(a, b)| (b.x - a.end) / a.size)
    };
    // Most lines are settled by their first few letters.
    if gaps().take(12).filter(|&gap| gap < 0.02).count() > 8 {
        return 0.0;
    }
    let mut gaps: Vec<f32> = gaps().collect();
    gaps.sort_by(f32::total_cmp);
    let is_words = gaps.len() >= 3 && gaps.len() * 2 >= glyphs.len();
    let usual = gaps
        .get(gaps.len() / 2)
        .filter(|&&gap| is_words && gap < 0.6);
    usual.map_or(0.0, |gap| gap.max(0.0))
}
