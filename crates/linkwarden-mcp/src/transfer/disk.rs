//! Writing a file so that it is either whole or absent.

use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;
use tempfile::NamedTempFile;

/// The start of the name of a file that is still being written.
pub(super) const UNFINISHED: &str = ".unfinished-";

/// A new file that only its owner can read, and that is deleted unless it is [finished](finish).
pub(super) fn begin(folder: &Path) -> io::Result<NamedTempFile> {
    NamedTempFile::with_prefix_in(UNFINISHED, mcp_kit::private_folder(folder.to_owned())?)
}

/// Gives a file its name in the `folder` where it was begun, and returns once it is on the disk.
pub(super) async fn finish(file: NamedTempFile, folder: &Path, name: &str) -> io::Result<()> {
    let (path, folder) = (folder.join(name), folder.to_owned());
    let finish = move || {
        file.as_file().sync_all()?;
        file.persist(path)?;
        if cfg!(unix) {
            std::fs::File::open(&folder)?.sync_all()?;
        }
        Ok(())
    };
    tokio::task::spawn_blocking(finish).await?
}

/// Both at once.
pub(super) async fn write_whole(folder: &Path, name: &str, content: Bytes) -> io::Result<()> {
    let into = folder.to_owned();
    let write = move || {
        let mut file = begin(&into)?;
        file.write_all(&content).map(|()| file)
    };
    finish(tokio::task::spawn_blocking(write).await??, folder, name).await
}
