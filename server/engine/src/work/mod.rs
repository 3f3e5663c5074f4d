//! One stretch of a run's work, from leaving the queue to its next state.
//!
//! `goal_loop` decides and does no I/O. `driver` does what it says, through `exchange` for the agent
//! and `checking` for the done-when commands. `examiner` takes the looks of a strict proof, and
//! `reviewing` asks the reviewer. `stretch` wraps that in snapshots and stores the end.
//! If the agent cannot go on, `relief` finds another, and `pauses` tells the other runs.

mod assignment;
mod checking;
mod driver;
mod examiner;
mod exchange;
mod goal_loop;
mod halt;
mod launchers;
mod local_server;
mod model_lists;
mod moving_in;
mod onlooker;
mod pauses;
mod relief;
mod reviewing;
mod session;
mod stretch;

pub use self::{assignment::Assignment, halt::Halt, stretch::carry_out};
pub use model_lists::ModelLists;
