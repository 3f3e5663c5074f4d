//! What the user decides about a run in a copy: to try it by hand, to keep it, or to discard it.

mod as_branch;
mod as_files;
mod case;
mod description;
mod handle;
mod shell;
mod trial;

pub use self::{handle::Decisions, shell::ShellEnding};
