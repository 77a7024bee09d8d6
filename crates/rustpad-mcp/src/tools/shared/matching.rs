//! The places that a call's `search`, `whole_word` and `line` name.

use std::ops::Range;

use mcp_kit::ToolError;

use super::refusals::{ambiguous, no_match};
use crate::pad::{search::Haystack, state::Pad, text::excerpt};

pub(in crate::tools) struct Search<'a> {
    pub(in crate::tools) text: &'a str,
    pub(in crate::tools) whole_word: bool,
    pub(in crate::tools) line: Option<usize>,
}

impl Search<'_> {
    /// Every match, and at least one.
    pub(in crate::tools) fn all(&self, pad: &Pad) -> Result<Vec<Range<usize>>, ToolError> {
        self.places(pad, |haystack| haystack.matches(self.text))
    }

    /// The only match. `or` names the other ways to choose among several.
    pub(in crate::tools) fn one(&self, pad: &Pad, or: &str) -> Result<Range<usize>, ToolError> {
        match self
            .places(pad, |haystack| haystack.candidates(self.text))?
            .as_slice()
        {
            [only] => Ok(only.clone()),
            several => {
                let or = if self.line.is_some() {
                    "; they are all on that line"
                } else {
                    or
                };
                Err(ambiguous(&pad.log.head().text, "search", several, or))
            }
        }
    }

    fn places(
        &self,
        pad: &Pad,
        anywhere: impl Fn(&Haystack<'_>) -> Vec<Range<usize>>,
    ) -> Result<Vec<Range<usize>>, ToolError> {
        let head = pad.log.head();
        let haystack = Haystack::new(&head.text).whole_words(self.whole_word);
        let places = match self.line {
            Some(line) => haystack.matches_on_line(self.text, line),
            None => anywhere(&haystack),
        };
        if !places.is_empty() {
            return Ok(places);
        }
        let elsewhere = haystack.matches(self.text);
        let (why, places) = match self.line {
            Some(line) if !elsewhere.is_empty() => (format!("is not on line {line}"), elsewhere),
            _ => (
                "occurs only inside longer words".to_owned(),
                haystack.whole_words(false).matches(self.text),
            ),
        };
        if places.is_empty() {
            return Err(no_match(pad, "search", self.text));
        }
        let error = ToolError::new(format!("`search` {why}. The lines that hold it follow."));
        Err(error.quoting(excerpt(&head.text, &places)))
    }
}
