//! One repository at one moment, and a run's pair of such moments.

mod copy_listing;
mod git_state;
mod hashing;
mod index;
mod listing;
mod look;
mod origin;
mod stored;
mod tracked;
mod unheld;

pub use copy_listing::first_look;
pub use git_state::{GitReading, GitState, OPERATION, Stash, git_folder};
pub use hashing::is_real_folder;
pub use index::Index;
pub use listing::Listing;
pub use look::{Look, folder_gone};
pub use origin::Origin;
pub use stored::Snapshot;
pub use tracked::{Coverage, Predecessor, Sides, Tracked};
pub use unheld::{Unheld, ignored_paths};
