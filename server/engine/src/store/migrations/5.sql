-- Who handed the run in: 'terminal', 'server' or 'detached'.
ALTER TABLE queue ADD COLUMN origin TEXT NOT NULL DEFAULT 'terminal';
-- Of a detached run: the mark of the environment that it was started in.
ALTER TABLE queue ADD COLUMN mark TEXT;
-- The run whose end it waits for.
ALTER TABLE queue ADD COLUMN predecessor TEXT;
-- The reason code of its latest wait, until the model answers again.
ALTER TABLE queue ADD COLUMN wait_code TEXT;
UPDATE queue SET wait_code = 'rate-limited' WHERE state = 'waiting';
CREATE INDEX queue_by_time ON queue (owner, resumes_at) WHERE resumes_at IS NOT NULL;
CREATE INDEX queue_by_predecessor ON queue (predecessor) WHERE predecessor IS NOT NULL;
CREATE INDEX queue_by_wait_code ON queue (wait_code) WHERE wait_code IS NOT NULL;

-- The rate limits that some run has learnt of.
CREATE TABLE pauses (
    agent TEXT PRIMARY KEY,
    ends_at INTEGER NOT NULL,
    detail TEXT
) STRICT;

-- What was used, by quarters of an hour, since every time zone's day begins at one. It outlasts the runs.
CREATE TABLE spending (
    quarter INTEGER NOT NULL,
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    input_tokens REAL NOT NULL,
    output_tokens REAL NOT NULL,
    cost_usd REAL NOT NULL,
    PRIMARY KEY (quarter, agent, project)
) STRICT, WITHOUT ROWID;
INSERT INTO spending
SELECT
    CAST(coalesce(sound ->> 'ended_at', sound ->> 'created_at', 0) AS INTEGER) / 900000,
    agent,
    coalesce(sound ->> 'project', ''),
    total(sound ->> '$.usage.inputTokens'),
    total(sound ->> '$.usage.outputTokens'),
    total(sound ->> '$.usage.costUsd')
FROM (SELECT agent, iif(json_valid(record), record, '{}') AS sound FROM runs)
WHERE sound ->> 'rounds' > 0
GROUP BY 1, 2, 3;

-- Word of a run that is yet to be sent.
CREATE TABLE notices (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL,
    -- The run as it was.
    record TEXT NOT NULL,
    -- A hash of the address or command. Null until there is a row for each of them.
    target TEXT,
    -- The hashes of all that were to be told.
    all_targets TEXT,
    due_at INTEGER NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX notices_by_target ON notices (target, run);

CREATE TABLE schedules (
    name TEXT PRIMARY KEY,
    -- Null once its time will not come again.
    next_at INTEGER,
    record TEXT NOT NULL
) STRICT;
