//! The conversions that a file can need, in a form that can be sent to another process.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::content::{
    html::{self, Addresses},
    image::{self, Picture, PictureError},
    pages::Pages,
    pdf::{self, PdfError},
};

/// The most that a conversion may produce.
pub(super) const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// A long PDF stops here with the pages that it has, well before it would be killed.
const PDF_TIME: Duration = Duration::from_secs(15);

/// What to make of a file.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Job {
    /// A readable article to Markdown.
    Article(Addresses),
    /// Any HTML to Markdown.
    Page(Addresses),
    /// A readable article to the text that highlight offsets count.
    ReaderText,
    /// PDF to text.
    PdfText,
    /// An image to one that a model accepts, from this row on; or only checked.
    Picture { top: Option<u32> },
}

/// What a job made, besides plain bytes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Report {
    /// The text of a PDF.
    pub(super) pages: Option<Pages>,
    /// What an image shows.
    pub(super) picture: Option<Picture>,
}

/// A job's report, and the text or image that it made.
pub(super) type Outcome = Result<(Report, Vec<u8>), Failure>;

/// Why a file could not be converted. Each message continues "The saved PDF …".
#[derive(Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub(crate) enum Failure {
    #[error(transparent)]
    Pdf(#[from] PdfError),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error("is damaged, or too complex to convert")]
    Crashed,
    #[error("is too large or complex: converting it takes too long")]
    OutOfTime,
    #[error("is too large or complex: converting it takes too much memory")]
    OutOfMemory,
    #[error(
        "could not be converted, because this server cannot start its own executable ({0}); \
         if that was replaced or moved, restart the server"
    )]
    NoProcess(String),
}

impl Job {
    /// Whether the file can be converted inside the server, which saves starting a process.
    ///
    /// Only Linkwarden's worker writes readable articles, and it writes them well formed. Other HTML
    /// can multiply its misnested tags in parsing, and PDFs and images are compressed, so no size
    /// makes those safe.
    pub(super) fn is_light(&self, file: &[u8]) -> bool {
        const MAX_BYTES: usize = 128 << 10;
        const MAX_TAGS: usize = 1_500;
        matches!(self, Self::Article(_) | Self::ReaderText)
            && file.len() <= MAX_BYTES
            && memchr::memchr_iter(b'<', file).count() <= MAX_TAGS
    }

    /// Converts `file` on this thread.
    pub(super) fn run(&self, file: Vec<u8>) -> Outcome {
        let from_html = |text: std::io::Result<String>| {
            text.map(|text| (Report::default(), text.into_bytes()))
                .map_err(|_| Failure::Crashed)
        };
        let (report, output) = match self {
            Self::Article(addresses) | Self::Page(addresses) => {
                from_html(html::markdown(&String::from_utf8_lossy(&file), addresses))?
            }
            Self::ReaderText => from_html(html::reader_text(&String::from_utf8_lossy(&file)))?,
            Self::PdfText => {
                let started = Instant::now();
                let may_go_on =
                    |bytes| bytes < MAX_OUTPUT_BYTES / 2 && started.elapsed() < PDF_TIME;
                let pages = Some(pdf::pages(file, may_go_on)?);
                (
                    Report {
                        pages,
                        picture: None,
                    },
                    Vec::new(),
                )
            }
            Self::Picture { top } => {
                let (picture, bytes) = image::fit(file, *top)?;
                let picture = Some(picture);
                (
                    Report {
                        pages: None,
                        picture,
                    },
                    bytes,
                )
            }
        };
        if output.len() > MAX_OUTPUT_BYTES {
            return Err(Failure::OutOfMemory);
        }
        Ok((report, output))
    }
}
