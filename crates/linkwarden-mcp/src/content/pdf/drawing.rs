//! Follows the instructions of a PDF page that draw text, and skips those for paths, colours and
//! images, on which a renderer spends most of its time.

use std::rc::Rc;

use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use hayro_syntax::{
    content::UntypedIter,
    object::{Array, Dict, Name, ObjRef, Object, ObjectIdentifier, Stream},
    page::{Page, Resources},
};

use super::{
    font::{Font, Fonts},
    glyph::{Direction, Glyph},
    objects::{self, appearance, field_value, form_matrix, is_shown},
};

/// Forms hold forms.
const MAX_FORM_DEPTH: usize = 16;

/// What a page draws.
#[derive(Default)]
pub(super) struct Drawn {
    /// In the order drawn.
    pub(super) glyphs: Vec<Glyph>,
    /// Whether a part of the page or one of its fonts is unreadable.
    pub(super) is_damaged: bool,
}

/// The part of the graphics state that places text.
#[derive(Clone)]
struct State<'a> {
    to_page: Affine,
    font: Option<Rc<Font<'a>>>,
    font_size: f64,
    letter_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
    rise: f64,
}

/// Marked content that has begun and not ended.
struct Mark {
    first_glyph: usize,
    /// What the file says that its glyphs stand for. That is nothing on a hidden layer.
    replacement: Option<Vec<char>>,
}

pub(super) struct Interpreter<'a, 'p> {
    fonts: &'p mut Fonts<'a>,
    hidden_layers: &'p [ObjRef],
    drawn: &'p mut Drawn,
    paper: Rect,
    state: State<'a>,
    pen: Affine,
    line_start: Affine,
    follows_space: bool,
    /// The forms that are being drawn, the innermost last.
    open_forms: Vec<ObjectIdentifier>,
}

impl<'a, 'p> Interpreter<'a, 'p> {
    /// Adds the glyphs of `page`, with those of its notes and filled-in fields, to `drawn`.
    pub(super) fn draw(
        page: &Page<'a>,
        fonts: &'p mut Fonts<'a>,
        hidden_layers: &'p [ObjRef],
        drawn: &'p mut Drawn,
    ) {
        let to_page = Affine::new(page.initial_transform(true).as_coeffs());
        let paper = page.media_box();
        drawn.is_damaged = page.page_stream().is_none() && page.raw().contains_key(b"Contents");
        let mut interpreter = Self {
            fonts,
            hidden_layers,
            drawn,
            paper: to_page.transform_rect_bbox(Rect::new(paper.x0, paper.y0, paper.x1, paper.y1)),
            state: State {
                to_page,
                font: None,
                font_size: 0.0,
                letter_spacing: 0.0,
                word_spacing: 0.0,
                stretch: 1.0,
                leading: 0.0,
                rise: 0.0,
            },
            pen: Affine::IDENTITY,
            line_start: Affine::IDENTITY,
            follows_space: false,
            open_forms: Vec::new(),
        };
        interpreter.run(page.operations(), page.resources());
        let annotations = page.raw().get::<Array<'a>>(b"Annots");
        for annotation in annotations.iter().flat_map(Array::filter_iter::<Dict<'a>>) {
            interpreter.annotation(&annotation, to_page, page.resources());
        }
    }

    fn annotation(&mut self, annotation: &Dict<'a>, to_page: Affine, resources: &Resources<'a>) {
        if !is_shown(annotation) {
            return;
        }
        let before = self.drawn.glyphs.len();
        if let Some((form, placement)) = appearance(annotation) {
            self.state.to_page = to_page * placement;
            self.form(&form, resources);
        }
        if self.drawn.glyphs.len() == before
            && let Some((letters, field)) = field_value(annotation)
        {
            const SIZE: f32 = 10.0;
            let field = to_page.transform_rect_bbox(field);
            let width = (0.5 * SIZE * letters.len() as f32).min(field.width() as f32);
            let place = Glyph {
                letter: ' ',
                x: field.x0 as f32,
                end: field.x0 as f32 + width,
                y: field.center().y as f32 + 0.3 * SIZE,
                size: SIZE,
                angle: 0,
                is_guess: false,
                follows_space: false,
            };
            self.push(place, &letters);
        }
    }

