//! A plan's stretch of work. The plan has no agent: it starts its tasks, merges their work, and has
//! the whole judged.
//!
//! `graph` decides what comes next, and does no I/O. `conductor` is the loop that does it, through
//! `board` for the tasks' records, `merging` for their files and `judging` for the checks of the whole.
//! `culprit` finds the task that has broken those. `starting_over` gives a failed task a further attempt.

mod board;
mod briefing;
mod conductor;
mod culprit;
mod graph;
mod judging;
mod limits;
mod merging;
mod starting_over;
mod summary;

pub use self::{conductor::conduct, limits::PlanLimits, summary::count};
