CREATE TABLE IF NOT EXISTS texts (
    -- Rises with each text that is kept.
    number INTEGER PRIMARY KEY,
    -- The pad's id, escaped as in its link.
    pad TEXT NOT NULL,
    version TEXT NOT NULL,
    -- In Unix seconds.
    kept_at INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (pad, version)
) STRICT;
CREATE INDEX IF NOT EXISTS texts_by_pad ON texts (pad, number);
CREATE INDEX IF NOT EXISTS texts_by_age ON texts (kept_at);
