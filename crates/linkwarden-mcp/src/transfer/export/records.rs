//! Links as rows of CSV, or as a JSON array. Only JSON has the highlights.

use std::borrow::Cow;

use csv::{QuoteStyle, Terminator, WriterBuilder};
use serde_json::json;

use super::piece::{Piece, tag_names};
use crate::api::Highlight;
use crate::transfer::contents;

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

pub(super) fn json_piece(piece: &Piece<'_>, highlights: &[Highlight]) -> String {
    let Some(link) = piece.link else {
        return if piece.is_first { "[]\n" } else { "\n]\n" }.to_owned();
    };
    let mut record = json!({
        "id": link.id,
        "name": link.name,
        "url": link.url,
        "description": link.description,
        "collection": piece.path(),
        "tags": tag_names(link),
        "saved": link.saved,
        "pinned": link.pinned,
    });
    if let Some(fields) = record.as_object_mut() {
        let names: Vec<_> = piece.folders.iter().map(|folder| &folder.name).collect();
        // The path alone would read as one level more.
        if names.iter().any(|name| name.contains('/')) {
            fields.insert("collection_path".to_owned(), json!(names));
        }
        if !highlights.is_empty() {
            let rows = highlights.iter().map(contents::Highlight::of);
            fields.insert("highlights".to_owned(), json!(rows.collect::<Vec<_>>()));
        }
    }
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
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::new());
    let written = writer.write_record(cells.map(inert).iter().map(|cell| cell.as_bytes()));
    // Writing text to memory cannot fail.
    let row = written.ok().and_then(|()| writer.into_inner().ok());
    String::from_utf8_lossy(&row.unwrap_or_default()).into_owned()
}

/// A spreadsheet runs a cell that starts like a formula, even a quoted one.
fn inert(cell: &str) -> Cow<'_, str> {
    if needs_guard(cell) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// The text that a cell of an export stands for.
pub(crate) fn without_formula_guard(cell: &str) -> &str {
    let inner = cell.strip_prefix('\'');
    inner.filter(|inner| needs_guard(inner)).unwrap_or(cell)
}

/// Text that only looks guarded is guarded too, or an import would take its `'` away.
fn needs_guard(cell: &str) -> bool {
    let cell = cell.trim_start_matches('\'');
    cell.trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || cell.starts_with(['\t', '\r', '\n'])
}
