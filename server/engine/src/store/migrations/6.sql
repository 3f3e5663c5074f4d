-- What a user handed in is the submission, and what was made of it is the request.
UPDATE run_parts SET name = 'submission' WHERE name = 'request';
UPDATE run_parts SET name = 'request' WHERE name = 'plan';
DELETE FROM run_parts WHERE name = 'glance';

UPDATE events SET remark = json_object('worded', json(phrase))
WHERE remark IS NULL AND json_valid(phrase);
ALTER TABLE events DROP COLUMN phrase;
