//! The text of a PDF, page by page.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings,
    hayro_syntax::{LoadPdfError, Pdf, page::Page},
    interpret_page,
    kurbo::{Affine, Rect},
};
use serde::{Deserialize, Serialize};

use super::pdf_page::PageText;

/// Why a PDF gives no text.
#[derive(Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum PdfError {
    /// Its structure, or every page, is unreadable.
    #[error("is damaged, or uses features that this server cannot read")]
    Damaged,
    /// It needs a password.
    #[error("is encrypted and needs a password")]
    Encrypted,
    /// Its pages are pictures.
    #[error("holds no text: it is probably a scan, and this server does no OCR")]
    Scanned,
}

/// The text of a PDF, and what is missing from it.
#[derive(Debug, Default)]
pub struct PdfText {
    /// Each page under a `[Page N]` line.
    pub text: String,
    pages: usize,
    pages_tried: usize,
    unreadable: usize,
    blank: usize,
    is_cut_off: bool,
}

impl PdfText {
    /// Says which part of the file the text lacks, if any.
    pub fn gaps(&self) -> Option<String> {
        let Self {
            pages,
            pages_tried,
            unreadable,
            blank,
            ..
        } = *self;
        let gaps = [
            self.is_cut_off
                .then(|| "the file is cut off, so text may be missing".to_owned()),
            (pages_tried < pages).then(|| {
                format!(
                    "the file is too large, so only the first {pages_tried} of {pages} pages \
                     were read"
                )
            }),
            (unreadable > 0)
                .then(|| format!("{unreadable} of {pages} pages could not be read in full")),
            (blank > 0)
                .then(|| format!("{blank} of {pages} pages hold no text (blank or scanned)")),
        ];
        let gaps: Vec<String> = gaps.into_iter().flatten().collect();
        (!gaps.is_empty()).then(|| gaps.join("; "))
    }
}

/// Reads pages for as long as `may_go_on` allows, which is told the bytes of text so far.
pub fn text(file: Vec<u8>, may_go_on: impl Fn(usize) -> bool) -> Result<PdfText, PdfError> {
    let is_cut_off = memchr::memmem::rfind(&file, b"%%EOF").is_none_or(|at| at < file.len() / 2);
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(_) => PdfError::Encrypted,
        LoadPdfError::Invalid => PdfError::Damaged,
    })?;
    let cache = InterpreterCache::new();
    let mut result = PdfText {
        pages: pdf.pages().len(),
        is_cut_off,
        ..PdfText::default()
    };
    let mut has_text = false;
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        if number > 1 && !may_go_on(result.text.len()) {
            break;
        }
        let (lines, complete) = page_text(page, &cache);
        has_text |= lines.contains(char::is_alphanumeric);
        result.pages_tried = number;
        result.unreadable += usize::from(!complete);
        result.blank += usize::from(complete && lines.is_empty());
        let flaw = if complete { "" } else { ", not read in full" };
        result.text += &format!("[Page {number}{flaw}]\n{lines}\n\n");
    }
    result.text.truncate(result.text.trim_end().len());
    match has_text {
        true => Ok(result),
        false if result.blank > 0 && result.unreadable == 0 && !is_cut_off => {
            Err(PdfError::Scanned)
        }
        false => Err(PdfError::Damaged),
    }
}

/// The text of a page, and whether that is all of it. One bad page does not cost the others.
fn page_text<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>) -> (String, bool) {
    let mut text = PageText::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let (width, height) = page.base_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let settings = InterpreterSettings::default();
        let mut context = Context::new(Affine::IDENTITY, bounds, cache, page.xref(), settings);
        interpret_page(page, &mut context, &mut text);
        page.page_stream().is_some() || !page.raw().contains_key(b"Contents")
    }));
    let lines = text.lines();
    // A few unknown glyphs are ordinary: the large brackets of formulas, icons.
    let unknown = lines.matches(char::REPLACEMENT_CHARACTER).count();
    let complete = outcome.unwrap_or(false) && unknown * 10 <= lines.chars().count();
    (lines, complete)
}
