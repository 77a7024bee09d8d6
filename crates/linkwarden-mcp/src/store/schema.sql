-- The copy of one account's library. It is rebuilt, never migrated: raise FORMAT in copy.rs with
-- any change here, to a stored entry, or to what is indexed. Times are microseconds since 1970.

CREATE TABLE IF NOT EXISTS links (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);

-- A row says that the link's text has been read. kind: 0 it has none, 1 an article, 2 a PDF.
CREATE TABLE IF NOT EXISTS texts (link_id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS texts_by_kind ON texts (kind);

-- A row says that the link's highlights have been read. The list is null if there are none.
-- A negative time says that they must be read again, and since when.
CREATE TABLE IF NOT EXISTS highlights (link_id INTEGER PRIMARY KEY, read_at INTEGER NOT NULL, list TEXT);

-- Links that may have changed in Linkwarden, and must be read again before the next answer.
CREATE TABLE IF NOT EXISTS outdated (link_id INTEGER PRIMARY KEY, marked_at INTEGER NOT NULL);

-- The last change to each link's row, and to its words. Other processes and the index follow these.
CREATE TABLE IF NOT EXISTS row_changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, link_id INTEGER NOT NULL UNIQUE, written_at INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS word_changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, link_id INTEGER NOT NULL UNIQUE);

-- Written with the index. Null for a deleted link.
CREATE TABLE IF NOT EXISTS keywords (
    revision INTEGER PRIMARY KEY AUTOINCREMENT, link_id INTEGER NOT NULL UNIQUE, list BLOB);

CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
