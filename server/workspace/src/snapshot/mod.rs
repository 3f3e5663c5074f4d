//! One folder at one moment, and a run's pair of such moments.

mod copy_listing;
mod git_index;
mod git_start;
mod hashing;
mod left_out;
mod listing;
mod of_commit;
mod scan;
mod stored;
mod tracked;

pub use copy_listing::{first_scan, was_written_in_copy};
pub use git_index::{GitEntries, GitEntry};
pub use git_start::GitStart;
pub use hashing::{is_absence, is_real_folder, version_of};
pub use left_out::LeftOutPaths;
pub use listing::{Listing, ignored_paths};
pub use scan::{Scan, folder_gone};
pub use stored::Snapshot;
pub use tracked::{Predecessor, Tracked};

pub use of_commit::snapshot_of_commit;
