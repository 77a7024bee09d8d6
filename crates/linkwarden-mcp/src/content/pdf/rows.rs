//! Writes a block of lines as text, with a table's row on one line and tabs between its cells.

use std::{iter::repeat_n, ops::Range};

use super::{
    cells::{TALLEST_ROW, is_centred_row, wrapped_cells},
    hyphens::WRAP,
    lines::{Line, drawn_together, runs_of},
    words::{Gaps, write_runs},
};
use crate::content::text::is_cjk;

/// Baselines that are more ems apart than this are in different paragraphs, unless all are.
const WIDEST_LEADING: f32 = 1.45;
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
                write_runs(&line.runs, Gaps::MayPartCells, text);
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
            Some(row)
                if overlaps
                    || continues_last_cell(block, row, &stretch)
                    || block
                        .get(row.start..stretch.end)
                        .is_some_and(is_centred_row) =>
            {
                row.end = stretch.end
            }
            _ => rows.push(stretch),
        }
    }
    rows
}

/// Whether `next` is one more line of the last cell of `row`.
fn continues_last_cell(block: &[Line<'_>], row: &Range<usize>, next: &Range<usize>) -> bool {
    let (Some(lines @ [.., above]), Some([line])) =
        (block.get(row.clone()), block.get(next.clone()))
    else {
        return false;
    };
    let (Some(start), Some(first)) = (
        line.runs.first(),
        runs_of(lines).min_by_key(|run| run.order),
    ) else {
        return false;
    };
    lines.len() < TALLEST_ROW
        && line.y - above.y < WIDEST_LEADING * line.size
        && start.x > first.end
        && runs_of(lines).any(|run| (run.x - start.x).abs() < 0.2 * run.size)
        && runs_of(lines).any(|run| run.order + 1 == start.order)
        && (block.get(row.start..next.end).and_then(wrapped_cells)).is_some()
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
            if index > 0 && !text.ends_with(is_cjk) {
                text.push(if text.ends_with('-') { WRAP } else { ' ' });
            }
            write_runs(&line.runs, Gaps::Spaces, text);
        }
    }
}
