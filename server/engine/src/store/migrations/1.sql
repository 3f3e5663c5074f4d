CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    preset TEXT NOT NULL,
    agent TEXT NOT NULL,
    -- What a search looks through, in lower case.
    words TEXT NOT NULL,
    idempotency_key TEXT UNIQUE,
    cancel_requested INTEGER NOT NULL DEFAULT 0,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX runs_by_status ON runs (status, number);

-- The large parts of a run, which no list reads.
CREATE TABLE run_parts (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (run, name)
) STRICT;

CREATE TABLE events (
    -- Counts over all runs, so that one number says what a reader has seen.
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    is_status INTEGER NOT NULL,
    -- The translatable form of the body's text, where Goalpost wrote it.
    phrase TEXT,
    body TEXT NOT NULL,
    UNIQUE (run, seq)
) STRICT;

CREATE TABLE folders (
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    used_at INTEGER NOT NULL,
    PRIMARY KEY (kind, path)
) STRICT;
