//! What the user has set, where Goalpost keeps its files, and what this machine can do.

pub mod agent_probe;
pub mod allowed;
pub mod config;
pub mod editor;
mod file;
pub mod home;
pub mod host;
mod keys;
pub mod notify_target;
pub mod project_file;

pub use file::Settings;
