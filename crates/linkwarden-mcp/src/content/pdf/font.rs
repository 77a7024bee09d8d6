//! Which letters the codes of a PDF font stand for, and how wide they are.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
    sync::Arc,
};

use foldhash::HashMap;
use hayro_cmap::BfString;
use hayro_font::{
    CMapResolverFn, CharCode, FontCache, FontGlyph, FontQuery, FontResolverFn, StandardFont,
};
use hayro_syntax::object::{Array, Dict, Name, ObjRef, Object};
use unicode_normalization::UnicodeNormalization;

use super::unnamed::{Layout, code_in};

/// The fonts of one file, each loaded once.
pub(super) struct Fonts<'a> {
    programs: FontCache<'a>,
    loaded: HashMap<ObjRef, Option<Rc<Font<'a>>>>,
    substitutes: FontResolverFn,
    cmaps: CMapResolverFn,
}

impl<'a> Fonts<'a> {
    pub(super) fn new() -> Self {
        Self {
            programs: FontCache::new(),
            loaded: HashMap::default(),
            substitutes: Arc::new(|query| match query {
                FontQuery::Standard(font) => Some(font.get_font_data()),
                FontQuery::Fallback(wanted) => Some(wanted.pick_standard_font().get_font_data()),
            }),
            cmaps: Arc::new(hayro_cmap::load_embedded),
        }
    }

    /// The font that a page's `fonts` list under `name`.
    pub(super) fn get(&mut self, fonts: &Dict<'a>, name: &Name<'_>) -> Option<Rc<Font<'a>>> {
        let id = fonts.get_ref(name.as_ref());
        if let Some(font) = id.and_then(|id| self.loaded.get(&id)) {
            return font.clone();
        }
        let font = fonts.get::<Dict<'a>>(name.as_ref()).and_then(|dict| {
            let font = self.programs.font(&dict, &self.substitutes, &self.cmaps)?;
            let name = dict.get::<Name<'_>>(b"BaseFont");
            let symbol_font =
                (name.filter(|name| name.as_str().contains("Symbol"))).and_then(|_| {
                    self.programs
                        .standard_font(StandardFont::Symbol, &self.substitutes)
                });
            Some(Rc::new(Font {
                symbol_font,
                ..Font::new(font, &dict)
            }))
        });
        self.loaded.extend(id.map(|id| (id, font.clone())));
        font
    }
}

/// What one code draws.
pub(super) struct Symbol {
    /// U+FFFD if the font does not say.
    pub(super) letters: Vec<char>,
    /// How far it moves the pen, as a share of the font size.
    pub(super) advance: f64,
    /// Whether the letters were inferred from the code.
    pub(super) is_guess: bool,
}

pub(super) struct Font<'a> {
    font: hayro_font::Font<'a>,
    /// The height of its letters as a share of the font size: 1, except in bitmap fonts.
    pub(super) height: f64,
    /// The names that the font gives to its codes.
    names: HashMap<u32, String>,
    /// Whether those names are serial numbers, of which a few spell a real name by chance.
    has_arbitrary_names: bool,
    is_renumbered: bool,
    layout: OnceCell<Layout>,
    is_composite: bool,
    /// The standard font Symbol, if this is a copy of it.
    symbol_font: Option<hayro_font::Font<'a>>,
    symbols: RefCell<Vec<Option<Rc<Symbol>>>>,
}

impl<'a> Font<'a> {
    fn new(font: hayro_font::Font<'a>, dict: &Dict<'a>) -> Self {
        let subtype = dict.get::<Name<'_>>(b"Subtype");
        let is = |wanted| subtype.as_ref().is_some_and(|name| name.as_str() == wanted);
        let names = glyph_names(dict);
        let mut font = Self {
            font,
            height: 1.0,
            is_renumbered: is_renumbered(&names),
            names,
            layout: OnceCell::new(),
            has_arbitrary_names: false,
            is_composite: is("Type0"),
            symbol_font: None,
            symbols: RefCell::default(),
        };
        if is("Type3") {
            let (mut real, mut unknown) = (0, 0);
            for (&value, name) in &font.names {
                match font.stated_text(CharCode { value, len: 1 }) {
                    Some(_) => real += usize::from(name.len() > 1),
                    None => unknown += 1,
                }
            }
            font.has_arbitrary_names = !dict.contains_key(b"ToUnicode") && unknown > real;
            font.height = font.height_by_widths();
        }
        font
    }

    pub(super) fn is_vertical(&self) -> bool {
        !self.font.is_horizontal()
    }

