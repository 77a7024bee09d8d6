//! Writes a block of lines as text, with a table's row on one line and tabs between its cells.

use std::{iter::repeat_n, ops::Range};

use super::{
    lines::{Line, Run, drawn_together, lines, runs_of},
    words::write_runs,
};
use crate::content::text::is_cjk;

/// A row with more lines than this is read as columns, one cell after the other.
const TALLEST_ROW: usize = 8;
/// Baselines that are more ems apart than this are in different paragraphs, unless all are.
const WIDEST_LEADING: f32 = 1.45;
const WIDEST_LEADING_IN_CELL: f32 = 1.85;
const MAX_INDENT: usize = 80;

/// Appends `block`, with an empty line between paragraphs.
pub(super) fn write_block(block: &[Line<'_>], text: &mut String) {
    let usual_leading = usual_leading(block);
    let code_margin =
        (block.iter().filter_map(code_start)).fold(f32::MAX, |margin, (x, _)| margin.min(x));
    let mut above: Option<&Line<'_>> = None;
    for stretch in possible_rows(block) {
        let stretch = block.get(stretch).unwrap_or_default();
        let mut start_line = |first: &Line<'_>, last, text: &mut String| {
            if let Some(above) = above.replace(last) {
                let leading = (first.y - above.y) / first.size.min(above.size);
                let is_apart = leading > (1.3 * usual_leading).clamp(WIDEST_LEADING, 3.0);
                text.push_str(if is_apart { "\n\n" } else { "\n" });
            }
        };
        if let (Some(cells), [first, .., last]) = (wrapped_cells(stretch), stretch) {
            start_line(first, last, text);
            write_cells(&cells, text);
        } else {
            for line in stretch {
                start_line(line, line, text);
                let indent = code_start(line).map_or(0.0, |(x, width)| (x - code_margin) / width);
                text.extend(repeat_n(' ', MAX_INDENT.min(indent.round() as usize)));
                write_runs(&line.runs, text);
            }
        }
    }
}

/// The lines of a row were drawn together, or overlap because its cells are centred in height.
fn possible_rows(block: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut rows: Vec<Range<usize>> = Vec::new();
    for stretch in drawn_together(block) {
        let meeting = block.get(stretch.start.saturating_sub(1)..=stretch.start);
        let overlaps = matches!(meeting, Some([a, b]) if b.y - a.y < 0.92 * a.size.min(b.size));
        match rows.last_mut() {
            Some(row) if overlaps => row.end = stretch.end,
            _ => rows.push(stretch),
        }
    }
    rows
}

/// Where a line in a font of fixed width starts, and that width. Its indentation may have a meaning.
fn code_start(line: &Line<'_>) -> Option<(f32, f32)> {
    let glyphs = || line.runs.iter().flat_map(|run| run.glyphs);
    let first = glyphs().next()?;
    let is_fixed = (0.45..0.65).contains(&(first.width() / first.size))
        && glyphs().all(|glyph| (glyph.width() - first.width()).abs() < 0.002 * first.size);
    // Digits are equally wide in most fonts, and so are some letters.
    let is_telling = |letter: char| letter.is_ascii_punctuation() || "fijlmrtw".contains(letter);
    (is_fixed && glyphs().any(|glyph| is_telling(glyph.letter))).then(|| (first.x, first.width()))
}

fn usual_leading(block: &[Line<'_>]) -> f32 {
    let pairs = block.iter().zip(block.iter().skip(1));
    let mut leadings: Vec<f32> = pairs.map(|(a, b)| (b.y - a.y) / b.size).collect();
    leadings.sort_by(f32::total_cmp);
    leadings.get(leadings.len() / 3).copied().unwrap_or(1.0)
}

fn write_cells(cells: &[Vec<Line<'_>>], text: &mut String) {
    for (index, cell) in cells.iter().enumerate() {
        text.extend((index > 0).then_some('\t'));
        for (index, line) in cell.iter().enumerate() {
            text.extend((index > 0 && !text.ends_with(is_cjk)).then_some(' '));
            write_runs(&line.runs, text);
        }
    }
}

/// The cells of `stretch`, if it is one table row in which some cells wrap.
pub(super) fn wrapped_cells<'g>(stretch: &[Line<'g>]) -> Option<Vec<Vec<Line<'g>>>> {
    if !(2..=2 * TALLEST_ROW).contains(&stretch.len()) {
        return None;
    }
    let mut runs: Vec<Run<'g>> = runs_of(stretch).collect();
    runs.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut reached = f32::NEG_INFINITY;
    let cells = runs.chunk_by(|before, run| {
        reached = reached.max(before.end);
        run.x < reached + 0.3 * run.size
    });
    let cells: Vec<Vec<Line<'g>>> = cells.map(|cell| lines(cell.to_vec())).collect();

    // Rows beside one tall cell look the same, but each of their columns is drawn in pieces.
    let mut drawn: Vec<(usize, usize)> = (cells.iter().enumerate())
        .flat_map(|(index, cell)| runs_of(cell).map(move |run| (run.order, index)))
        .collect();
    drawn.sort_unstable();
    if drawn.chunk_by(|a, b| a.1 == b.1).count() > cells.len() {
        return None;
    }
    // A table that is drawn column by column has numbers or wide gaps in its columns.
    let is_one_text = |cell: &Vec<Line<'_>>| {
        let has_letters = |line: &&Line<'_>| {
            let mut glyphs = line.runs.iter().flat_map(|run| run.glyphs);
            glyphs.any(|glyph| glyph.letter.is_alphabetic())
        };
        let mut pairs = cell.iter().zip(cell.iter().skip(1));
        cell.len() <= TALLEST_ROW
            && (cell.len() == 1 || cell.iter().filter(has_letters).count() * 2 >= cell.len())
            && pairs.all(|(a, b)| b.y - a.y < WIDEST_LEADING_IN_CELL * a.size)
    };
    let is_row = cells.len() >= 2
        && cells.iter().any(|cell| cell.len() == 1)
        && cells.iter().all(is_one_text);
    is_row.then_some(cells)
}
