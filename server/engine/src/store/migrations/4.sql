-- Where the inbox shows a run. Of those that had ended, only copies that wait to be kept are news.
ALTER TABLE runs ADD COLUMN shelf TEXT NOT NULL DEFAULT 'earlier';
UPDATE runs SET shelf = 'working' WHERE status IN ('queued', 'running');
UPDATE runs SET shelf = 'scheduled' WHERE status = 'waiting';
UPDATE runs SET shelf = iif(status IN ('verified', 'done', 'cancelled'), 'ready', 'needs-you')
WHERE shelf = 'earlier' AND iif(
    json_valid(record),
    record ->> 'workspace' = 'copy'
        AND json_array_length(record, '$.changed_files') > 0
        AND json_array_length(record, '$.kept_as') = 0
        AND NOT record ->> 'is_discarded',
    0
);
UPDATE runs SET shelf = 'ready'
WHERE iif(shelf = 'needs-you', record ->> '$.reason.tests-changed' IS NOT NULL, 0);
CREATE INDEX runs_by_shelf ON runs (shelf, number);

-- The whole of a goal that is too long for `search_text`, in lower case.
CREATE TABLE long_goals (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    goal TEXT NOT NULL
) STRICT;
INSERT INTO long_goals
SELECT run, lower(goal) FROM (
    SELECT run, iif(json_valid(content), content ->> 'goal', NULL) AS goal
    FROM run_parts WHERE name = 'request'
)
WHERE octet_length(goal) > 1000;

-- What the user has said to an unfinished run, until its worker collects it.
CREATE TABLE mailbox (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    message TEXT NOT NULL
) STRICT;
CREATE INDEX mailbox_by_run ON mailbox (run);

-- Its worker has found the mailbox empty for the last time.
ALTER TABLE queue ADD COLUMN is_ending INTEGER NOT NULL DEFAULT 0;
