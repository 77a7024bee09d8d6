//! Where the next page of an export starts.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::file::Export;
use crate::api::LinkId;

/// A place in an export, with what is needed to tell that the pages before it still hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cursor {
    /// The next piece.
    pub(crate) index: usize,
    /// The characters of it that were given already, if it is larger than a page.
    pub(crate) skip: usize,
    /// Links saved after the first page are left out, so that a feed cannot disturb the paging.
    pub(crate) newest: LinkId,
    digest: u64,
}

impl Cursor {
    /// The place after `index` whole pieces and `skip` characters.
    pub(crate) fn new(export: &Export<'_>, index: usize, skip: usize, newest: LinkId) -> Self {
        let mut hasher = DefaultHasher::new();
        export.format.hash(&mut hasher);
        for link in export.links.iter().take(index + usize::from(skip > 0)) {
            link.id.hash(&mut hasher);
            export
                .folders_of(Some(link))
                .iter()
                .for_each(|folder| folder.id.hash(&mut hasher));
        }
        Self {
            index,
            skip,
            newest,
            digest: hasher.finish(),
        }
    }

    /// Reads what [`Cursor`] displays as.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split('-');
        let cursor = Self {
            index: parts.next()?.parse().ok()?,
            skip: parts.next()?.parse().ok()?,
            newest: LinkId(parts.next()?.parse().ok()?),
            digest: u64::from_str_radix(parts.next()?, 16).ok()?,
        };
        parts.next().is_none().then_some(cursor)
    }

    /// Whether going on from here completes the pages given so far, with no link lost or doubled.
    pub(crate) fn continues(self, export: &Export<'_>) -> bool {
        self.index <= export.links.len()
            && self == Self::new(export, self.index, self.skip, self.newest)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}-{}-{}-{:x}",
            self.index, self.skip, self.newest, self.digest
        )
    }
}
