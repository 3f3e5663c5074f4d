//! All that git knows: a project's repositories, a run's scope, snapshots, diffs, undo and copies.
//!
//! From the top down:
//!
//! - `keep`: brings a copy's changes to the user, as files, a branch or a pull request.
//! - `merge`: puts a copy's changes on top of what the user has now.
//! - `chain`: a run that starts on the unkept result of another.
//! - `copy`: makes a private copy of the project, and the throwaway ones in which checks run.
//! - `changes`: what a run changed, over all its repositories and stretches of work.
//! - `restore`: undo and redo, which plan and verify everything before they touch anything.
//! - `snapshot`: one repository at one moment, and a run's pair of such moments.
//! - `store`: where the content lies, in a *shadow* of Goalpost's own for each repository.

mod chain;
mod changes;
mod copy;
mod copy_layout;
mod generated;
mod git_folders;
pub mod keep;
mod merge;
mod protection;
mod repositories;
mod restore;
mod scope;
mod snapshot;
mod store;
mod suggested_check;
mod three_way;

pub use chain::{holds_all_of, predecessors_of, start_after, with_work_of_predecessors};
pub use changes::{ChangedFiles, Changes, Comparison, Survey, Warning, some_of};
pub use copy::{
    Builders, Claim, Copies, CopyOrder, OwnLook, PrivateCopy, Start, Stock, Throwaway, WorkFiles,
    drop_leaked_output, ensure_copyable, free_originals, open_copy, open_trial, overlays_work_in,
    save_originals, start_like, take_stock, usage_of_all,
};
pub use copy_layout::CopyLayout;
pub use git_folders::{GitFolders, git_folders};
pub use merge::Merge;
pub use protection::Protection;
pub use repositories::{describe_repository, find_repositories, relative_path};
pub use restore::{Direction, Restore};
pub use scope::Scope;
pub use store::Snapshots;
pub use suggested_check::{Suggestions, suggest};
