//! The text of a PDF, page by page and in reading order.
//!
//! `drawing` finds the glyphs of a page, `lines` gathers them, `columns` orders them, and `rows`
//! and `words` write them.

mod cells;
mod columns;
mod drawing;
mod font;
mod glyph;
mod hyphens;
mod lines;
mod objects;
mod rows;
#[cfg(test)]
mod tests;
mod unnamed;
mod vertical;
mod words;

use std::{
    cmp::Reverse,
    panic::{AssertUnwindSafe, catch_unwind},
};

use hayro_syntax::{LoadPdfError, Pdf};
use serde::{Deserialize, Serialize};

use self::{
    drawing::{Drawn, Interpreter},
    font::Fonts,
    glyph::Glyph,
};
use super::pages::{Page, Pages};

const UNREAD: char = char::REPLACEMENT_CHARACTER;

/// Why a PDF gives no text.
#[derive(Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum PdfError {
    /// Its structure, or every page, is unreadable.
    #[error("is damaged, or uses features that this server cannot read")]
    Damaged,
    /// It needs a password.
    #[error("is encrypted and needs a password")]
    Encrypted,
    /// No font says which letters it draws.
    #[error("has fonts that do not say which letters they draw, and this server does no OCR")]
    Undecodable,
    /// Its pages are pictures.
    #[error("holds no text: it is probably a scan, and this server does no OCR")]
    Scanned,
}

/// Reads pages for as long as `may_go_on` allows, which is told the bytes of text so far.
pub fn pages(file: Vec<u8>, may_go_on: impl Fn(usize) -> bool) -> Result<Pages, PdfError> {
    let is_cut_off = memchr::memmem::rfind(&file, b"%%EOF").is_none_or(|at| at < file.len() / 2);
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(_) => PdfError::Encrypted,
        LoadPdfError::Invalid => PdfError::Damaged,
    })?;
    let hidden_layers = objects::hidden_layers(&pdf).unwrap_or_default();
    let (mut fonts, mut read, mut bytes) = (Fonts::new(), Vec::<Page>::new(), 0);
    let mut drawn = Drawn::default();
    for page in pdf.pages().iter() {
        if !read.is_empty() && !may_go_on(bytes) {
            break;
        }
        drawn.glyphs.clear();
        // One bad page does not cost the others, nor its own text up to the fault.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            Interpreter::draw(page, &mut fonts, &hidden_layers, &mut drawn);
        }));
        let was_mostly_unread = drop_if_mostly_unread(&mut drawn.glyphs);
        let mut text = page_text(&mut drawn.glyphs);
        if was_mostly_unread {
            text = format!("{text}\n{UNREAD}").trim_start().to_owned();
        }
        bytes += text.len();
        read.push(Page {
            text,
            is_damaged: drawn.is_damaged || outcome.is_err(),
            has_guesses: drawn.glyphs.iter().any(|glyph| glyph.is_guess),
        });
    }

    if !read
        .iter()
        .any(|page| page.text.contains(char::is_alphanumeric))
    {
        return Err(
            if is_cut_off || read.is_empty() || read.iter().any(|page| page.is_damaged) {
                PdfError::Damaged
            } else if read.iter().all(Page::is_complete) {
                PdfError::Scanned
            } else {
                PdfError::Undecodable
            },
        );
    }
    let texts = hyphens::rejoin(&read.iter().map(|page| &*page.text).collect::<Vec<_>>());
    for (page, text) in read.iter_mut().zip(texts) {
        page.text = text;
    }
    Ok(Pages {
        read,
        total: pdf.pages().len(),
        is_cut_off,
    })
}

/// Where most of a page is unread, its fonts were numbered anew, and the guesses are wrong too.
fn drop_if_mostly_unread(glyphs: &mut Vec<Glyph>) -> bool {
    let is_mostly_unread =
        glyphs.iter().filter(|glyph| glyph.letter == UNREAD).count() * 2 > glyphs.len();
    if is_mostly_unread {
        glyphs.retain(|glyph| glyph.letter != UNREAD && !glyph.is_guess);
    }
    is_mostly_unread
}

/// Text in each direction is laid out by itself, and the direction with the most comes first.
fn page_text(glyphs: &mut [Glyph]) -> String {
    vertical::turn(glyphs);
    lines::lift_initials(glyphs);
    if !glyphs.is_sorted_by_key(|glyph| glyph.angle) {
        glyphs.sort_by_key(|glyph| glyph.angle);
    }
    let mut directions: Vec<&[Glyph]> = glyphs.chunk_by(|a, b| a.angle == b.angle).collect();
    directions.sort_by_key(|glyphs| Reverse(glyphs.len()));
    let mut text = String::with_capacity(glyphs.len() * 5 / 4);
    for block in directions
        .into_iter()
        .flat_map(|glyphs| columns::blocks(lines::runs(glyphs)))
    {
        if !text.is_empty() {
            text.push_str("\n\n");
        }
        rows::write_block(&block, &mut text);
    }
    text
}
