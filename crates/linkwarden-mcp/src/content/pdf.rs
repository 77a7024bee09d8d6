//! The text of a PDF, page by page.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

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
            (pages_tried < pages).then(|| {
                format!("the file is too large, so only the first {pages_tried} of {pages} pages were read")
            }),
            (unreadable > 0).then(|| format!("{unreadable} of {pages} pages could not be read in full")),
            (blank > 0).then(|| format!("{blank} of {pages} pages hold no text (blank or scanned)")),
        ];
        let gaps: Vec<String> = gaps.into_iter().flatten().collect();
        (!gaps.is_empty()).then(|| gaps.join("; "))
    }
}

/// Reads pages for as long as `may_go_on` allows, which is told the bytes of text so far.
pub fn text(file: &[u8], may_go_on: impl Fn(usize) -> bool) -> Result<PdfText, PdfError> {
    let document = Document::load_mem(file).map_err(|_| PdfError::Damaged)?;
    // Loading decrypts a file that opens without a password.
    if document.is_encrypted() {
        return Err(PdfError::Encrypted);
    }
    let numbers: Vec<u32> = document.get_pages().into_keys().collect();
    let mut result = PdfText {
        pages: numbers.len(),
        ..PdfText::default()
    };
    let mut has_text = false;
    for number in numbers {
        if result.pages_tried > 0 && !may_go_on(result.text.len()) {
            break;
        }
        let (page, complete) = page_text(&document, number);
        has_text |= !page.is_empty();
        result.pages_tried += 1;
        result.unreadable += usize::from(!complete);
        result.blank += usize::from(complete && page.is_empty());
        let flaw = if complete { "" } else { ", not read in full" };
        result.text += &format!("[Page {number}{flaw}]\n{page}\n\n");
    }
    result.text.truncate(result.text.trim_end().len());
    match has_text {
        true => Ok(result),
        false if result.blank > 0 && result.unreadable == 0 => Err(PdfError::Scanned),
        false => Err(PdfError::Damaged),
    }
}

/// The text of a page, and whether that is all of it. The library panics on what it does not know.
fn page_text(document: &Document, number: u32) -> (String, bool) {
    let mut raw = String::new();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        output_doc_page(document, &mut PlainTextOutput::new(&mut raw), number)
    }));
    (tidy(&raw), matches!(outcome, Ok(Ok(()))))
}

/// Spells out ligatures, and drops control characters and the spacing that came from the layout.
fn tidy(raw: &str) -> String {
    let mut letters = String::with_capacity(raw.len());
    for character in raw.chars() {
        match character {
            'ﬀ'..='ﬆ' => letters.extend(character.nfkc()),
            _ if character.is_control() && !character.is_whitespace() => {}
            _ => letters.push(character),
        }
    }
    let mut lines: Vec<String> = letters.lines().map(super::html::one_line).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim().to_owned()
}
