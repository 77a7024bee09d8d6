//! A letter in its place on a page.

use hayro_font::kurbo::{Point, Vec2};
use unicode_bidi::{BidiClass, bidi_class};

/// Its coordinates are turned with the text: `x` runs along the line, and `y` towards later lines.
#[derive(Debug, Clone, Copy)]
pub(super) struct Glyph {
    pub(super) letter: char,
    pub(super) x: f32,
    pub(super) end: f32,
    /// The baseline.
    pub(super) y: f32,
    /// The height of its font: one em.
    pub(super) size: f32,
    /// The direction of its line, in degrees clockwise.
    pub(super) angle: i16,
    /// Whether the file draws a space before it. Many draw none at all.
    pub(super) follows_space: bool,
    /// Whether the letter was inferred from its code.
    pub(super) is_guess: bool,
}

/// The direction of a line on the page.
#[derive(Clone, Copy)]
pub(super) struct Direction {
    pub(super) angle: i16,
    unit: Vec2,
}

impl Direction {
    /// A direction near a right angle becomes one, because the lines of a scan are never quite level.
    pub(super) fn of(along: Vec2) -> Self {
        if along.y == 0.0 && along.x > 0.0 {
            let unit = Vec2::new(1.0, 0.0);
            return Self { angle: 0, unit };
        }
        let degrees = along.atan2().to_degrees();
        let square = (degrees / 90.0).round() * 90.0;
        let degrees = if (degrees - square).abs() < 4.0 {
            square
        } else {
            degrees.round()
        };
        Self {
            angle: (degrees as i16).rem_euclid(360),
            unit: Vec2::from_angle(degrees.to_radians()),
        }
    }

    /// The `x` and `y` of a glyph at `point`.
    pub(super) fn turn(self, point: Point) -> (f32, f32) {
        let point = point.to_vec2();
        (self.unit.dot(point) as f32, self.unit.cross(point) as f32)
    }
}

impl Glyph {
    pub(super) fn width(&self) -> f32 {
        self.end - self.x
    }

    /// Whether this is `other` drawn again, as for a shadow or to make it bold.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.letter == other.letter
            && (self.x - other.x).abs() < 0.35 * self.width()
            && (self.y - other.y).abs() < 0.2 * self.size
    }

    /// Shares this glyph's place among `letters`, which are in reading order.
    pub(super) fn spread(self, letters: &[char]) -> impl Iterator<Item = Self> {
        let width = self.width() / letters.len() as f32;
        let is_backwards = letters.len() > 1 && letters.iter().copied().any(is_right_to_left);
        (0..letters.len()).filter_map(move |place| {
            let index = if is_backwards {
                letters.len() - 1 - place
            } else {
                place
            };
            let x = self.x + width * place as f32;
            Some(Self {
                letter: *letters.get(index)?,
                x,
                end: x + width,
                ..self
            })
        })
    }
}

pub(super) fn is_right_to_left(letter: char) -> bool {
    letter >= '\u{590}' && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}
