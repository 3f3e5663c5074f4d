//! How a run goes, and how it ends.

mod endings;
mod follow_up;
mod goal_loop;
mod messages;
mod odd_output;
