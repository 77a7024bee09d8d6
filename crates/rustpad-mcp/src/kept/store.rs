//! One SQLite file for each instance, which several processes may share.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use mcp_kit::{InvalidSetting, Setup, ToolError, private_folder, typed_path};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use sha2::{Digest, Sha256};

use crate::pad::{id::PadId, log::Snapshot, version::Version};

/// The variable's name after the prefix.
pub(crate) const DATA_DIR: &str = "DATA_DIR";
/// Stored as SQLite's `user_version`.
const FORMAT: u32 = 1;
const VERSIONS_PER_PAD: u32 = 20;
const LIFETIME_SECONDS: i64 = 90 * 24 * 60 * 60;
const MAX_BYTES: i64 = 200_000_000;
/// How long a statement waits for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct KeptPads {
    path: PathBuf,
    max_bytes: i64,
    /// Opened on first use.
    connection: Mutex<Option<Connection>>,
}

/// One version of one pad.
pub(crate) struct KeptText<'a> {
    pub(crate) id: &'a str,
    pub(crate) version: &'a str,
    pub(crate) date: Timestamp,
    pub(crate) text: &'a str,
}

#[derive(Debug, thiserror::Error)]
#[error("The kept pads in {} {problem}", path.display())]
pub(crate) struct StoreError {
    path: PathBuf,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(
        "have format {0}, and this release reads only up to format {FORMAT}. Update rustpad-mcp."
    )]
    Newer(u32),
    #[error("cannot be used ({0}). The file was left as it is.")]
    Database(#[from] rusqlite::Error),
    #[error("cannot be reached ({0}).")]
    Folder(#[from] std::io::Error),
}

impl From<StoreError> for ToolError {
    fn from(error: StoreError) -> Self {
        Self::new(error.to_string())
    }
}

/// The answer to whatever needs kept pads while there are none.
pub(crate) fn is_off() -> ToolError {
    ToolError::new(
        "No pads are kept, and Rustpad cannot list its own. To keep those that are written to or \
         synced from now on, set RUSTPAD_DATA_DIR to a folder in this server's settings.",
    )
}

impl KeptPads {
    /// `None` unless a folder is named. One that cannot be written stops the program.
    pub(crate) fn configure(setup: &Setup) -> Result<Option<Arc<Self>>, InvalidSetting> {
        let named = setup.variables.get(DATA_DIR);
        let Some(named) = named.filter(|named| !named.eq_ignore_ascii_case("none")) else {
            return Ok(None);
        };
        let instance = hex::encode(Sha256::digest(setup.upstream.base_url()).split_at(6).0);
        let folder = typed_path(named).and_then(|root| private_folder(root.join(instance)));
        let folder = folder.map_err(|error| InvalidSetting {
            suffix: DATA_DIR,
            complaint: format!("names a folder that cannot be written ({error}). Name another, or unset it to store nothing."),
        })?;
        Ok(Some(Arc::new(Self::at(
            folder.join("pads.sqlite"),
            MAX_BYTES,
        ))))
    }

    pub(super) fn at(path: PathBuf, max_bytes: i64) -> Self {
        Self {
            path,
            max_bytes,
            connection: Mutex::default(),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Stores texts, oldest first, and drops what is then past a limit. Empty ones are passed over.
    pub(crate) fn keep(
        &self,
        id: &PadId,
        texts: &[Arc<Snapshot>],
        now: Timestamp,
    ) -> Result<(), StoreError> {
        let id = id.to_string();
        self.with(|connection| {
            let store = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // A text that was kept before starts its life anew: it may be the one just overwritten.
            for text in texts.iter().filter(|text| !text.text.is_empty()) {
                store.execute(
                    "INSERT OR REPLACE INTO texts (pad, version, kept_at, text) VALUES (?, ?, ?, ?)",
                    params![id, text.version.to_string(), now.as_second(), text.text],
                )?;
            }
            store.execute(
                "DELETE FROM texts WHERE number IN
                 (SELECT number FROM texts WHERE pad = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                params![id, VERSIONS_PER_PAD],
            )?;
            shrink(&store, self.max_bytes)?;
            store.commit()
        })
    }

    pub(crate) fn text(&self, id: &PadId, version: Version) -> Result<Option<String>, StoreError> {
        let key = [id.to_string(), version.to_string()];
        self.with(|store| {
            store
                .query_row(
                    "SELECT text FROM texts WHERE pad = ? AND version = ?",
                    key,
                    |row| row.get(0),
                )
                .optional()
        })
    }

    /// The version of the pad's latest text, and when that was kept.
    pub(crate) fn latest(&self, id: &PadId) -> Result<Option<(String, Timestamp)>, StoreError> {
        const LATEST: &str =
            "SELECT version, kept_at FROM texts WHERE pad = ? ORDER BY number DESC LIMIT 1";
        self.with(|store| {
            store
                .query_row(LATEST, [id.to_string()], |row| {
                    Ok((row.get(0)?, date(row.get(1)?)))
                })
                .optional()
        })
    }

    /// Shows `is_match` each text, latest first, and none of a pad's after one that it took.
    pub(crate) fn search(
        &self,
        mut is_match: impl FnMut(&KeptText<'_>) -> bool,
    ) -> Result<(), StoreError> {
        // On a connection of its own, so that writes need not wait for a long search.
        Self::at(self.path.clone(), self.max_bytes).with(|store| {
            let store = store.transaction()?;
            let mut all = store
                .prepare("SELECT number, pad, version, kept_at FROM texts ORDER BY number DESC")?;
            let mut text_of = store.prepare("SELECT text FROM texts WHERE number = ?")?;
            let (mut rows, mut matched) = (all.query([])?, HashSet::new());
            while let Some(row) = rows.next()? {
                let id: String = row.get(1)?;
                let look = |text: &rusqlite::Row<'_>| {
                    Ok(is_match(&KeptText {
                        id: &id,
                        version: row.get_ref(2)?.as_str()?,
                        date: date(row.get(3)?),
                        text: text.get_ref(0)?.as_str()?,
                    }))
                };
                if !matched.contains(&id) && text_of.query_row([row.get::<_, i64>(0)?], look)? {
                    matched.insert(id);
                }
            }
            Ok(())
        })
    }

    /// How many pads have a kept text.
    pub(crate) fn count(&self) -> Result<u32, StoreError> {
        self.with(|store| {
            store.query_row("SELECT count(DISTINCT pad) FROM texts", [], |row| {
                row.get(0)
            })
        })
    }

    /// Erases a pad's texts. Gives their number, and whether a reader kept copies of them from
    /// being cleared out of the write-ahead log.
    pub(crate) fn forget(&self, id: &PadId) -> Result<(usize, bool), StoreError> {
        self.with(|store| {
            let removed = store.execute("DELETE FROM texts WHERE pad = ?", [id.to_string()])?;
            store.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| {
                Ok((removed, row.get(0)?))
            })
        })
    }

    /// Runs `work` on the store, without the texts that have grown too old.
    fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let mut slot = self.connection.lock();
        let run = || {
            // Someone may have deleted the folder, or a newer release taken it over.
            let mut connection = match slot.take().filter(|_| self.path.exists()) {
                Some(connection) => connection,
                None => open(&self.path)?,
            };
            check_format(&connection)?;
            let oldest = Timestamp::now().as_second() - LIFETIME_SECONDS;
            if connection
                .prepare("SELECT 1 FROM texts WHERE kept_at < ?")?
                .exists([oldest])?
            {
                connection.execute("DELETE FROM texts WHERE kept_at < ?", [oldest])?;
            }
            let value = work(&mut connection)?;
            *slot = Some(connection);
            Ok(value)
        };
        run().map_err(|problem| StoreError {
            path: self.path.clone(),
            problem,
        })
    }
}

fn open(path: &Path) -> Result<Connection, Problem> {
    path.parent()
        .map(|folder| private_folder(folder.into()))
        .transpose()?;
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if check_format(&connection)? < FORMAT {
        connection.pragma_update(None, "auto_vacuum", "full")?;
        let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        creation.execute_batch(include_str!("schema.sql"))?;
        creation.pragma_update(None, "user_version", FORMAT)?;
        creation.commit()?;
    }
    // This does not wait for another process that has a new file open. The next to open it will switch.
    let _ = connection.pragma_update(None, "journal_mode", "wal");
    connection.pragma_update(None, "synchronous", "normal")?;
    connection.pragma_update(None, "secure_delete", true)?;
    Ok(connection)
}

fn check_format(connection: &Connection) -> Result<u32, Problem> {
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        format @ 0..=FORMAT => Ok(format),
        newer => Err(Problem::Newer(newer)),
    }
}

/// Drops the oldest texts until the rest fit. A pad's latest text goes only when no earlier one
/// of any pad is left.
fn shrink(store: &Connection, max_bytes: i64) -> rusqlite::Result<()> {
    const SIZE: &str = "SELECT (page_count - freelist_count) * page_size
                        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    const DROP_ONE: &str = "DELETE FROM texts WHERE number = coalesce(
        (SELECT number FROM texts AS old
         WHERE EXISTS (SELECT 1 FROM texts WHERE pad = old.pad AND number > old.number)
         ORDER BY number LIMIT 1),
        (SELECT min(number) FROM texts))";
    let is_too_large = || store.query_row(SIZE, [], |row| Ok(row.get::<_, i64>(0)? > max_bytes));
    while is_too_large()? && store.execute(DROP_ONE, [])? > 0 {}
    Ok(())
}

fn date(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or_default()
}
