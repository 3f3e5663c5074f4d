//! What makes it safe to leave a run alone.

mod boundary;
mod boundary_settings;
mod cancel_and_crash;
mod changing_settings;
mod done_when;
mod everyday_tools;
mod limits;
mod queue;
mod undo;