    fn run(&mut self, mut instructions: UntypedIter<'_>, resources: &Resources<'a>) {
        let (mut saved, mut marks) = (Vec::new(), Vec::new());
        while let Some(instruction) = instructions.next() {
            let operand = |index| instruction.operands().nth(index);
            let number = |index| match operand(index) {
                Some(Object::Number(number)) => number.as_f64(),
                _ => 0.0,
            };
            let matrix = || Affine::new(std::array::from_fn(number));
            match &**instruction.operator {
                b"q" => saved.push(self.state.clone()),
                b"Q" => {
                    if let Some(state) = saved.pop() {
                        self.state = state;
                    }
                }
                b"cm" => self.state.to_page *= matrix(),
                b"BT" => self.start_line(Affine::IDENTITY),
                b"Tm" => self.start_line(matrix()),
                b"Td" => self.next_line(number(0), number(1)),
                b"TD" => {
                    self.state.leading = -number(1);
                    self.next_line(number(0), number(1));
                }
                b"T*" => self.next_line(0.0, -self.state.leading),
                b"Tc" => self.state.letter_spacing = number(0),
                b"Tw" => self.state.word_spacing = number(0),
                b"Tz" => self.state.stretch = number(0) / 100.0,
                b"TL" => self.state.leading = number(0),
                b"Ts" => self.state.rise = number(0),
                b"Tf" => {
                    if let Some(Object::Name(name)) = operand(0) {
                        self.state.font = self.fonts.get(&resources.fonts, name);
                        self.state.font_size = number(1);
                    }
                }
                operator @ (b"Tj" | b"TJ" | b"'" | b"\"") => {
                    if operator == b"\"" {
                        (self.state.word_spacing, self.state.letter_spacing) =
                            (number(0), number(1));
                    }
                    if !operator.starts_with(b"T") {
                        self.next_line(0.0, -self.state.leading);
                    }
                    match instruction.operands().last() {
                        Some(Object::Array(parts)) => self.show(parts.iter()),
                        text => self.show(text.cloned().into_iter()),
                    }
                }
                b"Do" => {
                    if let Some(Object::Name(name)) = operand(0)
                        && let Some(object) = resources.get_x_object(name)
                        && (object.dict().get::<Name<'_>>(b"Subtype"))
                            .is_some_and(|subtype| subtype.as_str() == "Form")
                    {
                        self.form(&object, resources);
                    }
                }
                b"BMC" | b"BDC" => marks.push(Mark {
                    first_glyph: self.drawn.glyphs.len(),
                    replacement: operand(1).and_then(|about| self.replacement(about, resources)),
                }),
                b"EMC" => {
                    if let Some(Mark {
                        first_glyph,
                        replacement: Some(letters),
                    }) = marks.pop()
                    {
                        self.replace(first_glyph, &letters);
                    }
                }
                _ => {}
            }
        }
    }

    fn form(&mut self, form: &Stream<'a>, inherited: &Resources<'a>) {
        let dict = form.dict();
        if self.is_hidden(dict.get_ref(b"OC")) || self.open_forms.contains(&form.obj_id()) {
            return;
        }
        let content = form
            .decoded_data()
            .ok()
            .filter(|_| self.open_forms.len() < MAX_FORM_DEPTH);
        let Some(content) = content else {
            self.drawn.is_damaged = true;
            return;
        };
        let before = self.state.clone();
        self.state.to_page *= form_matrix(dict);
        let own = dict.get::<Dict<'a>>(b"Resources").map(Resources::new);
        let resources = own.as_ref().unwrap_or(inherited);
        self.open_forms.push(form.obj_id());
        self.run(UntypedIter::new(&content), resources);
        self.open_forms.pop();
        self.state = before;
    }

    fn start_line(&mut self, at: Affine) {
        (self.pen, self.line_start) = (at, at);
    }

    fn next_line(&mut self, x: f64, y: f64) {
        self.start_line(self.line_start.pre_translate(Vec2::new(x, y)));
    }

    /// Draws strings, between which numbers move the pen.
    fn show<'o>(&mut self, parts: impl Iterator<Item = Object<'o>>) {
        let state = self.state.clone();
        let Some(font) = &state.font else {
            self.drawn.is_damaged = true;
            return;
        };
        let to_page = state.to_page * self.pen;
        let on_page = |vector: Vec2| to_page * vector.to_point() - to_page * Point::ZERO;
        // Vertical text hangs from its centre line, and its advances are negative.
        let (step, forwards, start) = if font.is_vertical() {
            let beside = Point::new(-0.38 * state.font_size, state.rise);
            (Vec2::new(0.0, 1.0), -state.font_size, beside)
        } else {
            let start = Point::new(0.0, state.rise);
            (Vec2::new(state.stretch, 0.0), state.font_size, start)
        };
        let (origin, page_step) = (to_page * start, on_page(step));
        let direction = Direction::of(page_step * forwards);
        let height = on_page(Vec2::new(0.0, state.font_size * font.height));
        let size = height.length() as f32;

        let mut moved = 0.0;
        for part in parts {
            let string = match part {
                Object::String(string) => string,
                Object::Number(back) => {
                    moved -= back.as_f64() / 1000.0 * state.font_size;
                    continue;
                }
                _ => continue,
            };
            for code in font.codes(&string) {
                let symbol = font.symbol(code);
                let advance = symbol.advance * state.font_size;
                let at = origin + page_step * moved;
                let ((x, y), (end, _)) =
                    (direction.turn(at), direction.turn(at + page_step * advance));
                if self.paper.inflate(size.into(), size.into()).contains(at) && size.is_normal() {
                    let place = Glyph {
                        letter: ' ',
                        x: x.min(end),
                        end: x.max(end),
                        y,
                        size,
                        angle: direction.angle,
                        is_guess: symbol.is_guess,
                        follows_space: false,
                    };
                    self.push(place, &symbol.letters);
                }
                moved += advance + state.letter_spacing;
                if (code.value, code.len) == (b' '.into(), 1) {
                    moved += state.word_spacing;
                }
            }
        }
        self.pen = self.pen.pre_translate(step * moved);
    }

