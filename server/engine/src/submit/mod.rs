//! From what a user hands in to a run in the queue.

mod criteria;
mod limits;
mod planner;
mod prepared;
mod scope;
mod steering;
mod submitter;
mod targets;

pub use self::{
    planner::Planner,
    submitter::{Accepted, Submitter},
};
pub use steering::Steering;
