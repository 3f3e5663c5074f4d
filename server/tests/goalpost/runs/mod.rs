//! How a run goes, and how it ends.

mod endings;
mod follow_up;
mod goal_loop;
mod odd_output;
