-- Of a task: its plan, and what it has used of that plan's limits.
ALTER TABLE runs ADD COLUMN plan TEXT;
ALTER TABLE runs ADD COLUMN rounds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN cost_usd REAL NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_plan ON runs (plan, number, rounds, cost_usd) WHERE plan IS NOT NULL;

-- A plan takes no place among the runs that work at once. Its tasks do.
ALTER TABLE queue ADD COLUMN is_plan INTEGER NOT NULL DEFAULT 0;
