//! Writing a file so that it is either whole or absent.

use std::io::{self, Write};
use std::path::Path;

use bytes::Bytes;

/// The start of the name of a file that is still being written.
pub(super) const UNFINISHED: &str = ".unfinished-";

/// Writes a file that only its owner can read, and returns once it is on the disk.
pub(super) async fn write_whole(folder: &Path, name: &str, content: Bytes) -> io::Result<()> {
    let (path, folder) = (folder.join(name), folder.to_owned());
    let write = move || {
        let folder = mcp_kit::private_folder(folder)?;
        let mut file = tempfile::NamedTempFile::with_prefix_in(UNFINISHED, &folder)?;
        file.write_all(&content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        #[cfg(unix)]
        std::fs::File::open(&folder)?.sync_all()?;
        Ok(())
    };
    tokio::task::spawn_blocking(write).await?
}
