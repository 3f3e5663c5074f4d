//! What makes it safe to leave a run alone.

mod cancel_and_crash;
mod changing_settings;
mod config;
mod done_when;
mod limits;
mod queue;
mod undo;
