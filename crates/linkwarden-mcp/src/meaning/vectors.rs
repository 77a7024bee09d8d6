//! The file of one model's vectors, and of the links that it has yet to read.

use rusqlite::{Connection, OptionalExtension, Result, TransactionBehavior, params};

use super::{embedding::Passage, model::unit, signs};
use crate::{api::LinkId, store::Folder};

/// Part of the file's name. Raise it when the tables change, or what is embedded.
const FORMAT: u32 = 1;
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS links (
        serial INTEGER PRIMARY KEY AUTOINCREMENT, -- tells readers what is new
        id INTEGER NOT NULL UNIQUE,
        digest BLOB NOT NULL,                     -- of what was embedded
        signs BLOB NOT NULL                       -- of each passage in turn
    );
    CREATE TABLE IF NOT EXISTS passages (
        key INTEGER PRIMARY KEY,                  -- of the link and the position in it
        start INTEGER,
        end INTEGER,
        vector BLOB NOT NULL                      -- a signed byte for each dimension
    );
    CREATE TABLE IF NOT EXISTS queue (id INTEGER PRIMARY KEY, is_new INTEGER NOT NULL);
    CREATE INDEX IF NOT EXISTS queue_order ON queue (is_new, id);
    CREATE TABLE IF NOT EXISTS seen (only INTEGER PRIMARY KEY, revision INTEGER NOT NULL);
";

/// A link in the queue.
#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    pub link: LinkId,
    /// It has no vector yet, so its title and description come before anyone's article.
    pub is_new: bool,
}

pub(super) struct Vectors(Connection);

/// Links are embedded newest first, and SQLite fills its pages only if keys rise.
fn key(link: LinkId, position: usize) -> i64 {
    i64::from(u32::MAX - link.0) << 16 | position as i64
}

impl Vectors {
    pub fn open(folder: &Folder, model_digest: &str) -> Result<Self> {
        let name = format!("vectors-v{FORMAT}-{model_digest:.12}.sqlite");
        let mut connection = folder.database(&name)?;
        connection.pragma_update(None, "synchronous", "normal")?;
        connection.set_transaction_behavior(TransactionBehavior::Immediate);
        connection.execute_batch(TABLES)?;
        Ok(Self(connection))
    }

    /// The copy's revision up to which changes have been queued.
    pub fn seen(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(revision), 0) FROM seen";
        self.0.query_one(sql, [], |row| row.get(0))
    }

    pub fn enqueue(&mut self, links: impl Iterator<Item = LinkId>, revision: i64) -> Result<()> {
        let transaction = self.0.transaction()?;
        for link in links {
            let sql = "REPLACE INTO queue VALUES (?1, ?1 NOT IN (SELECT id FROM links))";
            transaction.prepare_cached(sql)?.execute([link.0])?;
        }
        transaction.execute("REPLACE INTO seen VALUES (1, ?)", [revision])?;
        transaction.commit()
    }

    /// New links first, and the newest first.
    pub fn queue(&self, most: u32) -> Result<Vec<Job>> {
        let sql = "SELECT id, is_new FROM queue ORDER BY is_new DESC, id DESC LIMIT ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let jobs = statement.query_map([most], |row| {
            Ok(Job {
                link: LinkId(row.get(0)?),
                is_new: row.get(1)?,
            })
        })?;
        jobs.collect()
    }

    pub fn digest(&self, link: LinkId) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT digest FROM links WHERE id = ?";
        (self
            .0
            .prepare_cached(sql)?
            .query_one([link.0], |row| row.get(0)))
        .optional()
    }

    /// Takes a link off the queue, and leaves its vectors as they are.
    pub fn dequeue(&self, link: LinkId) -> Result<()> {
        dequeue(&self.0, link)
    }

    pub fn remove(&mut self, link: LinkId) -> Result<()> {
        let transaction = self.0.transaction()?;
        clear(&transaction, link)?;
        transaction.commit()
    }

    /// Replaces a link's vectors. Unless they are all it needs, it stays in the queue.
    pub fn put(
        &mut self,
        link: LinkId,
        digest: &[u8],
        passages: &[Passage],
        is_whole: bool,
    ) -> Result<()> {
        let transaction = self.0.transaction()?;
        clear(&transaction, link)?;
        let signs: Vec<u8> = (passages
            .iter()
            .flat_map(|passage| signs::of(&passage.vector)))
        .collect();
        let sql = "INSERT INTO links (id, digest, signs) VALUES (?, ?, ?)";
        (transaction.prepare_cached(sql)?).execute(params![link.0, digest, signs])?;
        for (position, Passage { bytes, vector }) in passages.iter().enumerate() {
            let (start, end) = (bytes.as_ref().map(|at| (at.start as i64, at.end as i64))).unzip();
            let row = params![key(link, position), start, end, quantised(vector)];
            (transaction.prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?)")?)
                .execute(row)?;
        }
        if !is_whole {
            transaction.execute("INSERT INTO queue VALUES (?, FALSE)", [link.0])?;
        }
        transaction.commit()
    }

    /// Hands over the signs that were written after `serial`, and returns the last serial.
    pub fn signs_since(
        &self,
        mut serial: i64,
        mut take: impl FnMut(LinkId, Vec<u8>),
    ) -> Result<i64> {
        let sql = "SELECT serial, id, signs FROM links WHERE serial > ? ORDER BY serial";
        let mut statement = self.0.prepare_cached(sql)?;
        let mut rows = statement.query([serial])?;
        while let Some(row) = rows.next()? {
            serial = row.get(0)?;
            take(LinkId(row.get(1)?), row.get(2)?);
        }
        Ok(serial)
    }

    /// Runs many reads on one state of the file, and takes its lock only once.
    pub fn reading<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _open = rusqlite::Transaction::new_unchecked(&self.0, TransactionBehavior::Deferred)?;
        read()
    }

    pub fn passage(&self, link: LinkId, position: usize) -> Result<Option<Passage>> {
        let sql = "SELECT start, end, vector FROM passages WHERE key = ?";
        let mut statement = self.0.prepare_cached(sql)?;
        let passage = statement.query_one([key(link, position)], |row| {
            let bytes = Option::<u32>::zip(row.get(0)?, row.get::<_, Option<u32>>(1)?);
            let values = row.get_ref(2)?.as_blob()?.iter();
            Ok(Passage {
                bytes: bytes.map(|(start, end)| start as usize..end as usize),
                vector: unit(values.map(|byte| f32::from(byte.cast_signed())).collect()),
            })
        });
        passage.optional()
    }
}

fn dequeue(connection: &Connection, link: LinkId) -> Result<()> {
    let mut statement = connection.prepare_cached("DELETE FROM queue WHERE id = ?")?;
    statement.execute([link.0]).map(drop)
}

fn clear(connection: &Connection, link: LinkId) -> Result<()> {
    let sql = "DELETE FROM passages WHERE key BETWEEN ? AND ?";
    (connection.prepare_cached(sql)?).execute([key(link, 0), key(link, 0xffff)])?;
    (connection.prepare_cached("DELETE FROM links WHERE id = ?")?).execute([link.0])?;
    dequeue(connection, link)
}

/// Only the direction matters, so the scale is not kept.
fn quantised(vector: &[f32]) -> Vec<u8> {
    let largest = (vector.iter()).fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let byte = |value: &f32| ((value / largest * 127.0).round() as i8).cast_unsigned();
    vector.iter().map(byte).collect()
}
