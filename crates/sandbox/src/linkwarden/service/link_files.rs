//! Storing, reading and moving one link's files.

use bytes::Bytes;

use super::db::{Collection, Link};
use super::storage::{Content, File, Format};
use crate::linkwarden::files::pdf;

impl Link {
    pub(super) fn store(&mut self, format: Format, content: Content) {
        if let Content::Readable(article) = &content {
            self.archives.article = Some(article.clone());
        }
        *self.archives.column(format) = Some(format.path(self.collection_id, self.id));
        self.archives.files.insert(
            format,
            File {
                folder: self.collection_id,
                content,
            },
        );
    }

    /// A file, which is looked for only in the folder of the link's present collection.
    pub(super) fn file(&self, format: Format) -> Option<Bytes> {
        let file = self
            .archives
            .files
            .get(&format)
            .filter(|file| file.folder == self.collection_id)?;
        Some(match &file.content {
            Content::Bytes(bytes) => bytes.clone(),
            Content::Readable(article) => article.readable().to_string().into(),
            Content::Printed(article) => pdf(&article.text()).into(),
        })
    }

    /// Files stay behind where the target has no folder for them. The columns keep their old paths either way.
    pub(super) fn move_to(&mut self, target: &Collection) {
        for (format, file) in &mut self.archives.files {
            let has_folder = if *format == Format::Preview {
                target.has_preview_folder
            } else {
                target.has_folder
            };
            if has_folder && file.folder == self.collection_id {
                file.folder = target.id;
            }
        }
        self.collection_id = target.id;
    }
}
