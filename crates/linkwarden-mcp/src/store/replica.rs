//! The SQLite file with the links, their texts and their highlights. Every call may block.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cached::Cached;
use super::error::StoreError;
use super::folder::Folder;
use super::links::{self, Fetched, Links, execute, note_other_words, select};
use crate::api::{CollectionId, LinkId};
use crate::library::entry::{Entry, TextSource};
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;

/// Parts the pages in the [`Text`] of a PDF.
pub(crate) const PAGE_BREAK: char = '\u{c}';
const LISTING: &str = "listing";
const EXPIRED_AT: &str = "expired_at";

type Result<T> = std::result::Result<T, StoreError>;

/// One account's links, as they were last read.
pub(crate) struct Replica {
    folder: Folder,
    state: Mutex<(Connection, Links)>,
    text_sources: Cached<foldhash::HashMap<LinkId, TextSource>>,
    highlight_states: Cached<HighlightStates>,
}

/// The last reading of all links.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Listing {
    /// Edits made elsewhere after this may be missing.
    pub began: Timestamp,
    pub ended: Timestamp,
    /// How many it found.
    pub links: usize,
    /// Where its links did not add up to Linkwarden's counts, which a new listing would not mend.
    pub miscounts: BTreeMap<CollectionId, i64>,
}

/// A link's article or PDF, as plain text.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Text {
    pub body: String,
    pub is_pdf: bool,
}

/// A passage that the account has marked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredHighlight {
    pub text: String,
    pub comment: String,
}

/// What the last reading of a link's highlights found.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HighlightState {
    pub read_at: Timestamp,
    pub has_any: bool,
}

/// The links whose highlights have been read.
pub(crate) type HighlightStates = foldhash::HashMap<LinkId, HighlightState>;

/// The links whose words have changed, or that are gone.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Each with the revision of its last change, in that order.
    pub links: Vec<(i64, LinkId)>,
}

impl Replica {
    pub(super) fn open(folder: Folder) -> Result<Self> {
        let mut db = folder.database("library.sqlite")?;
        // A power cut may then lose the last transactions, which the next sync repeats.
        db.pragma_update(None, "synchronous", "normal")?;
        db.set_prepared_statement_cache_capacity(32);
        db.set_transaction_behavior(TransactionBehavior::Immediate);
        if !db.table_exists(None, "facts")? {
            let transaction = db.transaction()?;
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.commit()?;
        }
        let state = Mutex::new((db, Links::default()));
        Ok(Self {
            folder,
            state,
            text_sources: Cached::default(),
            highlight_states: Cached::default(),
        })
    }

    /// The copy's folder, unless it is in memory. All that is in it is thrown away with it.
    pub fn dir(&self) -> Option<&Path> {
        self.folder.path()
    }

