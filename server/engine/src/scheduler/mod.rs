//! Decides what starts when. Each process has one scheduler, and all share the queue in the database.
//!
//! `order` holds the rules, without I/O. `dispatcher` is the one thread that applies them, and it
//! gives a run a thread only while that works. `orphans` sees to the runs of processes that have ended,
//! and `keepers` knows the processes that work without a terminal.

pub(crate) mod advance;
mod closing;
mod configs;
mod dispatcher;
mod endings;
mod handle;
mod keepers;
pub(crate) mod order;
mod orphans;
mod owners;
pub(crate) mod waiting;
mod workers;

pub use self::{closing::Parting, endings::Endings, handle::Scheduler, keepers::Role};
