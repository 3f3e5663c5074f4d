//! Brings the changes in a run's copy to the user: as files, as a branch or as a pull request.

mod branch_name;
mod commit;
mod files;
mod forge;
mod remote;
mod web_address;

pub use self::{
    branch_name::BranchName,
    commit::{Commit, Message},
    files::{ensure_git_is_idle, ensure_resolved, keep_conflict, plan_landing},
    forge::{PullRequest, PullRequestText, open_pull_request},
    remote::Remote,
};
