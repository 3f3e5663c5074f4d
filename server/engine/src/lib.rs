//! Runs: submitting them, deciding when they start, driving their rounds, and keeping them.
//!
//! The engine is synchronous. A run has a thread only while it works.

pub mod agent_probe;
pub mod bell;
mod check;
mod config;
mod engine;
pub mod history;
mod home;
mod host;
mod journal;
mod projects;
mod removal;
mod rescue;
mod reserve;
mod run;
pub mod scheduler;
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
    engine::{Engine, Options},
    home::Home,
    host::describe_host,
    projects::Projects,
    removal::Remover,
    settings::Settings,
    store::runs::RunFilter,
    undo::{UndoOrder, Undoer},
};
