//! Strict proof, the reviewer, and what a project says of its runs.

mod bad_checks;
mod doubts;
mod levels;
mod old_failures;
mod project_file;
mod protection;
mod reviewer;
mod support;
mod table;
mod team_presets;
