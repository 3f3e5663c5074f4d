//! Pushes a kept run's branch, and opens its pull request on GitHub or GitLab.

mod pull_request;
mod remote;
mod web_address;

pub use self::{
    pull_request::{PullRequest, PullRequestText, open_pull_request},
    remote::Remote,
};
