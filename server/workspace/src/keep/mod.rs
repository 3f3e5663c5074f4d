//! Brings the changes in a run's copy to the user: as files, as a branch or as a pull request.

mod branch_name;
mod branch_trial;
mod commit;
mod drafting;
mod files;
mod forge;
mod remote;
mod web_address;

pub use self::{
    branch_name::BranchName,
    branch_trial::open_branch_trial,
    commit::Commit,
    drafting::Message,
    files::{ensure_git_is_idle, ensure_resolved, keep_conflict, plan_landing},
    forge::{PullRequest, PullRequestText, open_pull_request},
    remote::Remote,
};
