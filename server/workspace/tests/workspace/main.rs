//! Copies, diffs, keep and undo on real repositories. A shell script stands in for the agent.

mod damage;
mod edits;
mod files;
mod git;
mod harness;
mod inner_repositories;
mod older_records;
mod random_edits;
mod random_keeps;
mod random_reverts;
mod random_saves;
mod storage;
mod user_edits;
