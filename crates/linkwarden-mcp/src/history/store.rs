//! The history's database. An entry is what one call changed, and a step what one request did.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use mcp_kit::ToolError;
use parking_lot::Mutex;
use rusqlite::{Connection, Params, Row, TransactionBehavior, params};

use super::bin::{self, UNCLAIMED_LIFETIME};
use super::change::{Change, NewIds, PLACEHOLDER};
use crate::api::{CollectionId, LinkId};
use crate::store::Folder;
use crate::transfer::files::KnownFiles;

const FILE: &str = "history.sqlite";
const BIN: &str = "bin";
/// Each takes the database from the format before it to its own. Never edit a released one.
const MIGRATIONS: [&str; 1] = [include_str!("format-1.sql")];
/// How long an entry is kept.
pub(crate) const KEPT_DAYS: i64 = 30;

/// Why the history cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HistoryError {
    #[error(
        "The history ({FILE}) has format {0}, and this release reads only up to {known}. Upgrade \
         linkwarden-mcp.",
        known = MIGRATIONS.len()
    )]
    Newer(usize),
    #[error("The history ({FILE} in LINKWARDEN_DATA_DIR) cannot be used: {0}.")]
    Database(#[from] rusqlite::Error),
    #[error("An entry of the history cannot be read ({:?} error).", .0.classify())]
    Entry(#[from] serde_json::Error),
    #[error("The data folder (LINKWARDEN_DATA_DIR) cannot be written: {0}.")]
    Disk(#[from] io::Error),
}

impl From<HistoryError> for ToolError {
    fn from(error: HistoryError) -> Self {
        Self::new(error.to_string())
    }
}

type Result<T> = std::result::Result<T, HistoryError>;

/// What one call changed, without its steps.
#[derive(Debug, Clone, Default)]
pub(crate) struct HistoryEntry {
    /// Its `change_id`.
    pub id: u32,
    pub time: Timestamp,
    pub tool: String,
    /// What the call set out to do, in words for a person.
    pub summary: String,
    /// Links that it made have higher ids.
    pub newest_link: Option<LinkId>,
    pub undoes: Option<u32>,
    pub undone_by: Option<u32>,
    /// Whether the call ended with all of it done.
    pub is_complete: bool,
    pub is_reversible: bool,
}

/// Names a stored step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StepKey(i64);

/// What one request did or, unless it is confirmed, may have done.
#[derive(Debug)]
pub(crate) struct StoredStep {
    pub key: StepKey,
    pub is_confirmed: bool,
    pub changes: Vec<Change>,
}

/// One account's history.
#[derive(Debug)]
pub(crate) struct History {
    database: Mutex<Connection>,
    bin: Option<PathBuf>,
    /// What a paused deletion has put into the bin, so that its next call need not read it again.
    pub paused_files: Mutex<KnownFiles>,
}

impl History {
    pub fn open(folder: &Folder) -> Result<Self> {
        let mut database = folder.database(FILE)?;
        database.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")?;
        let migration = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let format: u32 = migration.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let format = format as usize;
        for (steps, next) in MIGRATIONS
            .get(format..)
            .ok_or(HistoryError::Newer(format))?
            .iter()
            .zip(format + 1..)
        {
            migration.execute_batch(&format!("{steps}; PRAGMA user_version = {next}"))?;
        }
        migration.commit()?;
        Ok(Self {
            database: Mutex::new(database),
            bin: folder.path().map(|path| path.join(BIN)),
            paused_files: Mutex::default(),
        })
    }

    /// Opens the file anew, since it may have been deleted or upgraded while this process ran.
    pub fn reopen(&self, folder: &Folder) -> Result<()> {
        if self.bin.is_some() {
            *self.database.lock() = Self::open(folder)?.database.into_inner();
        }
        Ok(())
    }

    /// The folder of kept files. Without one, the history is in memory too.
    pub fn bin(&self) -> Option<&Path> {
        self.bin.as_deref()
    }

    /// An id that no entry has had.
    pub fn new_id(&self) -> Result<u32> {
        let sql = "UPDATE last_id SET id = id + 1 RETURNING id";
        Ok(self.database.lock().query_row(sql, [], |row| row.get(0))?)
    }

    /// Writes down the steps of a request that is about to be sent, and their entry if that is new.
    pub fn add_steps(&self, entry: &HistoryEntry, steps: &[&[Change]]) -> Result<Vec<StepKey>> {
        let mut database = self.database.lock();
        // What is about to be deleted must survive a power cut too.
        let safety = match steps.iter().copied().flatten().any(Change::deletes) {
            true => "FULL",
            false => "NORMAL",
        };
        database.pragma_update(None, "synchronous", safety)?;
        let writing = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let keys = steps
            .iter()
            .map(|changes| insert_step(&writing, entry, changes));
        let keys = keys.collect::<Result<_>>()?;
        writing.commit()?;
        database.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(keys)
    }

    /// The same for one step.
    pub fn add_step(&self, entry: &HistoryEntry, changes: &[Change]) -> Result<StepKey> {
        let key = self.add_steps(entry, &[changes])?.pop();
        key.ok_or(rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// Replaces a step's changes by what it is known to have done.
    pub fn confirm_step(&self, key: StepKey, changes: &[Change], new_ids: &NewIds) -> Result<()> {
        let mut database = self.database.lock();
        let writing = database.transaction_with_behavior(TransactionBehavior::Immediate)?;
        writing.execute(
            "UPDATE steps SET is_confirmed = 1, changes = ? WHERE id = ?",
            params![serde_json::to_string(changes)?, key.0],
        )?;
        insert_new_ids(&writing, new_ids)?;
        Ok(writing.commit()?)
    }

    /// Has earlier changes follow records to other ids.
    pub fn add_new_ids(&self, new_ids: &NewIds) -> Result<()> {
        insert_new_ids(&self.database.lock(), new_ids)
    }

    /// Forgets a step that changed nothing.
    pub fn remove_step(&self, key: StepKey) -> Result<()> {
        self.execute("DELETE FROM steps WHERE id = ?", [key.0])
    }

    /// Ends a call's entry, and says whether it has any step. Hold the writer's lock.
    pub fn close_entry(&self, id: u32, is_complete: bool) -> Result<bool> {
        let sql = "UPDATE entries SET is_complete = ? WHERE id = ?";
        self.execute(sql, params![is_complete, id])?;
        let sql = "SELECT id FROM entries
                   WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM steps WHERE entry = ?1)";
        self.remove_entries(&self.query(sql, [id], |row| row.get(0))?)?;
        self.prune()?;
        Ok(self.entry(id)?.is_some())
    }

    /// Notes that `by` has taken `entry` back. If that was an undo, what it undid holds again.
    pub fn mark_undone(&self, entry: u32, by: u32) -> Result<()> {
        self.execute(
            "UPDATE entries SET undone_by = NULL WHERE undone_by = ?",
            [entry],
        )?;
        self.execute("UPDATE entries SET undone_by = ? WHERE id = ?", [by, entry])
    }

    pub fn entry(&self, id: u32) -> Result<Option<HistoryEntry>> {
        Ok(self.entries("id = ?", id, 1)?.pop())
    }

    /// The newest entries, newest first.
    pub fn recent(&self, limit: usize) -> Result<Vec<HistoryEntry>> {
        self.entries("?", 1, limit)
    }

    /// The newest entries that are neither undone nor an undo, newest first.
    pub fn in_force(&self, limit: usize) -> Result<Vec<HistoryEntry>> {
        self.entries("? AND undoes IS NULL AND undone_by IS NULL", 1, limit)
    }

    /// The attempts to take an entry back.
    pub fn undos_of(&self, id: u32) -> Result<Vec<HistoryEntry>> {
        self.entries("undoes = ?", id, usize::MAX)
    }

    fn entries(&self, condition: &str, value: u32, limit: usize) -> Result<Vec<HistoryEntry>> {
        let sql = format!(
            "SELECT id, time, tool, summary, newest_link, undoes, undone_by, is_complete,
                    EXISTS (SELECT 1 FROM steps WHERE entry = entries.id AND is_reversible)
             FROM entries WHERE {condition} AND time >= ? ORDER BY position DESC LIMIT ?"
        );
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.query(&sql, params![value, oldest_kept(), limit], |row| {
            Ok(HistoryEntry {
                id: row.get(0)?,
                time: Timestamp::from_second(row.get(1)?).unwrap_or_default(),
                tool: row.get(2)?,
                summary: row.get(3)?,
                newest_link: row.get::<_, Option<u32>>(4)?.map(LinkId),
                undoes: row.get(5)?,
                undone_by: row.get(6)?,
                is_complete: row.get(7)?,
                is_reversible: row.get(8)?,
            })
        })
    }

    /// An entry's steps in the order sent, with the ids that their records have today.
    pub fn steps(&self, entry: u32) -> Result<Vec<StoredStep>> {
        let renamings = |subject: &str| {
            let sql = "SELECT old, new FROM new_ids WHERE subject = ?";
            self.query(sql, [subject], |row| <(u32, u32)>::try_from(row))
        };
        let new_ids = NewIds {
            links: (renamings("link")?.into_iter())
                .map(|(old, new)| (LinkId(old), LinkId(new)))
                .collect(),
            collections: (renamings("collection")?.into_iter())
                .map(|(old, new)| (CollectionId(old), CollectionId(new)))
                .collect(),
        };
        let sql = "SELECT id, is_confirmed, changes FROM steps WHERE entry = ? ORDER BY id";
        let rows = self.query(sql, [entry], |row| <(i64, bool, String)>::try_from(row))?;
        let decode = |(key, is_confirmed, json): (_, _, String)| {
            let mut changes: Vec<Change> = serde_json::from_str(&json)?;
            changes.iter_mut().for_each(|change| new_ids.update(change));
            Ok(StoredStep {
                key: StepKey(key),
                is_confirmed,
                changes,
            })
        };
        rows.into_iter().map(decode).collect()
    }

    /// How many entries there are, and their bytes with their files.
    pub fn size(&self) -> Result<(u32, u64)> {
        let sql = "SELECT count(*), coalesce(sum(bytes), 0) FROM entries";
        let (count, bytes): (u32, i64) = self
            .database
            .lock()
            .query_row(sql, [], |row| row.try_into())?;
        Ok((count, bytes.unsigned_abs()))
    }

    /// Empties the history and the bin, leaving no text in the file. Ids are not used again.
    pub fn forget(&self) -> Result<()> {
        self.database.lock().execute_batch(
            "DELETE FROM entries; DELETE FROM new_ids; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)",
        )?;
        self.sweep_bin(&HashSet::new(), Duration::ZERO)
    }

    /// Deletes files that no entry has claimed for a while.
    pub fn sweep_unclaimed(&self) -> Result<()> {
        self.sweep_bin(&HashSet::new(), UNCLAIMED_LIFETIME)
    }

    /// Removes what is too old, and then the oldest until the rest fits. The newest stays, and
    /// so does one whose undo is not finished.
    fn prune(&self) -> Result<()> {
        let most_bytes = bin::most_bytes();
        let sql = "SELECT id FROM entries WHERE time < ?";
        self.remove_entries(&self.query(sql, [oldest_kept()], |row| row.get(0))?)?;
        if self.size()?.1 <= most_bytes {
            return Ok(());
        }
        let sql = "SELECT id FROM (
                       SELECT id, bytes, sum(bytes) OVER (ORDER BY position DESC) AS total FROM entries
                   ) WHERE total > ? AND total > bytes AND id NOT IN (
                       SELECT undone.id FROM entries AS undone JOIN entries AS undo
                       ON undo.undoes = undone.id WHERE undone.undone_by IS NULL
                   )";
        self.remove_entries(&self.query(sql, [most_bytes as i64], |row| row.get(0))?)
    }

    fn remove_entries(&self, ids: &[u32]) -> Result<()> {
        let mut released = HashSet::new();
        for id in ids {
            let sql = "SELECT name FROM files WHERE entry = ?";
            released.extend(self.query(sql, [id], |row| row.get::<_, String>(0))?);
            self.execute("DELETE FROM entries WHERE id = ?", [id])?;
        }
        match released.is_empty() {
            true => Ok(()),
            false => self.sweep_bin(&released, UNCLAIMED_LIFETIME),
        }
    }

    fn sweep_bin(&self, released: &HashSet<String>, spared: Duration) -> Result<()> {
        let Some(bin) = &self.bin else {
            return Ok(());
        };
        let needed = self.query("SELECT name FROM files", [], |row| row.get(0))?;
        Ok(bin::sweep(
            bin,
            &HashSet::from_iter(needed),
            released,
            spared,
        )?)
    }

    fn execute(&self, sql: &str, values: impl Params) -> Result<()> {
        Ok(self.database.lock().execute(sql, values).map(drop)?)
    }

    fn query<T>(
        &self,
        sql: &str,
        values: impl Params,
        decode: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let database = self.database.lock();
        let mut statement = database.prepare(sql)?;
        Ok(statement
            .query_map(values, decode)?
            .collect::<rusqlite::Result<_>>()?)
    }
}

fn insert_step(database: &Connection, entry: &HistoryEntry, changes: &[Change]) -> Result<StepKey> {
    let json = serde_json::to_string(changes)?;
    let files = || changes.iter().flat_map(Change::kept_files);
    let bytes = files().map(|file| file.bytes).sum::<u64>() + json.len() as u64;
    database.execute(
        "INSERT INTO entries (id, time, tool, summary, newest_link, undoes, bytes)
         VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET bytes = bytes + excluded.bytes",
        params![
            entry.id,
            entry.time.as_second(),
            entry.tool,
            entry.summary,
            entry.newest_link.map(|id| id.0),
            entry.undoes,
            bytes as i64
        ],
    )?;
    for file in files() {
        let sql = "INSERT OR IGNORE INTO files (entry, name) VALUES (?, ?)";
        database.execute(sql, params![entry.id, file.name])?;
    }
    database.execute(
        "INSERT INTO steps (entry, is_reversible, changes) VALUES (?, ?, ?)",
        params![entry.id, changes.iter().any(Change::is_reversible), json],
    )?;
    Ok(StepKey(database.last_insert_rowid()))
}

fn insert_new_ids(database: &Connection, new_ids: &NewIds) -> Result<()> {
    let links = new_ids
        .links
        .iter()
        .map(|(old, new)| ("link", old.0, new.0));
    let collections = (new_ids.collections.iter()).map(|(old, new)| ("collection", old.0, new.0));
    for row in links
        .chain(collections)
        .filter(|(_, old, _)| *old < PLACEHOLDER)
    {
        database.execute("INSERT OR REPLACE INTO new_ids VALUES (?, ?, ?)", row)?;
    }
    Ok(())
}

fn oldest_kept() -> i64 {
    Timestamp::now().as_second() - SignedDuration::from_hours(24 * KEPT_DAYS).as_secs()
}
