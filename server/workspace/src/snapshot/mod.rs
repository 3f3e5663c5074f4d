//! One folder at one moment, and a run's pair of such moments.

mod copy_listing;
mod git_index;
mod hashing;
mod listing;
mod look;
mod origin;
mod stored;
mod tracked;
mod unheld;

pub use copy_listing::{first_look, was_written_in_copy};
pub use git_index::{GitEntries, GitEntry};
pub use hashing::{is_absence, is_real_folder, version_of};
pub use listing::{Listing, ignored_paths};
pub use look::{Look, folder_gone};
pub use origin::Origin;
pub use stored::Snapshot;
pub use tracked::{Predecessor, Tracked};
pub use unheld::Unheld;
