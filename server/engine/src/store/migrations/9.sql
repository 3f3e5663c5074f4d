-- A set of attempts has child runs too, as a plan has.
ALTER TABLE runs RENAME COLUMN plan TO parent;
ALTER TABLE queue RENAME COLUMN is_plan TO is_parent;
