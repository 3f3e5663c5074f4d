//! GitHub and GitLab: pushing a branch, its pull request and review, and issues.
//!
//! All goes through the user's own `git`, `gh` and `glab`, outside the boundary. So no agent needs a token.

mod api;
mod github;
mod gitlab;
mod issue;
mod page;
mod pull_request;
mod remote;
mod review;
mod web_address;

pub use self::{
    api::{Api, end_of_rate_limit},
    issue::{goal_with_issue, read_issue},
    page::Page,
    pull_request::{
        EVIDENCE_HEADING, PullRequest, PullRequestText, open_pull_request, update_evidence,
    },
    remote::Remote,
    review::{Feedback, PullRequestState, ensure_open, feedback_on, quoted, states_of},
};
