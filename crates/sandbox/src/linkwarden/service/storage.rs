//! A link's archive files, and the columns that claim to say what is there.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::time::{Stamp, now};
use crate::linkwarden::Id;
use crate::linkwarden::article::Article;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    Png,
    Jpeg,
    Pdf,
    Readable,
    Html,
    Preview,
}

impl Format {
    pub(super) fn from_number(number: &str) -> Option<Self> {
        [Self::Png, Self::Jpeg, Self::Pdf, Self::Readable, Self::Html]
            .get(number.parse::<usize>().ok()?)
            .copied()
    }

    pub(super) fn content_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg | Self::Preview => "image/jpeg",
            Self::Pdf => "application/pdf",
            Self::Readable => "application/json",
            Self::Html => "text/html",
        }
    }

    pub(super) fn path(self, collection: Id, link: Id) -> String {
        let suffix = match self {
            Self::Png => ".png",
            Self::Jpeg => ".jpeg",
            Self::Pdf => ".pdf",
            Self::Readable => "_readability.json",
            Self::Html => ".html",
            Self::Preview => return format!("archives/preview/{collection}/{link}.jpeg"),
        };
        format!("archives/{collection}/{link}{suffix}")
    }
}

pub(super) enum Content {
    Bytes(Bytes),
    /// Rendered on request, so that a large library need not hold its articles in memory.
    Readable(Arc<Article>),
    /// The same, as a PDF.
    Printed(Arc<Article>),
}

pub(super) struct File {
    /// The collection in whose folder it lies.
    pub(super) folder: Id,
    pub(super) content: Content,
}

/// Each column is null while waiting, then a path or [`UNAVAILABLE`].
#[derive(Default)]
pub(super) struct Archives {
    pub(super) preview: Option<String>,
    pub(super) image: Option<String>,
    pub(super) pdf: Option<String>,
    pub(super) readable: Option<String>,
    pub(super) monolith: Option<String>,
    pub(super) last_preserved: Option<Stamp>,
    /// The source of `textContent`, which outlives the files.
    pub(super) article: Option<Arc<Article>>,
    pub(super) meta_description: Option<String>,
    pub(super) files: BTreeMap<Format, File>,
}

pub(super) const UNAVAILABLE: &str = "unavailable";

impl Archives {
    pub(super) fn column(&mut self, format: Format) -> &mut Option<String> {
        match format {
            Format::Png | Format::Jpeg => &mut self.image,
            Format::Pdf => &mut self.pdf,
            Format::Readable => &mut self.readable,
            Format::Html => &mut self.monolith,
            Format::Preview => &mut self.preview,
        }
    }

    /// The columns other than the preview's.
    pub(super) fn copies(&self) -> [Option<&str>; 4] {
        [&self.image, &self.pdf, &self.readable, &self.monolith].map(Option::as_deref)
    }

    /// Deletes every file, uploads too, and queues the link for the worker.
    pub(super) fn reset(&mut self) {
        *self = Self {
            article: self.article.take(),
            meta_description: self.meta_description.take(),
            ..Self::default()
        };
    }

    /// Ends an attempt: what is still missing is unavailable.
    pub(super) fn finish(&mut self) {
        for format in [
            Format::Preview,
            Format::Jpeg,
            Format::Pdf,
            Format::Readable,
            Format::Html,
        ] {
            self.column(format)
                .get_or_insert_with(|| UNAVAILABLE.to_owned());
        }
        self.last_preserved = Some(now());
    }
}
