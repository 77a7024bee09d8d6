//! Links as rows of CSV, or as a JSON array. Both have the same fields.

use std::borrow::Cow;

use serde_json::json;

use super::{Piece, tag_names};

const COLUMNS: [&str; 8] = [
    "id",
    "name",
    "url",
    "description",
    "collection",
    "tags",
    "saved",
    "pinned",
];

pub(super) fn json_piece(piece: &Piece<'_>) -> String {
    let Some(link) = piece.link else {
        return if piece.is_first { "[]\n" } else { "\n]\n" }.to_owned();
    };
    let record = json!({
        "id": link.id,
        "name": link.name,
        "url": link.url,
        "description": link.description,
        "collection": piece.path(),
        "tags": tag_names(link),
        "saved": link.saved,
        "pinned": link.pinned,
    });
    format!("{}\n{record}", if piece.is_first { "[" } else { "," })
}

pub(super) fn csv_piece(piece: &Piece<'_>) -> String {
    let mut text = if piece.is_first {
        csv_row(COLUMNS)
    } else {
        String::new()
    };
    if let Some(link) = piece.link {
        text += &csv_row([
            &link.id.to_string(),
            &link.name,
            link.url.as_deref().unwrap_or_default(),
            &link.description,
            &piece.path(),
            &tag_names(link).join(", "),
            &link.saved.to_string(),
            &link.pinned.to_string(),
        ]);
    }
    text
}

/// Every cell is quoted, since a spreadsheet may split an unquoted one at a semicolon too.
fn csv_row(cells: [&str; COLUMNS.len()]) -> String {
    cells
        .map(|cell| format!("\"{}\"", inert(cell).replace('"', "\"\"")))
        .join(",")
        + "\r\n"
}

/// A spreadsheet runs a cell that starts like a formula, even a quoted one.
fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = cell
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r', '\n']);
    if is_formula {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
