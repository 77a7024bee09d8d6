//! Infers the letters of a font that does not name them.
//!
//! Such fonts are mostly TeX's bitmap fonts, in which letters and digits keep their ASCII codes.
//! The widths of the glyphs show whether that is so, and which of TeX's layouts is in use.

/// The width of the glyph for each code, or 0 if the font has none.
pub(super) type Widths = [f64; 256];

/// Where a font has its characters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// ASCII, with ligatures, quotes and dashes in the places that TeX gives them.
    Text,
    /// TeX's font for variables, which has Greek letters and the decimal point.
    Variables,
    /// ASCII, in a font with too few glyphs to say more.
    Ascii,
    /// Symbols, or letters that were numbered anew. Reading them as ASCII would invent a text.
    Unknown,
}

impl Layout {
    pub(super) fn of(widths: &Widths) -> Self {
        let of = |codes: &'static [u8]| {
            let widths = codes
                .iter()
                .filter_map(|&code| widths.get(usize::from(code)));
            widths.copied().filter(|&width| width > 0.0)
        };
        let has_any = |codes| of(codes).next().is_some();
        let (mut pairs, mut odd_pairs) = (0, 0);
        for (narrow, wide) in [(&b"il.,"[..], &b"adehnopuAHN"[..]), (b"acenosu", b"mwMW")] {
            for (narrow, wide) in of(narrow).flat_map(|a| of(wide).map(move |b| (a, b))) {
                pairs += 1;
                odd_pairs += usize::from(narrow > wide);
            }
        }
        let has_symbols = has_any(b"\0\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a");
        if odd_pairs * 12 > pairs {
            Self::Unknown
        } else if has_any(b":;") && !has_any(b".,()0123456789") {
            Self::Variables
        } else if has_symbols && pairs < 4 && of(b"()").count() < 2 {
            Self::Unknown
        } else if of(b"ent").count() == 3 && !has_any(b"}") {
            Self::Text
        } else {
            Self::Ascii
        }
    }

    pub(super) fn letters(self, code: u8) -> Option<String> {
        let letters = match (self, code) {
            (Self::Unknown, _) => return None,
            (Self::Text, 11 | 27) => "ff",
            (Self::Text, 12 | 28) => "fi",
            (Self::Text, 13 | 29) => "fl",
            (Self::Text, 14 | 30) => "ffi",
            (Self::Text, 15 | 31) => "ffl",
            (Self::Text, b'\\') => "“",
            (Self::Text, b'"') => "”",
            (Self::Text, b'{') => "–",
            (Self::Text, b'|') => "—",
            (Self::Variables, b':') => ".",
            (Self::Variables, b';') => ",",
            (Self::Variables, b'=') => "/",
            (Self::Variables, 11..=34) => {
                let greek = "αβγδϵζηθικλμνξπρστυϕχψωε"
                    .chars()
                    .nth(usize::from(code - 11));
                return greek.map(String::from);
            }
            (_, b' '..=b'~') => return Some(char::from(code).into()),
            _ => return None,
        };
        Some(letters.to_owned())
    }
}

/// The code that a glyph's name holds, as in `c65`, `G41` or `A`. A font that is cut down to the
/// glyphs in use may be numbered anew, and keep the first codes only there.
pub(super) fn code_in(name: &str) -> Option<u8> {
    match name.as_bytes() {
        [only] => Some(*only),
        [b'G' | b'x' | b'#', _, _] => u8::from_str_radix(name.get(1..)?, 16).ok(),
        _ => {
            let digits = name
                .strip_prefix("char")
                .or(name.strip_prefix(['a', 'c', 'C']));
            digits.unwrap_or(name).parse().ok()
        }
    }
}