    fn push(&mut self, place: Glyph, letters: &[char]) {
        for glyph in place.spread(letters) {
            let follows_space = std::mem::replace(&mut self.follows_space, glyph.letter == ' ');
            if glyph.letter != ' ' {
                self.drawn.glyphs.push(Glyph {
                    follows_space,
                    ..glyph
                });
            }
        }
    }

    fn is_hidden(&self, layer: Option<ObjRef>) -> bool {
        layer.is_some_and(|layer| self.hidden_layers.contains(&layer))
    }

    fn replacement(&self, about: &Object<'_>, resources: &Resources<'a>) -> Option<Vec<char>> {
        match about {
            Object::Name(name) if self.is_hidden(resources.properties.get_ref(name.as_ref())) => {
                Some(Vec::new())
            }
            Object::Name(name) => {
                objects::letters(&resources.properties.get(name.as_ref())?, b"ActualText")
            }
            Object::Dict(properties) => objects::letters(properties, b"ActualText"),
            _ => None,
        }
    }

    fn replace(&mut self, first_glyph: usize, letters: &[char]) {
        let glyphs = &mut self.drawn.glyphs;
        let (Some(&first), Some(last)) = (glyphs.get(first_glyph), glyphs.last()) else {
            return;
        };
        // A text for several lines has no one place, so their own letters stay.
        if (last.y - first.y).abs() > first.size && !letters.is_empty() {
            return;
        }
        let place = Glyph {
            x: first.x.min(last.x),
            end: first.end.max(last.end),
            is_guess: false,
            ..first
        };
        glyphs.truncate(first_glyph);
        let ends_in_space = std::mem::replace(&mut self.follows_space, first.follows_space);
        self.push(place, letters);
        self.follows_space |= ends_in_space;
    }
}
