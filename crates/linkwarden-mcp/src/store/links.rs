//! The stored links, and this process's view of them in memory.
//!
//! Several processes store what they read, in any order. A reading that began before a link was
//! last written may be the older of the two, so where they differ the link is read again.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};

use super::error::StoreError;
use crate::api::LinkId;
use crate::library::entry::Entry;
use crate::library::snapshot::Snapshot;
use crate::library::tree::Tree;

/// Links as Linkwarden gave them.
pub(crate) struct Fetched {
    /// When the first request was sent.
    pub began: Timestamp,
    /// Of two with one id the last counts.
    pub links: Vec<Arc<Entry>>,
    /// A link from this id up that is not among them is gone.
    pub complete_from: Option<LinkId>,
    /// A link with one of these ids that is not among them is gone.
    pub asked_for: Vec<LinkId>,
}

impl Fetched {
    /// Some links, which say nothing about any others.
    pub fn some(began: Timestamp, links: Vec<Arc<Entry>>) -> Self {
        Self {
            began,
            links,
            complete_from: None,
            asked_for: Vec::new(),
        }
    }
}

/// The table `links`, up to a revision.
#[derive(Default)]
pub(super) struct Links {
    revision: i64,
    pub entries: BTreeMap<LinkId, Arc<Entry>>,
    /// The last snapshot and its revision. Most calls find nothing changed.
    snapshot: Option<(i64, Snapshot)>,
}

impl Links {
    /// Those in the collections of `tree`.
    pub fn snapshot(&mut self, tree: &Arc<Tree>) -> Snapshot {
        let last = self
            .snapshot
            .take()
            .filter(|(revision, _)| *revision == self.revision);
        let snapshot = last.and_then(|(_, last)| last.under(tree));
        let snapshot = snapshot.unwrap_or_else(|| {
            Snapshot::new(Arc::clone(tree), self.entries.values().rev().cloned())
        });
        self.snapshot.insert((self.revision, snapshot)).1.clone()
    }

    /// Takes in what any process has stored since the last time.
    pub fn catch_up(&mut self, db: &Connection) -> Result<(), StoreError> {
        let mut changes = db.prepare_cached(
            "SELECT revision, link_id, entry FROM row_changes LEFT JOIN links ON id = link_id
             WHERE revision > ? ORDER BY revision",
        )?;
        let mut rows = changes.query([self.revision])?;
        while let Some(row) = rows.next()? {
            let id = LinkId(row.get(1)?);
            match row
                .get_ref(2)?
                .as_str_or_null()
                .map_err(rusqlite::Error::from)?
            {
                Some(json) => self.entries.insert(id, Arc::new(Entry::from_json(json)?)),
                None => self.entries.remove(&id),
            };
            self.revision = row.get(0)?;
        }
        Ok(())
    }

    /// Stores `fetched`. Call it in a transaction, after [`Links::catch_up`].
    pub fn put(&mut self, db: &Connection, fetched: &Fetched) -> Result<(), StoreError> {
        let marked = outdated(db)?;
        // A time in the future is from before the clock was set back.
        let meanwhile = fetched.began.as_microsecond()..=now();
        let mut written_meanwhile = db.prepare_cached(
            "SELECT 1 FROM row_changes WHERE link_id = ? AND written_at BETWEEN ? AND ?",
        )?;

        let covered = fetched.complete_from.into_iter().flat_map(|first| {
            let stored = self.entries.range(first..).map(|(&id, _)| id);
            stored.chain(marked.keys().copied().filter(move |&id| id >= first))
        });
        let gone = covered.chain(fetched.asked_for.iter().copied());
        let mut states: BTreeMap<_, _> = gone.map(|id| (id, None)).collect();
        states.extend(fetched.links.iter().map(|link| (link.id, Some(link))));

        for (id, new) in states {
            let old = self.entries.get(&id);
            let new = new.map(|new| old.map_or_else(|| Arc::clone(new), |old| new.following(old)));
            let is_settled = marked.get(&id).is_some_and(|at| !meanwhile.contains(at));
            if is_settled {
                execute(db, "DELETE FROM outdated WHERE link_id = ?", id)?;
            } else if old == new.as_ref() {
                continue;
            } else if !marked.contains_key(&id)
                && written_meanwhile.exists((id.0, meanwhile.start(), meanwhile.end()))?
            {
                mark_outdated(db, id)?;
                continue;
            }
            self.write(db, id, new)?;
        }
        Ok(())
    }

