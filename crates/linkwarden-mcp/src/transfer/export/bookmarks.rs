//! The Netscape bookmarks file, which every browser and Linkwarden import.
//!
//! Browsers read it line by line and match its capitals, so each entry has one line in this form.

use html_escape::encode_double_quoted_attribute;

use super::piece::{Piece, tag_names};

/// The policy keeps a saved `javascript:` address from running when the file is opened as a page.
const HEAD: &str = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=UTF-8">
<META HTTP-EQUIV="Content-Security-Policy" CONTENT="default-src 'none'">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
<DL><p>
"#;

pub(super) fn piece(piece: &Piece<'_>) -> String {
    let mut text = String::from(if piece.is_first { HEAD } else { "" });
    let mut line = |depth: usize, markup: &str| {
        text.extend(["  ".repeat(depth).as_str(), markup, "\n"]);
    };
    let common = piece.common_depth();
    for depth in (common..piece.previous_folders.len()).rev() {
        line(depth + 1, "</DL><p>");
    }
    for (depth, folder) in piece.folders.iter().enumerate().skip(common) {
        line(depth + 1, &format!("<DT><H3>{}</H3>", escape(&folder.name)));
        line(depth + 1, "<DL><p>");
    }
    let Some(link) = piece.link else {
        line(0, "</DL><p>");
        return text;
    };

    let tags = match tag_names(link).join(",") {
        names if names.is_empty() => names,
        names => format!(r#" TAGS="{}""#, escape(&names)),
    };
    let url = escape(link.url.as_deref().unwrap_or_default());
    let (date, name) = (link.saved.as_second(), escape(&link.name));
    let depth = piece.folders.len() + 1;
    line(
        depth,
        &format!(r#"<DT><A HREF="{url}" ADD_DATE="{date}"{tags}>{name}</A>"#),
    );
    if !link.description.is_empty() {
        line(depth, &format!("<DD>{}", escape(&link.description)));
    }
    text
}

fn escape(text: &str) -> String {
    encode_double_quoted_attribute(text)
        .replace("\r\n", " ")
        .replace(char::is_control, " ")
}
