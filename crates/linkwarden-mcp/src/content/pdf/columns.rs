//! Puts the text of a page in reading order, by cutting it at the gutters between columns.
//!
//! A table has gutters too, but must be read across. Two things tell columns from it: their
//! sentences run on from line to line, and most files draw one column after the other.

use std::{cmp::Reverse, ops::Range};

use super::{
    cells::wrapped_cells,
    glyph::is_right_to_left,
    lines::{Line, Run, WIDEST_SPACE, drawn_together, lines, runs_of},
};

/// Bounds on the work for a page of scattered labels, such as a map.
const MAX_CUTS_DEEP: usize = 24;
const MAX_GUTTERS: usize = 48;
/// A line of running text is at least this many ems long.
const SHORTEST_PROSE: f32 = 8.0;

/// An upright strip without text.
#[derive(Debug, Clone)]
struct Gutter {
    x: f32,
    end: f32,
    lines: Range<usize>,
}

/// The blocks of a page in reading order. Each is read line by line.
pub(super) fn blocks(runs: Vec<Run<'_>>) -> Vec<Vec<Line<'_>>> {
    let (mut blocks, mut pending) = (Vec::new(), vec![(runs, 0)]);
    while let Some((runs, depth)) = pending.pop() {
        let lines = lines(runs);
        let gutter = (depth < MAX_CUTS_DEEP).then(|| between_columns(&lines));
        match gutter.flatten() {
            Some(gutter) => {
                pending.extend(
                    cut(&lines, &gutter)
                        .into_iter()
                        .rev()
                        .map(|part| (part, depth + 1)),
                );
            }
            None => blocks.extend((!lines.is_empty()).then_some(lines)),
        }
    }
    blocks
}

/// What is above the gutter, on its two sides, and below it.
fn cut<'g>(lines: &[Line<'g>], gutter: &Gutter) -> [Vec<Run<'g>>; 4] {
    let part = |range| runs_of(within(lines, range));
    let (mut first, mut second): (Vec<_>, Vec<_>) =
        part(gutter.lines.clone()).partition(|run| run.x < gutter.end);
    let letters = first
        .iter()
        .chain(&second)
        .filter_map(|run| run.glyphs.first());
    if letters
        .filter(|glyph| is_right_to_left(glyph.letter))
        .count()
        * 2
        > first.len() + second.len()
    {
        std::mem::swap(&mut first, &mut second);
    }
    let above = part(0..gutter.lines.start).collect();
    [
        above,
        first,
        second,
        part(gutter.lines.end..lines.len()).collect(),
    ]
}

fn within<'l, 'g>(lines: &'l [Line<'g>], range: Range<usize>) -> &'l [Line<'g>] {
    lines.get(range).unwrap_or_default()
}

