//! Answers the review of a run's pull request: once when the user asks, or until it closes.

mod desk;
mod follower;
mod message;

pub use self::{desk::ReviewDesk, follower::Follower};
