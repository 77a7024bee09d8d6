//! The folder of kept files.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use crate::test_limits::adjusted;

/// A deletion that was cut off while it kept files can go on from them for this long.
pub(super) const UNCLAIMED_LIFETIME: Duration = Duration::from_secs(60 * 60);

/// The most that the history and the bin hold together.
pub(crate) fn most_bytes() -> u64 {
    adjusted("BIN_BYTES", 2 << 30)
}

/// The most that one deletion keeps, so that the next writes do not push it out.
pub(crate) fn most_bytes_at_once() -> u64 {
    most_bytes() / 8 * 7
}

/// Deletes the files that are not `needed`, unless they are younger than `spared` and not among
/// the `released`.
pub(super) fn sweep(
    bin: &Path,
    needed: &HashSet<String>,
    released: &HashSet<String>,
    spared: Duration,
) -> io::Result<()> {
    let files = match fs::read_dir(bin) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        files => files?,
    };
    for file in files {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        if needed.contains(&name) {
            continue;
        }
        let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        if released.contains(&name) || age >= spared {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