    fn write(
        &mut self,
        db: &Connection,
        id: LinkId,
        new: Option<Arc<Entry>>,
    ) -> Result<(), StoreError> {
        let old = self.entries.remove(&id);
        let both = old.as_ref().zip(new.as_ref());
        let mut has_other_words = both.is_none_or(|(old, new)| old.folded != new.folded);
        if old.is_some() && both.is_none_or(|(old, new)| !old.has_same_text_as(new)) {
            has_other_words |= execute(db, "DELETE FROM texts WHERE link_id = ?", id)? > 0;
        }
        if has_other_words {
            note_other_words(db, id)?;
        }
        if let Some(new) = new {
            db.prepare_cached("REPLACE INTO links VALUES (?, ?)")?
                .execute((id.0, serde_json::to_string(&new)?))?;
            self.entries.insert(id, new);
        } else {
            execute(db, "DELETE FROM links WHERE id = ?", id)?;
            execute(db, "DELETE FROM highlights WHERE link_id = ?", id)?;
        }
        self.revision = db
            .prepare_cached("REPLACE INTO row_changes (link_id, written_at) VALUES (?, ?)")?
            .insert((id.0, now()))?;
        Ok(())
    }

    /// Whether one of `fresh` knows a tag by another name than a stored link does.
    pub fn show_a_renamed_tag(&self, fresh: &[Arc<Entry>]) -> bool {
        let changed = fresh.iter().filter(|link| {
            let stored = self.entries.get(&link.id);
            stored.is_none_or(|stored| stored.tags != link.tags)
        });
        let tags = changed.flat_map(|link| &link.tags);
        let names: HashMap<_, _> = tags.map(|tag| (tag.id, &tag.name)).collect();
        let fresh: HashSet<_> = fresh.iter().map(|link| link.id).collect();
        let others = self
            .entries
            .values()
            .filter(|link| !fresh.contains(&link.id));
        let mut stored = others.flat_map(|link| &link.tags);
        !names.is_empty() && stored.any(|tag| names.get(&tag.id).is_some_and(|&n| *n != tag.name))
    }
}

/// When each outdated link was marked so.
pub(super) fn outdated(db: &Connection) -> Result<HashMap<LinkId, i64>, StoreError> {
    let mut marks = db.prepare_cached("SELECT link_id, marked_at FROM outdated")?;
    let marks = marks.query_map([], |row| Ok((LinkId(row.get(0)?), row.get(1)?)))?;
    Ok(marks.collect::<Result<_, _>>()?)
}

pub(super) fn mark_outdated(db: &Connection, id: LinkId) -> Result<(), StoreError> {
    db.prepare_cached("REPLACE INTO outdated VALUES (?, ?)")?
        .execute((id.0, now()))?;
    Ok(())
}

pub(super) fn note_other_words(db: &Connection, id: LinkId) -> Result<(), StoreError> {
    execute(db, "REPLACE INTO word_changes (link_id) VALUES (?)", id).map(drop)
}

/// The one value that `sql` selects for a link.
pub(super) fn select<T: rusqlite::types::FromSql>(
    db: &Connection,
    sql: &str,
    id: LinkId,
) -> Result<Option<T>, StoreError> {
    let value = db.prepare_cached(sql)?.query_row([id.0], |row| row.get(0));
    Ok(value.optional()?)
}

pub(super) fn execute(db: &Connection, sql: &str, id: LinkId) -> Result<usize, StoreError> {
    Ok(db.prepare_cached(sql)?.execute([id.0])?)
}

pub(super) fn now() -> i64 {
    Timestamp::now().as_microsecond()
}
