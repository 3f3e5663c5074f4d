//! All that git knows: a project's repositories, a run's scope, snapshots, diffs and undo.
//!
//! From the top down:
//!
//! - `changes`: what a run changed, over all its repositories and stretches of work.
//! - `restore`: undo and redo, which plan and verify everything before they touch anything.
//! - `snapshot`: one repository at one moment, and a run's pair of such moments.
//! - `store`: where the content lies, in a *shadow* of Goalpost's own for each repository.

mod changes;
mod git_folders;
mod repositories;
mod restore;
mod scope;
mod snapshot;
mod store;
mod suggested_check;

pub use changes::{ChangedFiles, Changes, Survey, Warning};
pub use git_folders::{GitFolders, git_folders};
pub use repositories::{describe_repository, find_repositories, relative_path};
pub use restore::{Direction, Restore};
pub use scope::Scope;
pub use store::Snapshots;
pub use suggested_check::suggested_check;
