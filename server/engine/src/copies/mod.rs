//! A run's private copy: what has changed in it, and freeing it.

pub mod best_round;
pub mod branch_tips;
pub mod chain;
pub mod clearing;
pub mod predecessors;
pub mod rescue;
pub mod tracking;
