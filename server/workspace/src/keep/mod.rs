//! What must hold before a run's changes are kept as files, and the commits that keep them on a branch.

mod advance;
mod attributes;
mod branch_name;
mod branch_trial;
mod commit;
mod commit_files;
mod continued_work;
mod drafting;
mod files;
mod hooks;
mod local_branch;
mod starting_point;

pub use self::{
    advance::Advance,
    branch_name::{BranchName, branch_exists},
    branch_trial::open_branch_trial,
    commit::{Base, Commit, Series},
    continued_work::work_for_branch,
    drafting::Message,
    files::{is_committed_as_at_start, unfinished_git_command, unresolved_files},
    hooks::{HookRoom, Hooks},
    local_branch::{LocalBranch, count_unpushed},
    starting_point::{ensure_nothing_amended, is_ancestor},
};
