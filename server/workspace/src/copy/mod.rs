//! A private copy: the project as the user left it, in which a run works unseen.
//!
//! - What git does not ignore, small ignored files and the git folders are really copied.
//! - Git's objects are hard links, which the copy's git reads and cannot write.
//! - A large ignored folder is cloned where the file system can do that. Elsewhere it is *frozen*: hard
//!   links that are only ever seen through an overlay. Without overlays it is copied too.
//! - The boundary mounts the copy at the project's own path. Without mounts it has a path of its own.
//!
//! The run's snapshots say what the copy holds, so a copy can always be made again.

mod bulk;
mod carrying;
mod copies;
mod dates;
mod editor_copy;
mod git_commands;
mod git_folder;
mod inspection;
mod leaks;
mod looks;
mod making;
mod new_sources;
mod opening;
mod own_path;
mod pictures;
mod private_copy;
mod removal;
mod roots;
mod side_copy;
mod submodules;
mod transfer;
mod uncommitted_work;

pub use self::{
    bulk::overlays_work_in,
    copies::{Claim, Copies, usage_of_all},
    editor_copy::EditorCopy,
    git_commands::forget_git_commands,
    inspection::{Inspection, inspect_copy},
    leaks::drop_leaked_output,
    looks::{OwnLook, Start, TestReports, Throwaway, WorkFiles, put_files},
    making::CopyOrder,
    new_sources::save_new_sources,
    opening::{open_copy, open_trial},
    private_copy::PrivateCopy,
    removal::remove,
    roots::ensure_copyable,
    side_copy::{open_side_copy, remove_side_copy},
    uncommitted_work::put_back_uncommitted_work,
};
