-- One row for each call that changed something. `id` is its change_id.
CREATE TABLE entries (
    position INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    time INTEGER NOT NULL,
    tool TEXT NOT NULL,
    summary TEXT NOT NULL,
    -- Links that it made have higher ids.
    newest_link INTEGER,
    undoes INTEGER,
    undone_by INTEGER,
    is_complete INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX entries_by_time ON entries (time, bytes);

-- One row for each request, written before it is sent. `changes` is a JSON list.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    is_confirmed INTEGER NOT NULL DEFAULT 0,
    is_reversible INTEGER NOT NULL,
    changes TEXT NOT NULL
);
CREATE INDEX steps_by_entry ON steps (entry);

-- The files in the bin that an entry needs.
CREATE TABLE files (
    name TEXT NOT NULL,
    entry INTEGER NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    PRIMARY KEY (entry, name)
);

-- The id under which a deleted link or collection came back.
CREATE TABLE new_ids (
    subject TEXT NOT NULL,
    old INTEGER NOT NULL,
    new INTEGER NOT NULL,
    PRIMARY KEY (subject, old)
);

-- It starts at random, so that an id from another history names nothing in this one.
CREATE TABLE last_id (id INTEGER NOT NULL);
INSERT INTO last_id VALUES ((abs(random() % 999000) + 1000) * 100);
