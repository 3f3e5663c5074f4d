//! From what a user hands in to a run in the queue.

mod criteria;
mod later;
mod limits;
mod planner;
mod prepared;
mod retrying;
mod scope;
mod start_time;
mod steering;
mod submitter;
mod targets;

pub use self::{
    planner::Planner,
    retrying::Retrier,
    steering::Steering,
    submitter::{Accepted, Submitter},
};
