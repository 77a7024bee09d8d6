//! The folder of kept files.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

/// The most that the history and the bin hold together.
pub(crate) const MOST_BYTES: u64 = 2 << 30;
/// The most that one deletion keeps, so that the next writes do not push it out.
pub(crate) const MOST_BYTES_AT_ONCE: u64 = MOST_BYTES / 8 * 7;
/// A deletion that was cut off while it kept files can go on from them for this long.
pub(super) const UNCLAIMED_LIFETIME: Duration = Duration::from_secs(60 * 60);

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