    /// For more files that are to be thrown away with the copy.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        read(&self.state.lock().0)
    }

    fn read_cached<T>(
        &self,
        cache: &Cached<T>,
        read: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<Arc<T>> {
        self.read(|db| cache.get(db, read))
    }

    fn read_links<T>(&self, read: impl FnOnce(&mut Links) -> T) -> Result<T> {
        let (db, links) = &mut *self.state.lock();
        links.catch_up(db)?;
        Ok(read(links))
    }

    pub(super) fn write<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let (db, _) = &mut *self.state.lock();
        let transaction = db.transaction()?;
        let outcome = write(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }

    fn write_links<T>(
        &self,
        write: impl FnOnce(&Connection, &mut Links) -> Result<T>,
    ) -> Result<T> {
        let (db, links) = &mut *self.state.lock();
        // Most of the catching up is done before other processes have to wait.
        links.catch_up(db)?;
        let outcome = db
            .transaction()
            .map_err(Into::into)
            .and_then(|transaction| {
                links.catch_up(&transaction)?;
                let outcome = write(&transaction, links)?;
                transaction.commit()?;
                Ok(outcome)
            });
        if outcome.is_err() {
            *links = Links::default();
        }
        outcome
    }

    /// How many links there are. The first call reads them all into memory.
    pub fn count(&self) -> Result<usize> {
        self.read_links(|links| links.entries.len())
    }

    /// Every link, lowest id first, even in a collection that the account can no longer open.
    pub fn links(&self) -> Result<Vec<Arc<Entry>>> {
        self.read_links(|links| links.entries.values().cloned().collect())
    }

    /// The links in the collections of `tree`.
    pub fn snapshot(&self, tree: &Arc<Tree>) -> Result<Snapshot> {
        self.read_links(|links| links.snapshot(tree))
    }

    /// One link, unless it is gone.
    pub fn link(&self, id: LinkId) -> Result<Option<Arc<Entry>>> {
        self.read_links(|links| links.entries.get(&id).cloned())
    }

    /// Stores what was read. A tag that turns out to have a new name expires the listing.
    pub fn put_links(&self, fetched: &Fetched) -> Result<()> {
        self.write_links(|db, links| {
            if links.show_a_renamed_tag(&fetched.links) {
                set_fact(db, EXPIRED_AT, &fetched.began)?;
            }
            links.put(db, fetched)
        })
    }

    /// Stores a reading of all links in the collections of `tree`.
    pub fn put_listing(
        &self,
        began: Timestamp,
        tree: &Arc<Tree>,
        all: Vec<Arc<Entry>>,
    ) -> Result<()> {
        let listing = Listing {
            began,
            ended: Timestamp::now(),
            links: all.len(),
            miscounts: Snapshot::new(Arc::clone(tree), all.iter().rev().cloned()).miscounts(),
        };
        let fetched = Fetched {
            complete_from: Some(LinkId(0)),
            ..Fetched::some(began, all)
        };
        self.write_links(|db, links| {
            links.put(db, &fetched)?;
            set_fact(db, LISTING, &listing)
        })
    }

    /// The last listing, unless it has been expired.
    pub fn listing(&self) -> Result<Option<Listing>> {
        self.read(|db| {
            let expired = expiry(db, EXPIRED_AT)?;
            let listing = fact::<Listing>(db, LISTING)?;
            Ok(listing.filter(|listing| expired.is_none_or(|at| at <= listing.began)))
        })
    }

    /// Says that any link may have changed, so that no listing begun before now will do.
    pub fn expire_listing(&self) -> Result<()> {
        self.write(|db| set_fact(db, EXPIRED_AT, &Timestamp::now()))
    }

    /// Says that these links may have changed.
    pub fn mark_outdated(&self, ids: &[LinkId]) -> Result<()> {
        self.write(|db| ids.iter().try_for_each(|&id| links::mark_outdated(db, id)))
    }

    /// Says that a link's highlights may have changed.
    pub fn mark_highlights_outdated(&self, id: LinkId) -> Result<()> {
        let sql =
            "INSERT INTO highlights VALUES (?1, ?2, NULL) ON CONFLICT DO UPDATE SET read_at = ?2";
        self.write(|db| Ok(db.execute(sql, (id.0, -links::now())).map(drop)?))
    }

    /// The links that must be read again.
    pub fn outdated(&self) -> Result<Vec<LinkId>> {
        self.read(|db| Ok(links::outdated(db)?.into_keys().collect()))
    }

    /// The links whose words have changed since `revision`. Revisions start at 1.
    pub fn changes_since(&self, revision: i64) -> Result<Changes> {
        self.read(|db| {
            let mut rows = db.prepare_cached(
                "SELECT revision, link_id FROM word_changes WHERE revision > ? ORDER BY revision",
            )?;
            let links = rows.query_map([revision], |row| Ok((row.get(0)?, LinkId(row.get(1)?))))?;
            Ok(Changes {
                links: links.collect::<rusqlite::Result<_>>()?,
            })
        })
    }

    /// The revision of the last change to any link's words, or 0.
    pub fn revision(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(revision), 0) FROM word_changes";
        self.read(|db| Ok(db.prepare_cached(sql)?.query_row([], |row| row.get(0))?))
    }

    /// The links whose text has been read, and what each turned out to have.
    pub fn text_sources(&self) -> Result<Arc<foldhash::HashMap<LinkId, TextSource>>> {
        self.read_cached(&self.text_sources, |db| {
            let mut rows =
                db.prepare_cached("SELECT link_id, kind FROM texts INDEXED BY texts_by_kind")?;
            let sources = rows.query_map([], |row| {
                let source = match row.get(1)? {
                    1 => TextSource::Article,
                    2 => TextSource::Pdf,
                    _ => TextSource::Nothing,
                };
                Ok((LinkId(row.get(0)?), source))
            })?;
            Ok(sources.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// A link's text, if it has one and that has been read.
    pub fn text(&self, id: LinkId) -> Result<Option<Text>> {
        self.read(|db| {
            let text = db
                .prepare_cached("SELECT body, kind = 2 FROM texts WHERE link_id = ? AND kind > 0")?
                .query_row([id.0], |row| {
                    Ok(Text {
                        body: row.get(0)?,
                        is_pdf: row.get(1)?,
                    })
                });
            Ok(text.optional()?)
        })
    }

    /// Stores the text of each link, or that it has none, unless the link has changed since.
    pub fn put_texts(&self, texts: &[(Arc<Entry>, Option<Text>)]) -> Result<()> {
        self.write_links(|db, links| {
            for (link, text) in texts {
                let stored = links.entries.get(&link.id);
                if stored.is_none_or(|stored| !stored.has_same_text_as(link)) {
                    continue;
                }
                let (kind, body) = text
                    .as_ref()
                    .map_or((0, ""), |text| (1 + i32::from(text.is_pdf), &text.body));
                let mut insert =
                    db.prepare_cached("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)")?;
                if insert.execute((link.id.0, kind, body))? > 0 && text.is_some() {
                    note_other_words(db, link.id)?;
                }
            }
            Ok(())
        })
    }

    /// The links whose highlights have been read since we last changed them.
    pub fn highlight_states(&self) -> Result<Arc<HighlightStates>> {
        self.read_cached(&self.highlight_states, |db| {
            let mut rows = db.prepare_cached(
                "SELECT link_id, read_at, list NOT NULL FROM highlights WHERE read_at > 0",
            )?;
            let states = rows.query_map([], |row| {
                let read_at = Timestamp::from_microsecond(row.get(1)?).unwrap_or_default();
                Ok((
                    LinkId(row.get(0)?),
                    HighlightState {
                        read_at,
                        has_any: row.get(2)?,
                    },
                ))
            })?;
            Ok(states.collect::<rusqlite::Result<_>>()?)
        })
    }

    /// A link's highlights, as far as they have been read.
    pub fn highlights(&self, id: LinkId) -> Result<Vec<StoredHighlight>> {
        let sql = "SELECT list FROM highlights WHERE link_id = ? AND list NOT NULL";
        let list = self.read(|db| select::<String>(db, sql, id))?;
        Ok(list
            .map(|list| serde_json::from_str(&list))
            .transpose()?
            .unwrap_or_default())
    }

    /// Stores each link's highlights, with the time at which they were asked for.
    pub fn put_highlights(
        &self,
        lists: &[(LinkId, Timestamp, Vec<StoredHighlight>)],
    ) -> Result<()> {
        self.write(|db| {
            for (id, began, list) in lists {
                let began = began.as_microsecond();
                let known = select::<i64>(
                    db,
                    "SELECT abs(read_at) FROM highlights WHERE link_id = ?",
                    *id,
                )?;
                if known.is_some_and(|known| (began..=links::now()).contains(&known)) {
                    continue;
                }
                let list = (!list.is_empty())
                    .then(|| serde_json::to_string(list))
                    .transpose()?;
                let old = select(db, "SELECT list FROM highlights WHERE link_id = ?", *id)?;
                if old.flatten() != list {
                    note_other_words(db, *id)?;
                }
                db.prepare_cached("REPLACE INTO highlights VALUES (?, ?, ?)")?
                    .execute((id.0, began, list))?;
            }
            Ok(())
        })
    }

    /// Forgets the texts of PDFs, if they were made by another `version` of the converter.
    pub fn keep_pdf_texts_of(&self, version: u32) -> Result<()> {
        const NAME: &str = "pdf_version";
        if self
            .read(|db| fact(db, NAME))?
            .is_some_and(|known: u32| known >= version)
        {
            return Ok(());
        }
        let sources = self.text_sources()?;
        self.write(|db| {
            for (&id, _) in sources
                .iter()
                .filter(|(_, source)| **source != TextSource::Article)
            {
                execute(db, "DELETE FROM texts WHERE link_id = ?", id)?;
                note_other_words(db, id)?;
            }
            set_fact(db, NAME, &version)
        })
    }
}

/// A time in the future is from before the clock was set back, and does not count.
pub(super) fn expiry(db: &Connection, name: &str) -> Result<Option<Timestamp>> {
    Ok(fact(db, name)?.filter(|&at| at <= Timestamp::now()))
}

pub(super) fn fact<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Option<T>> {
    let json: Option<String> = db
        .prepare_cached("SELECT json FROM facts WHERE name = ?")?
        .query_row([name], |row| row.get(0))
        .optional()?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}

pub(super) fn set_fact(db: &Connection, name: &str, value: &impl Serialize) -> Result<()> {
    db.prepare_cached("REPLACE INTO facts VALUES (?, ?)")?
        .execute((name, serde_json::to_string(value)?))?;
    Ok(())
}
