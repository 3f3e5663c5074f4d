//! One stretch of a run's work, from leaving the queue to its next state.
//!
//! `goal_loop` decides and does no I/O. `driver` does what it says, through `exchange` for the agent
//! and `checking` for the done-when command. `stretch` wraps that in snapshots and stores the end.

mod checking;
mod driver;
mod exchange;
mod goal_loop;
mod halt;
mod moving_in;
mod session;
mod stretch;

pub use self::{
    halt::Halt,
    stretch::{Assignment, carry_out},
};
