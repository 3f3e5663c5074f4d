//! What the user can do with an ended run: try it by hand, keep, undo, discard, dismiss or delete it.

pub mod dismissal;
mod handle;
pub mod removal;
mod shell;
mod takeover;

pub use self::{handle::Decisions, shell::ShellEnding};
