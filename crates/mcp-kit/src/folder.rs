//! Folders for a server's own data.

use std::{fs::DirBuilder, io, path::PathBuf};

/// Makes a folder that only its owner can read, unless it exists, and checks that it can be written.
/// On Windows it has its parent's permissions.
pub fn private_folder(path: PathBuf) -> io::Result<PathBuf> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&path)?;
    tempfile::tempfile_in(&path)?;
    Ok(path)
}
