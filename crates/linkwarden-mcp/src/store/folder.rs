//! The data folder: where it is, and each instance's and account's part of it.

use std::{
    io,
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Duration,
};

use directories::BaseDirs;
use mcp_kit::{InvalidSetting, Setup, private_folder};
use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::lock::Lock;

/// The variable's name after the prefix.
pub(crate) const DATA_DIR: &str = "DATA_DIR";
/// How long a statement waits for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);

/// `LINKWARDEN_DATA_DIR`.
#[derive(Debug)]
pub(crate) struct DataDir {
    /// The default one is looked for on first use, so that start-up touches no file.
    root: OnceLock<Option<PathBuf>>,
    instance: String,
    write_lock: OnceLock<Lock>,
}

/// One account's folder, or memory in its place.
#[derive(Debug, Clone)]
pub(crate) struct Folder {
    path: Option<PathBuf>,
}

impl DataDir {
    /// Fails if a folder was named and cannot be written.
    pub(crate) fn new(setup: &Setup) -> Result<Self, InvalidSetting> {
        let root = match setup.variables.get(DATA_DIR) {
            None => OnceLock::new(),
            Some(none) if none.eq_ignore_ascii_case("none") => OnceLock::from(None),
            Some(named) => {
                let root = mcp_kit::typed_path(named).and_then(private_folder);
                OnceLock::from(Some(root.map_err(|error| InvalidSetting {
                    suffix: DATA_DIR,
                    complaint: format!(
                        "names a folder that cannot be written ({error}). Name another, or set it \
                         to none to store nothing."
                    ),
                })?))
            }
        };
        Ok(Self {
            root,
            instance: digest(setup.upstream.base_url()),
            write_lock: OnceLock::new(),
        })
    }

    /// The folder that all instances and accounts share, unless nothing is stored.
    pub(crate) fn root(&self) -> Option<&Path> {
        self.root.get_or_init(default_root).as_deref()
    }

    /// The lock by which writes to this instance take turns, across accounts and processes.
    pub(crate) fn write_lock(&self) -> &Lock {
        // It may have been deleted meanwhile. Taking the lock reports any failure.
        let _ = self.root().map(|root| private_folder(root.to_owned()));
        self.write_lock.get_or_init(|| {
            let name = format!("{}.lock", self.instance);
            Lock::new(self.root().map(|root| root.join(name)))
        })
    }

    /// An account's folder, which is made if need be. `created_at` tells the account from one
    /// that has the same id after the instance was set up anew.
    pub(crate) fn folder(&self, user_id: impl ToString, created_at: &str) -> io::Result<Folder> {
        let name = format!(
            "{}-{}-{}",
            self.instance,
            user_id.to_string(),
            digest(created_at)
        );
        let path = self.root().map(|root| root.join(name));
        Ok(Folder {
            path: path.map(private_folder).transpose()?,
        })
    }
}

impl Folder {
    /// A folder that exists, or with `None` none.
    pub(crate) fn at(path: Option<PathBuf>) -> Self {
        Self { path }
    }

    /// Memory, in place of a folder that cannot be written.
    pub(crate) fn none() -> Self {
        Self { path: None }
    }

    /// A folder within it, which is made if need be.
    pub(super) fn subfolder(&self, name: &str) -> io::Result<Self> {
        let path = self.path.as_ref().map(|path| path.join(name));
        let path = path.map(private_folder).transpose()?;
        Ok(Self { path })
    }

    /// Where it is, unless nothing is stored.
    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Opens a SQLite file that other processes may have open, or a new database in memory.
    pub(crate) fn database(&self, file_name: &str) -> rusqlite::Result<Connection> {
        let Some(path) = &self.path else {
            return Connection::open_in_memory();
        };
        let connection = Connection::open(path.join(file_name))?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        // SQLite does not wait for another process that is switching a new file to this mode.
        let _turn = super::lock::wait_for_file(&path.join("open.lock"));
        connection.pragma_update(None, "journal_mode", "wal")?;
        Ok(connection)
    }

    /// A lock among the processes that use this folder. Keep the value: without a folder, only
    /// its own users take turns.
    pub(crate) fn lock(&self, file_name: &str) -> Lock {
        Lock::new(self.path.as_ref().map(|path| path.join(file_name)))
    }
}

fn default_root() -> Option<PathBuf> {
    let found = BaseDirs::new().ok_or_else(|| io::Error::other("there is no home folder"));
    found
        .and_then(|base| private_folder(base.data_local_dir().join(env!("CARGO_PKG_NAME"))))
        .inspect_err(|error| {
            tracing::warn!(
                "The data folder cannot be written ({error}), so nothing is stored: undo ends \
                 with this process and brings back no files. Set LINKWARDEN_DATA_DIR to a folder, \
                 or to none."
            );
        })
        .ok()
}

/// Stands for any text in a file name.
fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text).split_at(6).0)
}
