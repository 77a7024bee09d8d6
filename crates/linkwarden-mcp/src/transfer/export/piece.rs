//! One link of an export, with its place in the file.

use crate::{api::Collection, library::entry::Entry};

/// What a format needs to write one piece.
pub(super) struct Piece<'a> {
    pub(super) is_first: bool,
    /// Absent at the end of the file.
    pub(super) link: Option<&'a Entry>,
    pub(super) folders: &'a [&'a Collection],
    pub(super) previous_folders: &'a [&'a Collection],
}

impl Piece<'_> {
    pub(super) fn path(&self) -> String {
        self.folders
            .iter()
            .map(|folder| folder.name.as_str())
            .collect::<Vec<_>>()
            .join("/")
    }

    /// How many folders this link shares with the one before.
    pub(super) fn common_depth(&self) -> usize {
        self.folders
            .iter()
            .zip(self.previous_folders)
            .take_while(|(a, b)| a.id == b.id)
            .count()
    }
}

pub(super) fn tag_names(link: &Entry) -> Vec<&str> {
    link.tags.iter().map(|tag| &*tag.name).collect()
}
