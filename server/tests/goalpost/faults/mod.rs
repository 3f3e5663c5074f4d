//! What can end a run falsely, lose the user's work or let an agent loose, and what must not grow.

mod checks;
mod continuing;
mod damaged_database;
mod damaged_snapshots;
mod full_disk;
mod growth;
mod log;
mod loose_agents;
mod replies;
mod rescued_edits;
mod support;
mod suspend;
mod undo;
