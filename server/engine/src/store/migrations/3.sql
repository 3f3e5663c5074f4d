-- The same for all runs that were given one goal and starting state, for a second opinion.
ALTER TABLE runs ADD COLUMN opinion_group TEXT;
CREATE INDEX runs_by_opinion_group ON runs (opinion_group) WHERE opinion_group IS NOT NULL;

-- A run in a copy holds no folder, so it waits only for a place.
CREATE INDEX queue_without_folders ON queue (position) WHERE folders = '[]' AND state = 'queued';
