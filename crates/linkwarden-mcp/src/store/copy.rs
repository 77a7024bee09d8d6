//! The folder that holds the copy of a library, and throwing it away.
//!
//! Other processes may have a damaged copy open, so its files are never replaced in place. The
//! next copy gets a folder with a higher number, and every process follows.

use std::io;
use std::path::Path;
use std::sync::Arc;

use same_file::Handle;

use super::error::StoreError;
use super::folder::Folder;
use super::index::Index;
use super::lock::Lock;
use super::replica::Replica;

/// A copy in an earlier format is thrown away, and one in a later format left alone.
const FORMAT: u32 = 1;

/// One account's links and their index.
pub(crate) struct LibraryCopy {
    pub replica: Arc<Replica>,
    pub index: Index,
    /// Held while all links are read.
    pub listing_lock: Lock,
    /// Held while archive states or texts are read, so that none is read twice.
    pub details_lock: Lock,
    /// Held while highlights are read.
    pub highlights_lock: Lock,
    /// Held while all tags are read.
    pub tags_lock: Lock,
    number: u32,
    /// Tells its folder from one that was made in its place.
    handle: Option<Handle>,
}

impl LibraryCopy {
    /// Opens the newest copy in an account's folder, or starts one.
    pub fn open(account: &Folder) -> Result<Self, StoreError> {
        let copies = account.path().map(copies).transpose()?.unwrap_or_default();
        let number = newest(&copies).unwrap_or(1);
        let folder = account.subfolder(&name(FORMAT, number))?;
        let older = copies.iter().filter(|&&copy| copy < (FORMAT, number));
        for (path, &(format, number)) in account.path().iter().cycle().zip(older) {
            // Windows refuses while another process has it open. The next one tries again.
            let _ = std::fs::remove_dir_all(path.join(name(format, number)));
        }
        let replica = Arc::new(Replica::open(folder.clone())?);
        Ok(Self {
            index: Index::new(Arc::clone(&replica)),
            replica,
            listing_lock: folder.lock("listing.lock"),
            details_lock: folder.lock("details.lock"),
            highlights_lock: folder.lock("highlights.lock"),
            tags_lock: folder.lock("tags.lock"),
            number,
            handle: folder.path().map(Handle::from_path).transpose()?,
        })
    }

    /// Whether it has been neither thrown away nor deleted.
    pub fn is_current(&self) -> bool {
        self.replica.dir().is_none_or(|dir| {
            let copies = dir.parent().and_then(|account| copies(account).ok());
            copies.is_some_and(|copies| newest(&copies) == Some(self.number))
                && Handle::from_path(dir).ok() == self.handle
        })
    }

    /// Makes the next [`LibraryCopy::open`] start a new copy, in any process.
    pub fn discard(account: &Folder) -> io::Result<()> {
        let copies = account.path().map(copies).transpose()?.unwrap_or_default();
        let next = newest(&copies).unwrap_or(0).saturating_add(1);
        account.subfolder(&name(FORMAT, next)).map(drop)
    }

    /// The size of its files.
    pub fn bytes(&self) -> u64 {
        self.replica.dir().map_or(0, size)
    }
}

fn name(format: u32, number: u32) -> String {
    format!("copy-v{format}-{number}")
}

/// The format and number of each copy.
fn copies(account: &Path) -> io::Result<Vec<(u32, u32)>> {
    let parse = |name: &str| {
        let (format, number) = name.strip_prefix("copy-v")?.split_once('-')?;
        format.parse().ok().zip(number.parse().ok())
    };
    let files = std::fs::read_dir(account)?.flatten();
    Ok(files
        .filter_map(|file| parse(file.file_name().to_str()?))
        .collect())
}

fn newest(copies: &[(u32, u32)]) -> Option<u32> {
    let ours = copies.iter().filter(|(format, _)| *format == FORMAT);
    ours.map(|&(_, number)| number).max()
}

fn size(dir: &Path) -> u64 {
    let files = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let sizes = files.map(|file| match file.metadata() {
        Ok(metadata) if metadata.is_dir() => size(&file.path()),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    });
    sizes.sum()
}
