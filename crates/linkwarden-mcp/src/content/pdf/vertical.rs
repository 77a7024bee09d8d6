//! Finds vertical Chinese and Japanese that was set one upright character at a time, in a font for
//! horizontal text, and gives it the direction of its column.

use super::glyph::Glyph;
use crate::content::text::is_cjk;

const DOWN: i16 = 90;

pub(super) fn turn(glyphs: &mut [Glyph]) {
    let count_cjk = |glyphs: &[Glyph]| glyphs.iter().filter(|glyph| is_cjk(glyph.letter)).count();
    if count_cjk(glyphs) == 0 {
        return;
    }
    for column in glyphs.chunk_by_mut(|above, glyph| follows(&turned(above), &turned(glyph))) {
        if column.len() >= 3 && count_cjk(column) * 2 > column.len() {
            column.iter_mut().for_each(|glyph| *glyph = turned(glyph));
        }
    }
    // Where most of a page is vertical, so is a character without a neighbour beside it.
    if glyphs.iter().filter(|glyph| glyph.angle == DOWN).count() * 2 > glyphs.len() {
        for line in glyphs.chunk_by_mut(follows) {
            if let [alone] = line
                && is_cjk(alone.letter)
            {
                *alone = turned(alone);
            }
        }
    }
}

fn follows(before: &Glyph, glyph: &Glyph) -> bool {
    before.angle == glyph.angle
        && (glyph.x - before.end).abs() < 0.6 * before.size
        && (glyph.y - before.y).abs() < 0.4 * before.size
}

/// An upright glyph as a part of a column. Its square reaches 0.12 ems below the baseline.
fn turned(glyph: &Glyph) -> Glyph {
    if glyph.angle != 0 {
        return *glyph;
    }
    Glyph {
        x: glyph.y - 0.88 * glyph.size,
        end: glyph.y + 0.12 * glyph.size,
        y: -glyph.x.midpoint(glyph.end) + 0.38 * glyph.size,
        angle: DOWN,
        ..*glyph
    }
}
