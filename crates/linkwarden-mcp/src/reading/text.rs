//! The text of a saved file.

use super::files::Source;

/// Which text of a link is wanted.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted {
    /// The file to read. By default, the best one that gives any text.
    pub(crate) source: Option<Source>,
    /// Whether links and images keep their addresses.
    pub(crate) addresses: bool,
}

/// The text of one saved file.
#[derive(Debug)]
pub(crate) struct Text {
    /// The file that it comes from.
    pub(crate) source: Source,
    /// Markdown, or the plain text of a PDF.
    pub(crate) body: String,
    /// Where each page of a PDF starts, in characters.
    pub(crate) page_starts: Vec<usize>,
    /// The author, where the article names one.
    pub(crate) byline: Option<String>,
    /// What it lacks.
    pub(crate) gaps: Option<String>,
}

impl Text {
    /// The number of the page that holds the character at `offset`, if the text has pages.
    pub(crate) fn page_at(&self, offset: usize) -> Option<usize> {
        Some(self.page_starts.partition_point(|&start| start <= offset)).filter(|&page| page > 0)
    }
}
