//! Runs: submitting them, deciding when they start, driving their rounds, and keeping them.
//!
//! The engine is synchronous. A run has a thread only while it works.

pub mod agent_probe;
pub mod attachments;
pub mod bell;
mod boundary;
mod budget;
mod chain;
mod check;
mod check_trial;
pub mod clock;
mod config;
mod copying;
mod decisions;
mod dismissal;
mod engine;
pub mod history;
mod home;
mod host;
mod init;
mod journal;
mod landing;
mod notify;
mod notify_target;
mod project_file;
mod projects;
mod removal;
mod rescue;
mod reserve;
mod run;
pub mod scheduler;
mod schedules;
mod settings;
mod storage;
mod store;
pub mod submit;
mod tracking;
mod transition;
mod turns;
mod undo;
mod work;

pub use self::{
    check_trial::CheckTrials,
    decisions::{Decisions, ShellEnding},
    engine::{Engine, Options},
    home::{DEFAULT_PORT, Home},
    host::{describe_copying, describe_host},
    notify::Notifier,
    projects::Projects,
    removal::Remover,
    settings::Settings,
    store::runs::RunFilter,
    undo::{UndoOrder, Undoer},
};
