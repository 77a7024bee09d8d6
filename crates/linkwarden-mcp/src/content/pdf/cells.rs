//! Recognises a table row whose cells wrap onto several lines.

use super::lines::{Line, Run, lines, runs_of};

/// A row with more lines than this is read as columns, one cell after the other.
pub(super) const TALLEST_ROW: usize = 8;
/// The lines of a cell are at most this many ems apart.
const WIDEST_LEADING: f32 = 1.85;

type Cell<'g> = Vec<Line<'g>>;

/// The cells of `stretch` from left to right, if it is one row in which some cells wrap.
pub(super) fn wrapped_cells<'g>(stretch: &[Line<'g>]) -> Option<Vec<Cell<'g>>> {
    if !(2..=2 * TALLEST_ROW).contains(&stretch.len()) {
        return None;
    }
    let mut runs: Vec<Run<'g>> = runs_of(stretch).collect();
    runs.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut reached = f32::NEG_INFINITY;
    let strips = runs.chunk_by(|before, run| {
        reached = reached.max(before.end);
        run.x < reached + 0.3 * run.size
    });

    // Two strips that were drawn in turns are the wide-set words of one cell, or several rows.
    let mut groups: Vec<(Vec<Run<'g>>, bool)> = Vec::new();
    for strip in strips {
        let (mut group, mut is_joined) = (strip.to_vec(), false);
        while let Some((before, _)) = groups.pop_if(|(before, _)| drawn_in_turns(before, &group)) {
            group.extend(before);
            is_joined = true;
        }
        groups.push((group, is_joined));
    }
    let cells = groups.into_iter().map(|(group, is_joined)| {
        let cell = lines(group);
        (is_one_text(&cell) && (!is_joined || runs_on(&cell))).then_some(cell)
    });
    let cells: Vec<Cell<'g>> = cells.collect::<Option<_>>()?;
    let wraps =
        cells.iter().any(|cell| cell.len() == 1) || (cells.len() > 2 && cells.iter().any(runs_on));
    (cells.len() >= 2 && wraps).then_some(cells)
}

/// Whether `stretch` is one row whose cells have the same middle, and a first or last line that
/// only the tallest has.
pub(super) fn is_centred_row(stretch: &[Line<'_>]) -> bool {
    let [first, _, .., last] = stretch else {
        return false;
    };
    let is_centred = |cell: &Cell<'_>| {
        let middle = cell
            .first()
            .zip(cell.last())
            .map(|(a, b)| a.y.midpoint(b.y));
        middle.is_some_and(|y| (y - first.y.midpoint(last.y)).abs() < 0.25 * first.size)
    };
    (first.runs.len() == 1 || last.runs.len() == 1)
        && stretch.iter().any(|line| line.runs.len() > 1)
        && wrapped_cells(stretch)
            .is_some_and(|cells| cells.iter().all(is_centred) && holds_no_other_rows(&cells))
}

/// The tallest cell must be wrapped text. Short entries above each other are rows with empty cells.
fn holds_no_other_rows(cells: &[Cell<'_>]) -> bool {
    let width = |line: &Line<'_>| {
        line.runs
            .last()
            .zip(line.runs.first())
            .map_or(0.0, |(z, a)| z.end - a.x)
    };
    cells.iter().filter(|cell| cell.len() > 2).all(|cell| {
        let widest = cell.iter().map(width).fold(0.0, f32::max);
        let is_full = |line: &Line<'_>| width(line) > (0.75 * widest).max(5.0 * line.size);
        runs_on(cell)
            || cell
                .iter()
                .rev()
                .skip(1)
                .all(|line| is_full(line) && starts_without_a_capital(line))
    })
}

fn starts_without_a_capital(line: &Line<'_>) -> bool {
    let initial = line.runs.first().and_then(|run| run.glyphs.first());
    initial.is_some_and(|glyph| !glyph.letter.is_uppercase())
}

fn drawn_in_turns(a: &[Run<'_>], b: &[Run<'_>]) -> bool {
    let first = |runs: &[Run<'_>]| runs.iter().map(|run| run.order).min();
    let last = |runs: &[Run<'_>]| runs.iter().map(|run| run.order).max();
    first(a) < last(b) && first(b) < last(a)
}

/// A whole column of a table looks like a cell, but for its numbers or the space between its lines.
fn is_one_text(cell: &Cell<'_>) -> bool {
    let has_letters = |line: &&Line<'_>| {
        let mut glyphs = line.runs.iter().flat_map(|run| run.glyphs);
        glyphs.any(|glyph| glyph.letter.is_alphabetic())
    };
    let mut pairs = cell.iter().zip(cell.iter().skip(1));
    cell.len() <= TALLEST_ROW
        && (cell.len() == 1 || cell.iter().filter(has_letters).count() * 2 >= cell.len())
        && pairs.all(|(a, b)| b.y - a.y < WIDEST_LEADING * a.size)
}

/// Whether a sentence starts on the first line and goes on below it.
fn runs_on(cell: &Cell<'_>) -> bool {
    let mut initials =
        (cell.iter()).filter_map(|line| Some(line.runs.first()?.glyphs.first()?.letter));
    initials.next().is_some_and(char::is_uppercase) && initials.any(char::is_lowercase)
}
