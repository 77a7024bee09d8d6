//! Collects the glyphs that a PDF page draws into words, lines and paragraphs.
//!
//! A PDF holds no spaces or line ends that can be relied on, only positions. Glyphs are taken in
//! the order drawn, which is the reading order in nearly all files, those with columns included.

use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
    font::{Glyph, GlyphRun, PositionedGlyph},
    hayro_cmap::{BfString, WritingMode},
    kurbo::{Affine, BezPath, Point},
};
use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;

use super::single_spaced;

/// The height of a font, in the units of its glyphs.
const EM: f64 = 1000.0;

/// The text of one page so far.
#[derive(Default)]
pub(super) struct PageText {
    drawn: String,
    previous: Option<Placed>,
}

#[derive(Clone, Copy, PartialEq)]
struct Placed {
    /// From the glyph's own units to the page.
    transform: Affine,
    advance: f64,
}

impl Placed {
    /// What stands between this glyph and the next one, which starts at `origin` on the page.
    fn separator(self, origin: Point, mode: WritingMode) -> &'static str {
        let Point { x, y } = self.transform.inverse() * origin;
        // Bitmap fonts have units of their own, which only their widths give away.
        let em = if self.advance > 2.0 * EM {
            2.0 * self.advance
        } else {
            EM
        };
        let (gap, drop) = match mode {
            WritingMode::Horizontal => ((x - self.advance) / em, y.abs() / em),
            WritingMode::Vertical => (y.abs() / em - 1.5, x.abs() / em),
        };
        if drop > 1.8 {
            "\n\n"
        } else if drop > 0.8 {
            "\n"
        } else if !(-2.0..0.14).contains(&gap) {
            " "
        } else {
            ""
        }
    }
}

impl PageText {
    /// The page's lines, without the spacing that came from the layout.
    pub(super) fn lines(&self) -> String {
        let mut lines: Vec<String> = self.drawn.lines().map(readable_line).collect();
        lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
        lines.join("\n").trim().to_owned()
    }
}

fn readable_line(drawn: &str) -> String {
    // Arabic and Hebrew are drawn from left to right too, that is, backwards.
    let line = ParagraphBidiInfo::new(drawn, None).reorder_line(0..drawn.len());
    let mut letters = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            // Ligatures and joined Arabic forms, which nobody would search for.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => letters.extend(character.nfkc()),
            _ if character.is_control() && !character.is_whitespace() => {}
            _ => letters.push(character),
        }
    }
    single_spaced(&letters)
}

impl<'a> Device<'a> for PageText {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let place = |glyph: &PositionedGlyph<'a>| {
            let advance = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(bitmap) => bitmap.advance_width(),
            };
            Placed {
                transform: props.transform * glyph.transform(),
                advance: advance.map_or(EM / 2.0, f64::from),
            }
        };
        // Outlined text is drawn twice: filled, then stroked.
        if matches!(mode, DrawMode::Stroke(_)) && run.glyphs().last().map(place) == self.previous {
            return;
        }
        for glyph in run.glyphs() {
            let placed = place(glyph);
            if let Some(previous) = self.previous.replace(placed) {
                let origin = placed.transform * Point::ZERO;
                self.drawn
                    .push_str(previous.separator(origin, run.writing_mode()));
            }
            match glyph.as_unicode() {
                Some(BfString::Char(letter)) => self.drawn.push(letter),
                Some(BfString::String(letters)) => self.drawn.push_str(&letters),
                // The font does not say which letter this is.
                None => self.drawn.push(char::REPLACEMENT_CHARACTER),
            }
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
