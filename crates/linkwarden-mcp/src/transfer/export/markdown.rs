//! Links as Markdown: a heading for each collection, and a list item for each link.

use jiff::tz::Offset;
use url::Url;

use super::piece::{Piece, tag_names};
use crate::{api::Highlight, library::entry::Entry};

pub(super) fn piece(piece: &Piece<'_>, highlights: &[Highlight]) -> String {
    let mut text = String::from(if piece.is_first { "# Bookmarks\n" } else { "" });
    let Some(link) = piece.link else {
        return text;
    };
    if piece.common_depth() < piece.folders.len().max(piece.previous_folders.len()) {
        text += &format!("\n## {}\n\n", escape(&piece.path()));
    }
    let pinned = if link.pinned { ", pinned" } else { "" };
    text += &format!(
        "- {} ({}{pinned})\n",
        title(link),
        Offset::UTC.to_datetime(link.saved).date()
    );
    let mut detail = |label: &str, value: &str| {
        if !value.trim().is_empty() {
            text += &format!("  - {label}: {}\n", escape(value));
        }
    };
    detail("Tags", &tag_names(link).join(", "));
    detail("Description", &link.description);
    for highlight in highlights {
        detail("Highlight", &highlight.text);
        detail("Comment", &highlight.comment);
    }
    text
}

/// Only a web address becomes a link. Any other, `javascript:` among them, stays text.
fn title(link: &Entry) -> String {
    let name = escape(&link.name);
    let Some(address) = link.url.as_deref() else {
        return format!("Uploaded file {name}").trim_end().to_owned();
    };
    match Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
    {
        Some(url) => {
            let label = if name.is_empty() {
                escape(address)
            } else {
                name
            };
            // Markdown would read a `\` or an entity in the address as its own escape.
            let mut target = url.as_str().replace('\\', "\\\\");
            if html_escape::decode_html_entities(&target) != target {
                target = target.replace('&', "\\&");
            }
            format!("[{label}](<{target}>)")
        }
        None => format!("Address {} {name}", escape(address))
            .trim_end()
            .to_owned(),
    }
}

/// One line of inert text. It never starts a line, where further characters would be markup.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for word in text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|w| !w.is_empty())
    {
        if !escaped.is_empty() {
            escaped.push(' ');
        }
        for character in word.chars() {
            if "\\`*_[]<>&#|~$".contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}
