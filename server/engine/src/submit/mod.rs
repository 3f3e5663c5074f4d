//! From what a user hands in to a run in the queue.

mod attempts;
mod criteria;
mod from_branch;
mod going_on;
mod issues;
mod later;
mod limits;
mod occasion;
mod planner;
mod prepared;
mod resumer;
mod retrying;
mod scope;
mod second_opinion;
mod splitting;
mod start_time;
mod steering;
mod submitter;
mod targets;
mod task_desk;

pub use self::{
    issues::read as read_issues,
    planner::Planner,
    resumer::Resumer,
    retrying::Retrier,
    second_opinion::AttemptDesk,
    steering::Steering,
    submitter::{Accepted, Submitter},
    task_desk::TaskDesk,
};
pub(crate) use self::{occasion::Occasion, splitting::Splitter};
