//! One repository at one moment, and a run's pair of such moments.

mod git_state;
mod index;
mod listing;
mod look;
mod stored;
mod tracked;
mod unheld;

pub use git_state::{GitReading, GitState, OPERATION, Stash, git_folder};
pub use index::Index;
pub use look::{Look, is_real_folder};
pub use stored::Snapshot;
pub use tracked::{Sides, Tracked};
pub use unheld::Unheld;
