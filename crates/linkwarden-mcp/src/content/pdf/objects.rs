//! Reads the dictionaries of a PDF that bear on its text: forms, annotations and layers.

use hayro_font::kurbo::{Affine, Rect};
use hayro_syntax::{
    Pdf,
    object::{self, Array, Dict, Name, ObjRef, Object, Stream},
};

use super::font::plain_letters;

/// The flags of an annotation that is not shown.
const HIDDEN: u32 = 0b10_0010;
/// The flag of a field that shows dots in place of its value.
const PASSWORD: u32 = 1 << 13;

/// The layers that a viewer does not show on opening the file.
pub(super) fn hidden_layers(pdf: &Pdf) -> Option<Vec<ObjRef>> {
    let catalogue: Dict<'_> = pdf.xref().get(pdf.xref().root_id())?;
    let layers = catalogue.get::<Dict<'_>>(b"OCProperties")?;
    let hidden = layers.get::<Dict<'_>>(b"D")?.get::<Array<'_>>(b"OFF")?;
    Some(
        hidden
            .raw_iter()
            .filter_map(|layer| layer.as_obj_ref())
            .collect(),
    )
}

/// The letters of the text under `key`.
pub(super) fn letters(dict: &Dict<'_>, key: &[u8]) -> Option<Vec<char>> {
    let text = match dict.get::<object::String<'_>>(key)?.as_bytes() {
        [0xfe, 0xff, units @ ..] => {
            let units = units.as_chunks().0.iter().copied().map(u16::from_be_bytes);
            String::from_utf16(&units.collect::<Vec<_>>()).ok()?
        }
        [0xef, 0xbb, 0xbf, utf8 @ ..] => String::from_utf8_lossy(utf8).into_owned(),
        latin => latin.iter().copied().map(char::from).collect(),
    };
    Some(plain_letters(text.trim_end_matches('\0')))
}

pub(super) fn form_matrix(form: &Dict<'_>) -> Affine {
    form.get(b"Matrix").map_or(Affine::IDENTITY, Affine::new)
}

pub(super) fn is_shown(annotation: &Dict<'_>) -> bool {
    annotation.get::<u32>(b"F").unwrap_or(0) & HIDDEN == 0
}

/// The form that shows an annotation, and what puts it in its place.
pub(super) fn appearance<'a>(annotation: &Dict<'a>) -> Option<(Stream<'a>, Affine)> {
    let form = match annotation.get::<Dict<'a>>(b"AP")?.get(b"N")? {
        Object::Stream(form) => form,
        Object::Dict(states) => states.get(annotation.get::<Name<'_>>(b"AS")?)?,
        _ => return None,
    };
    let from = form_matrix(form.dict()).transform_rect_bbox(rect(form.dict(), b"BBox")?);
    let to = rect(annotation, b"Rect")?;
    let placement = Affine::translate(-from.origin().to_vec2())
        .then_scale_non_uniform(to.width() / from.width(), to.height() / from.height())
        .then_translate(to.origin().to_vec2());
    Some((form, placement))
}

/// What was typed into a field, and where the field is. Some files leave drawing it to the viewer.
pub(super) fn field_value(annotation: &Dict<'_>) -> Option<(Vec<char>, Rect)> {
    let parent = || annotation.get::<Dict<'_>>(b"Parent");
    let field = Some(annotation.clone())
        .filter(|own| own.contains_key(b"V"))
        .or_else(parent)?;
    let is_secret = field.get::<u32>(b"Ff").unwrap_or(0) & PASSWORD != 0;
    letters(&field, b"V")
        .filter(|_| !is_secret)
        .zip(rect(annotation, b"Rect"))
}

fn rect(dict: &Dict<'_>, key: &[u8]) -> Option<Rect> {
    let [x0, y0, x1, y1] = dict.get(key)?;
    Some(Rect::new(x0, y0, x1, y1).abs())
}