/// The tallest gutter that parts two columns.
fn between_columns(lines: &[Line<'_>]) -> Option<Gutter> {
    let mut gutters = gutters(lines);
    gutters.sort_by_key(|gutter| Reverse(gutter.lines.len()));
    gutters.into_iter().take(MAX_GUTTERS).find_map(|gutter| {
        let whole = without_running_heads(lines, gutter.lines.clone());
        let mut spans: Vec<Range<usize>> = drawn_together(within(lines, whole.clone()))
            .into_iter()
            .map(|span| whole.start + span.start..whole.start + span.end)
            .filter(|span| span.len() >= 2 && *span != whole)
            .collect();
        spans.sort_by_key(|span| Reverse(span.len()));
        spans.push(whole);
        let span =
            (spans.into_iter()).find(|span| are_columns(within(lines, span.clone()), &gutter))?;
        Some(Gutter {
            lines: span,
            ..gutter
        })
    })
}

/// The stretches of a line that hold no text, its margins included.
fn gaps(line: &Line<'_>) -> Vec<(f32, f32)> {
    let (mut gaps, mut reached) = (Vec::new(), f32::NEG_INFINITY);
    for run in &line.runs {
        if run.x > reached {
            gaps.push((reached, run.x));
        }
        reached = reached.max(run.end);
    }
    gaps.push((reached, f32::INFINITY));
    gaps
}

/// Follows each gap down the page, narrowing it, until text blocks it.
fn gutters(lines: &[Line<'_>]) -> Vec<Gutter> {
    let mut sizes: Vec<f32> = lines.iter().map(|line| line.size).collect();
    sizes.sort_by(f32::total_cmp);
    let narrowest = WIDEST_SPACE * sizes.get(sizes.len() / 2).unwrap_or(&0.0);
    let gaps: Vec<_> = lines.iter().map(gaps).collect();
    let narrowed = |gutter: &Gutter, &(x, end): &(f32, f32)| {
        let (x, end) = (x.max(gutter.x), end.min(gutter.end));
        let lines = gutter.lines.clone();
        (end - x >= narrowest).then_some(Gutter { x, end, lines })
    };

    let (mut open, mut closed) = (Vec::<Gutter>::new(), Vec::new());
    for (index, gaps) in gaps.iter().enumerate() {
        let mut next = Vec::new();
        for mut gutter in open {
            gutter.lines.end = index + 1;
            let before = next.len();
            next.extend(gaps.iter().filter_map(|gap| narrowed(&gutter, gap)));
            if next.len() == before {
                gutter.lines.end = index;
                closed.push(gutter);
            }
        }
        for &(x, end) in gaps {
            if end - x >= narrowest && !next.iter().any(|known| x <= known.x && known.end <= end) {
                let lines = index..index + 1;
                next.push(Gutter { x, end, lines });
            }
        }
        open = next;
    }
    closed.append(&mut open);
    closed.retain(|gutter| gutter.lines.len() >= 2 && (gutter.end - gutter.x).is_finite());
    // A gap opens no gutter while an older one runs through it, so each may have begun earlier.
    for gutter in &mut closed {
        while let Some(above) = gutter.lines.start.checked_sub(1)
            && let Some(taller) =
                (gaps.get(above).into_iter().flatten()).find_map(|gap| narrowed(gutter, gap))
        {
            *gutter = taller;
            gutter.lines.start = above;
        }
    }
    closed
}

/// Leaves out a first or last line that stands apart, as a page's title and number do.
fn without_running_heads(lines: &[Line<'_>], mut span: Range<usize>) -> Range<usize> {
    let stand_apart = |upper: usize| matches!(lines.get(upper..upper + 2), Some([a, b]) if b.y - a.y > 2.0 * a.size.max(b.size));
    if span.len() > 3 && span.start == 0 && stand_apart(0) {
        span.start = 1;
    }
    if span.len() > 3 && span.end == lines.len() && stand_apart(span.end - 2) {
        span.end -= 1;
    }
    span
}

/// The text on one side of a gutter.
#[derive(Default)]
struct Side {
    lines: usize,
    long_lines: usize,
    /// Long lines that follow a long one, and do not start as a sentence or a cell does.
    continuations: usize,
    last_was_long: bool,
    /// Lines with a term, a comma and a page number.
    index_entries: usize,
}

impl Side {
    /// Counts the words next to the gutter, up to the first wide gap. `outwards` starts at the gutter.
    fn count<'r, 'g: 'r>(&mut self, mut outwards: impl Iterator<Item = &'r Run<'g>>) {
        let Some(mut leftmost) = outwards.next() else {
            return;
        };
        let (mut x, mut end) = (leftmost.x, leftmost.end);
        let mut letters = count_letters(leftmost);
        for run in outwards {
            if (run.x - end).max(x - run.end) > 1.3 * run.size || end - x > 12.0 * run.size {
                break;
            }
            leftmost = if run.x < x { run } else { leftmost };
            (x, end, letters) = (x.min(run.x), end.max(run.end), letters + count_letters(run));
        }
        let is_long = end - x >= SHORTEST_PROSE * leftmost.size && letters >= 8;
        let continues = (leftmost.glyphs.first())
            .is_some_and(|glyph| glyph.letter.is_alphabetic() && !glyph.letter.is_uppercase());
        self.lines += 1;
        self.long_lines += usize::from(is_long);
        self.continuations += usize::from(self.last_was_long && is_long && continues);
        self.last_was_long = is_long;
        self.index_entries += usize::from(is_index_entry(leftmost));
    }

    fn is_prose(&self) -> bool {
        self.continuations >= 2 && self.continuations * 5 >= self.lines
    }

    fn is_an_index(&self) -> bool {
        self.index_entries >= 5 && self.index_entries * 2 > self.lines
    }

    fn is_mostly_long(&self) -> bool {
        self.long_lines * 2 > self.lines
    }
}

fn is_index_entry(run: &Run<'_>) -> bool {
    let letters = || run.glyphs.iter().map(|glyph| glyph.letter);
    letters().next().is_some_and(char::is_alphabetic)
        && letters().rfind(|letter| !letter.is_numeric() && !"-–".contains(*letter)) == Some(',')
}

fn count_letters(run: &Run<'_>) -> usize {
    let letters = run
        .glyphs
        .iter()
        .filter(|glyph| glyph.letter.is_alphabetic());
    letters.take(8).count()
}

/// Whether the text on the two sides of `gutter` is read one side after the other.
fn are_columns(lines: &[Line<'_>], gutter: &Gutter) -> bool {
    let x = gutter.end;
    let (mut left, mut right, mut level) = (Side::default(), Side::default(), 0);
    for line in lines {
        let (before, after) = line
            .runs
            .split_at(line.runs.partition_point(|run| run.x < x));
        left.count(before.iter().rev());
        right.count(after.iter());
        let pair = before.last().zip(after.first());
        level += usize::from(pair.is_some_and(|(a, b)| (a.y - b.y).abs() < 0.15 * a.size));
    }
    let shared = left.lines.min(right.lines);
    if shared < 2 || wrapped_cells(lines).is_some() {
        return false;
    }
    let mut sides: Vec<(usize, bool)> = runs_of(lines).map(|run| (run.order, run.x < x)).collect();
    sides.sort_unstable();
    let turns = sides.chunk_by(|a, b| a.1 == b.1).count() - 1;
    let are_prose = left.is_prose() && right.is_prose();
    let are_long = left.is_mostly_long() && right.is_mostly_long();
    let are_level = level * 10 >= shared * 8;
    if are_prose && are_long && !are_level && shared >= 12 {
        return true;
    }
    if turns > shared {
        // They are drawn straight across. In a few lines, spaces can stand in a row by chance.
        let em = lines.first().map_or(0.0, |line| line.size);
        return are_prose && are_long && (shared >= 5 || gutter.end - gutter.x > 1.2 * em);
    }
    // A table is drawn row by row, or else its lines are level on both sides.
    let are_drawn_apart = turns <= 1 + shared / 8;
    let runs_past =
        |side: &Side, other: &Side| side.is_prose() && shared >= 3 && (other.lines != level);
    are_drawn_apart
        && (are_prose
            || are_long
            || (left.is_an_index() && right.is_an_index())
            || runs_past(&left, &right)
            || runs_past(&right, &left)
            || (!are_level && shared >= 6))
}
