//! One stretch of a run's work, from leaving the queue to its next state.
//!
//! `goal_loop` decides and does no I/O. `driver` does what it says, through `exchange` for the agent
//! and `checking` for the done-when commands. `examiner` takes the looks of a strict proof, and
//! `reviewing` asks the reviewer. `stretch` wraps that in snapshots and stores the end.
//! Where the goal is a number, `bench` measures it, and `measurer` takes back the rounds that are no better.
//! A plan has no agent of its own: `plan` starts its tasks, and merges their work.
//! Nor has a set of attempts: `attempts` starts them, and has them test each other.
//! If the agent cannot go on, `fallback` finds another, and `pauses` tells the other runs.

mod assignment;
mod attempts;
mod bench;
pub mod budget;
mod checking;
mod child_news;
mod driver;
mod examiner;
mod exchange;
mod fallback;
mod goal_loop;
mod halt;
mod journal;
mod live_diff;
mod local_server;
mod mailbox;
mod measurer;
mod model_lists;
mod moving_in;
mod pauses;
pub mod plan;
mod reviewing;
mod sandboxes;
mod session;
mod stretch;
pub mod turns;
mod work_clock;

pub use model_lists::ModelLists;

pub use self::{assignment::Assignment, halt::Halt, stretch::carry_out};