    /// The codes of a string.
    pub(super) fn codes(&self, bytes: &[u8]) -> impl Iterator<Item = CharCode> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let code = (at < bytes.len()).then(|| self.font.read_code(bytes, at))?;
            at += usize::from(code.len.max(1));
            Some(code)
        })
    }

    pub(super) fn symbol(&self, code: CharCode) -> Rc<Symbol> {
        let Ok(index) = u16::try_from(code.value).map(usize::from) else {
            return Rc::new(self.look_up(code));
        };
        let mut symbols = self.symbols.borrow_mut();
        if symbols.len() <= index {
            symbols.resize(index + 1, None);
        }
        let new = || Rc::new(self.look_up(code));
        symbols
            .get_mut(index)
            .map_or_else(new, |known| Rc::clone(known.get_or_insert_with(new)))
    }

    fn look_up(&self, code: CharCode) -> Symbol {
        let stated = self.stated_text(code).filter(|_| !self.has_arbitrary_names);
        let guessed = stated.is_none().then(|| self.guess(code)).flatten();
        let is_guess = guessed.is_some();
        let text = stated.or(guessed).unwrap_or_else(|| "\u{fffd}".to_owned());
        let advance = self.font.code_advance(code);
        Symbol {
            letters: plain_letters(&text),
            advance: (advance.x + advance.y) / 1000.0,
            is_guess,
        }
    }

    fn stated_text(&self, code: CharCode) -> Option<String> {
        let text = text_in(&self.font, code)?;
        // Word processors give signs such as `±` as private characters: U+F000 plus their code.
        let private = text
            .chars()
            .next()
            .map(u32::from)
            .filter(|sign| sign >> 8 == 0xf0);
        let sign = (self.symbol_font.as_ref().zip(private)).and_then(|(font, sign)| {
            text_in(
                font,
                CharCode {
                    value: sign & 0xff,
                    len: 1,
                },
            )
        });
        sign.or(Some(text))
    }

    fn guess(&self, code: CharCode) -> Option<String> {
        let code = u8::try_from(code.value)
            .ok()
            .filter(|_| !self.is_composite)?;
        let layout = self.layout.get_or_init(|| {
            let mut widths = [0.0; 256];
            for code in 0..=u8::MAX {
                if let Some(first) = self.first_code(code)
                    && let Some(width) = widths.get_mut(usize::from(first))
                {
                    *width = self.width(code).max(*width);
                }
            }
            Layout::of(&widths)
        });
        layout.letters(self.first_code(code)?)
    }

    /// The code of a glyph before the font was cut down.
    fn first_code(&self, code: u8) -> Option<u8> {
        // A name of one character is that character, except that no name can hold code 0.
        let is_telling = |name: &&String| self.is_renumbered || (name.len() == 1 && code != 0);
        let name = self.names.get(&code.into()).filter(is_telling);
        name.map_or(Some(code), |name| code_in(name))
    }

    fn width(&self, code: u8) -> f64 {
        let value = code.into();
        self.font.code_advance(CharCode { value, len: 1 }).x.abs() / 1000.0
    }

    /// Bitmap fonts have units of their own, which only their widths give away.
    fn height_by_widths(&self) -> f64 {
        let widths = (0..=u8::MAX).map(|code| self.width(code));
        let mut widths: Vec<f64> = widths.filter(|&width| width > 0.0).collect();
        widths.sort_by(f64::total_cmp);
        let height = widths
            .get(widths.len() / 3)
            .map_or(1.0, |width| width * 2.0);
        if (0.4..2.6).contains(&height) {
            1.0
        } else {
            height
        }
    }
}

fn text_in(font: &hayro_font::Font<'_>, code: CharCode) -> Option<String> {
    let text = match font.glyph(font.map_code(code), code) {
        FontGlyph::Outline(glyph) => glyph.as_unicode(),
        FontGlyph::Type3(glyph) => glyph.as_unicode(),
    };
    Some(match text? {
        BfString::Char(letter) => letter.to_string(),
        BfString::String(letters) => letters,
    })
}

/// Whether most names hold a code other than the glyph's present one.
fn is_renumbered(names: &HashMap<u32, String>) -> bool {
    let has_moved = |&(&code, name): &(&u32, &String)| {
        code_in(name).is_some_and(|first| code != u32::from(first))
    };
    names.iter().filter(has_moved).count() * 2 > names.len()
}

fn glyph_names(font: &Dict<'_>) -> HashMap<u32, String> {
    let differences = font
        .get::<Dict<'_>>(b"Encoding")
        .and_then(|encoding| encoding.get::<Array<'_>>(b"Differences"));
    let (mut names, mut code) = (HashMap::default(), 0_u32);
    for entry in differences.iter().flat_map(Array::iter::<Object<'_>>) {
        match entry {
            Object::Number(number) => code = u32::try_from(number.as_i64()).unwrap_or(0),
            Object::Name(name) => {
                if name.as_str() != ".notdef" {
                    names.insert(code, name.as_str().to_owned());
                }
                code = code.saturating_add(1);
            }
            _ => {}
        }
    }
    names
}

/// The letters that a person would type for `text`.
pub(super) fn plain_letters(text: &str) -> Vec<char> {
    let mut letters = Vec::new();
    for letter in text.chars() {
        match letter {
            // Radicals that stand in for ideographs, ligatures, and vertical and joined forms.
            '\u{2f00}'..='\u{2fdf}'
            | '\u{fb00}'..='\u{fdff}'
            | '\u{fe10}'..='\u{fe19}'
            | '\u{fe30}'..='\u{fe48}'
            | '\u{fe70}'..='\u{fefc}' => letters.extend(letter.nfkc()),
            '\u{ad}' => letters.push('-'),
            // The bullets of word processors.
            '\u{f0a7}' | '\u{f0b7}' => letters.push('•'),
            // Adobe's private codes for old-style digits and small capitals.
            '\u{f721}'..='\u{f7ff}' => letters.extend(char::from_u32(u32::from(letter) - 0xf700)),
            '\u{e000}'..='\u{f8ff}' => letters.push(char::REPLACEMENT_CHARACTER),
            '\u{200b}' | '\u{feff}' => {}
            _ if letter.is_whitespace() => letters.push(' '),
            _ if letter.is_control() => letters.push(char::REPLACEMENT_CHARACTER),
            _ => letters.push(letter),
        }
    }
    letters
}
