//! The pages of a PDF as one text, and what that text lacks.

use std::fmt::Write;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// The text of one page.
#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    /// U+FFFD stands for characters that could not be read.
    pub text: String,
    /// Whether a part of it could not be decoded at all.
    pub is_damaged: bool,
    /// Whether it has a font that does not name its characters, which were inferred from their codes.
    pub has_guesses: bool,
}

impl Page {
    /// Whether all that the page draws was read.
    pub fn is_complete(&self) -> bool {
        !self.is_damaged && !self.has_unread_characters()
    }

    fn has_unread_characters(&self) -> bool {
        self.text.contains(char::REPLACEMENT_CHARACTER)
    }
}

/// What was read of a PDF.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pages {
    /// From the first page on.
    pub read: Vec<Page>,
    /// How many pages the file has.
    pub total: usize,
    /// Whether the file lacks its end.
    pub is_cut_off: bool,
}

impl Pages {
    /// Each page under a `[Page N]` line, and the offset of each such line in characters.
    pub fn joined(&self) -> (String, Vec<usize>) {
        let (mut text, mut starts, mut characters) = (String::new(), Vec::new(), 0);
        for (number, page) in (1..).zip(&self.read) {
            let flaw = if page.is_complete() {
                ""
            } else {
                ", not read in full"
            };
            let labelled = format!("[Page {number}{flaw}]\n{}\n\n", page.text);
            starts.push(characters);
            characters += labelled.chars().count();
            text += &labelled;
        }
        text.truncate(text.trim_end().len());
        (text, starts)
    }

    /// Says what the text lacks, if anything, and on which pages.
    pub fn gaps(&self) -> Option<String> {
        let (read, total) = (self.read.len(), self.total);
        let named = |flaw: &str, has_it: fn(&Page) -> bool| {
            let numbers = self.read.iter().positions(has_it).map(|index| index + 1);
            Some(format!("{flaw} on {}", page_list(numbers)?))
        };
        let gaps = [
            self.is_cut_off
                .then(|| "the file is cut off, so text may be missing".to_owned()),
            (read < total).then(|| {
                format!(
                    "the file is too large, so only the first {read} of {total} pages were read"
                )
            }),
            named("damaged content", |page| page.is_damaged),
            named("unread characters (\u{fffd})", Page::has_unread_characters),
            named(
                "fonts without character names, so symbols in formulas may be wrong,",
                |page| page.has_guesses,
            ),
            named("no text (blank or scanned)", |page| {
                page.text.is_empty() && !page.is_damaged
            }),
        ];
        Some(gaps.into_iter().flatten().join("; ")).filter(|gaps| !gaps.is_empty())
    }
}

/// Rising numbers as "page 3" or "pages 1-4, 7".
fn page_list(numbers: impl Iterator<Item = usize>) -> Option<String> {
    let numbers: Vec<usize> = numbers.collect();
    let mut list = match numbers.len() {
        0 => return None,
        1 => "page",
        _ => "pages",
    }
    .to_owned();
    for (index, run) in numbers.chunk_by(|a, b| a + 1 == *b).enumerate() {
        list += if index == 0 { " " } else { ", " };
        write!(list, "{}", run.first()?).ok()?;
        if let [_, .., last] = run {
            write!(list, "-{last}").ok()?;
        }
    }
    Some(list)
}
