-- One row for each run that is unfinished, or is being undone.
CREATE TABLE queue (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL UNIQUE REFERENCES runs (id) ON DELETE CASCADE,
    -- The process that carries it on. Null once that has ended.
    owner TEXT,
    state TEXT NOT NULL,
    resumes_at INTEGER,
    -- What it may write, as a JSON list.
    folders TEXT NOT NULL,
    is_cancelled INTEGER NOT NULL DEFAULT 0,
    -- The same for runs of which only the first can start.
    line TEXT GENERATED ALWAYS AS (iif(owner IS NULL, NULL, iif(folders = '[]', run, folders)))
) STRICT;
CREATE INDEX queue_by_line ON queue (line, position);
CREATE INDEX queue_by_owner ON queue (owner);
CREATE INDEX queue_by_state ON queue (state);
CREATE INDEX queue_cancelled ON queue (is_cancelled) WHERE is_cancelled;

INSERT INTO queue (run, state, resumes_at, folders, is_cancelled)
SELECT id, status, sound ->> 'waiting_until', coalesce(sound -> 'writable', '[]'), cancel_requested
FROM (SELECT *, iif(json_valid(record), record, '{}') AS sound FROM runs)
WHERE status IN ('queued', 'running', 'waiting')
ORDER BY sound ->> 'queued_at', number;

ALTER TABLE runs DROP COLUMN cancel_requested;
-- Under its old name, an idle server of version 1 could still add runs that nobody would start.
ALTER TABLE runs RENAME COLUMN words TO search_text;

-- What Goalpost itself says, as a code with its arguments. It takes over from `phrase`.
ALTER TABLE events ADD COLUMN remark TEXT;
