//! Gathers glyphs into runs, and runs into lines.
//!
//! Distances are in ems, the height of the font, so that they hold for text of any size.

use std::ops::Range;

use super::glyph::Glyph;

/// A wider gap than this may be one between columns or cells.
pub(super) const WIDEST_SPACE: f32 = 0.7;

/// Glyphs that were drawn one after another, and stand close together on a line.
#[derive(Debug, Clone, Copy)]
pub(super) struct Run<'g> {
    pub(super) glyphs: &'g [Glyph],
    pub(super) x: f32,
    pub(super) end: f32,
    pub(super) y: f32,
    pub(super) size: f32,
    /// Its place in the order of drawing.
    pub(super) order: usize,
}

/// The runs on one baseline, from left to right.
#[derive(Debug)]
pub(super) struct Line<'g> {
    pub(super) runs: Vec<Run<'g>>,
    pub(super) y: f32,
    pub(super) size: f32,
}

/// Moves each large initial up to the line whose first word it starts.
pub(super) fn lift_initials(glyphs: &mut [Glyph]) {
    for index in 1..glyphs.len() {
        if let Some([initial, next]) = glyphs.get_mut(index - 1..=index)
            && initial.size > 1.8 * next.size
            && initial.letter.is_uppercase()
            && next.letter.is_alphabetic()
            && (0.8 * next.size..initial.size).contains(&(initial.y - next.y))
            && (next.x - initial.end).abs() < next.size
        {
            (initial.y, initial.size, initial.end) = (next.y, next.size, next.x);
        }
    }
}

/// The runs of glyphs that share a direction, in the order drawn.
pub(super) fn runs(mut glyphs: &[Glyph]) -> Vec<Run<'_>> {
    let mut runs = Vec::new();
    while let Some(first) = glyphs.first() {
        let mut run = Run {
            glyphs,
            x: first.x,
            end: first.end,
            y: first.y,
            size: first.size,
            order: runs.len(),
        };
        let taken = glyphs.iter().skip(1).take_while(|glyph| run.take(glyph));
        let length = 1 + taken.count();
        (run.glyphs, glyphs) = glyphs.split_at(length);
        runs.push(run);
    }
    runs
}

impl Run<'_> {
    /// Extends the run over `glyph`, if that belongs to it.
    fn take(&mut self, glyph: &Glyph) -> bool {
        let em = self.size.max(glyph.size);
        // Accents and stacked indices step back.
        let belongs = (-1.5 * em..WIDEST_SPACE * em).contains(&(glyph.x - self.end))
            && glyph.x > self.x - 0.1 * em
            && (glyph.y - self.y).abs() < 0.6 * em;
        if belongs {
            self.end = self.end.max(glyph.end);
            if glyph.size > 1.1 * self.size && glyph.letter.is_alphanumeric() {
                (self.y, self.size) = (glyph.y, glyph.size);
            }
        }
        belongs
    }
}

/// The lines that `runs` form, from the top down.
pub(super) fn lines(mut runs: Vec<Run<'_>>) -> Vec<Line<'_>> {
    runs.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut lines: Vec<Line<'_>> = Vec::new();
    let mut longest = 0;
    for run in runs {
        match lines.last_mut() {
            Some(line) if run.y - line.y < 0.58 * line.size.min(run.size) => {
                if run.glyphs.len() > longest {
                    (line.y, line.size, longest) = (run.y, run.size, run.glyphs.len());
                }
                line.runs.push(run);
            }
            _ => {
                longest = run.glyphs.len();
                lines.push(Line {
                    runs: vec![run],
                    y: run.y,
                    size: run.size,
                });
            }
        }
    }
    for line in &mut lines {
        line.runs.sort_by(|a, b| a.x.total_cmp(&b.x));
    }
    lines
}

/// The runs of `lines`.
pub(super) fn runs_of<'l, 'g>(lines: &'l [Line<'g>]) -> impl Iterator<Item = Run<'g>> + 'l {
    lines.iter().flat_map(|line| line.runs.iter().copied())
}

/// Parts `lines` into the shortest stretches that were each drawn without a break. A line that was
/// drawn from end to end is one, as is a table row with wrapped cells, or a set of columns.
pub(super) fn drawn_together(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut orders: Vec<usize> = runs_of(lines).map(|run| run.order).collect();
    orders.sort_unstable();
    let extents: Vec<(usize, usize, usize)> = (lines.iter())
        .map(|line| {
            let own = || line.runs.iter().map(|run| run.order);
            let rank = |order: Option<usize>| orders.partition_point(|&other| Some(other) < order);
            (rank(own().min()), rank(own().max()), line.runs.len())
        })
        .collect();
    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < lines.len() {
        let (mut low, mut high, mut count) = (usize::MAX, 0, 0);
        let rest = extents.get(start..).unwrap_or_default();
        let last = rest
            .iter()
            .enumerate()
            .position(|(index, &(first, last, runs))| {
                (low, high, count) = (low.min(first), high.max(last), count + runs);
                // A cell that is centred in height starts below the first line of a taller one after it.
                let mut just_below = rest.iter().skip(index + 1).take(4);
                high - low + 1 == count && !just_below.any(|&(_, last, _)| last + 1 == low)
            });
        let end = start + last.unwrap_or(0) + 1;
        stretches.push(start..end);
        start = end;
    }
    stretches
}
