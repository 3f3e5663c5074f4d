//! The one place where processes start, always from a list of arguments, and where they are ended.

mod awake;
pub mod boundary;
mod exit;
pub mod git;
mod heir;
mod lines;
mod process;
mod program;
mod stop;
mod tether;
mod tree;
mod vigil;
mod watchdog;

pub use self::{
    awake::AwakeInstant,
    exit::Exit,
    heir::Heir,
    lines::{Lines, Tail},
    process::{Process, ProcessEvent},
    program::{Output, Program},
    stop::Stop,
    tether::{Tether, leave_terminal},
    vigil::Vigil,
    watchdog::{WatchdogCommand, sweep_after_crash},
};
