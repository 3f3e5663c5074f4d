//! What must hold before a run's changes are kept as files, and the commits that keep them as a branch.

mod attributes;
mod branch_name;
mod branch_trial;
mod commit;
mod commit_files;
mod continued_work;
mod drafting;
mod files;
mod starting_point;

pub use self::{
    branch_name::{BranchName, branch_exists},
    branch_trial::open_branch_trial,
    commit::Commit,
    continued_work::work_for_branch,
    drafting::Message,
    files::{unfinished_git_command, unresolved_files},
};
