//! What Linkwarden can hold in a link.

use url::Url;

use crate::api::{LinkFields, trimmed};

/// Linkwarden's limits, in UTF-16 units.
pub const LONGEST_TEXT: usize = 2048;
const LONGEST_TAG: usize = 50;

/// The start of `text` that Linkwarden takes in a field of this many UTF-16 units.
pub fn cut(text: &str, units: usize) -> String {
    let mut used = 0;
    let fitting = trimmed(text)
        .chars()
        .filter(|&c| c != '\0')
        .take_while(|c| {
            used += c.len_utf16();
            used <= units
        });
    trimmed(&fitting.collect::<String>()).to_owned()
}

/// The fields as Linkwarden can hold them.
pub fn fitted(fields: &LinkFields) -> LinkFields {
    let tags = fields.tags.iter().map(|tag| cut(tag, LONGEST_TAG));
    LinkFields {
        name: cut(&fields.name, LONGEST_TEXT),
        description: cut(&fields.description, LONGEST_TEXT),
        tags: tags.filter(|tag| !tag.is_empty()).collect(),
        ..fields.as_stored()
    }
}

/// Why Linkwarden takes no link with this URL, if so.
pub fn url_defect(url: &str) -> Option<&'static str> {
    if url.encode_utf16().count() > LONGEST_TEXT {
        Some("The URL is longer than the 2,048 characters that Linkwarden takes.")
    } else if url.contains('\0') || Url::parse(url).is_err() {
        Some("The address is not a URL.")
    } else {
        None
    }
}
