//! A run's files: its scope, its private copy, its snapshots, and how its changes reach the user.
//!
//! From the top down:
//!
//! - `keep`: makes a run's changes into commits.
//! - `merge`: puts them on top of what the user has now.
//! - `branch_work`: a run that goes on after it was kept on a branch.
//! - `chain`: a run that starts on the unkept result of another.
//! - `steps`: a plan, which takes in the work of its tasks one by one.
//! - `copy`: makes a private copy of the project, and the throwaway ones in which checks run.
//! - `changes`: what a run changed, over all its folders.
//! - `restore`: writes the user's files, for keep, undo and redo.
//! - `snapshot`: one folder at one moment, and a run's pair of such moments.
//! - `store`: where the content lies, in a git folder of Goalpost's own for each of the user's.

mod branch_work;
mod chain;
mod changes;
mod copy;
mod copy_layout;
mod file_writing;
mod generated;
mod git_folders;
pub mod keep;
mod merge;
mod outside_git;
mod protection;
mod repositories;
mod restore;
mod scope;
mod secret_files;
mod snapshot;
mod steps;
mod store;
mod three_way;
pub mod upgrade;

pub use branch_work::{BranchWork, mark_on_branch, mark_start_on_branch};
pub use chain::{
    holds_all_of, predecessors_of, start_after, start_like, with_work_of_predecessors, work_of_each,
};
pub use changes::{ChangeWarning, ChangedFiles, Changes, Comparison, StoredWork, Survey, some_of};
pub use copy::{
    Claim, Copies, CopyOrder, EditorCopy, Inspection, OwnLook, PrivateCopy, Start, TestReports,
    Throwaway, WorkFiles, drop_leaked_output, ensure_copyable, forget_git_commands, inspect_copy,
    open_copy, open_side_copy, open_trial, overlays_work_in, put_back_uncommitted_work, put_files,
    remove_side_copy, save_new_sources, usage_of_all,
};
pub use copy_layout::CopyLayout;
pub use generated::lists_dependencies;
pub use git_folders::{GitFolders, git_folders, users_git};
pub use merge::{Merge, Tips};
pub use protection::Protection;
pub use repositories::{describe_repository, find_repositories, relative_path};
pub use restore::{
    Direction, KeptFiles, Missing, Overlap, Restore, RestoreError, Restored, find_missing, restore,
};
pub use scope::Scope;
pub use secret_files::secret_files;
pub use steps::Steps;
pub use store::Snapshots;
