//! The one place where processes start, always from a list of arguments, and where they are ended.

mod awake;
mod background_process;
pub mod boundary;
pub mod contents;
mod exit;
pub mod git;
mod keep_awake;
mod lines;
pub mod network;
mod process;
mod program;
mod run_on_crash;
mod stop;
mod supervisor;
mod tree;
mod watchdog;

pub use self::{
    awake::AwakeInstant,
    background_process::{BackgroundProcess, leave_terminal},
    exit::Exit,
    keep_awake::KeepAwake,
    lines::{Lines, Tail},
    process::{Process, ProcessEvent},
    program::{Output, Program},
    run_on_crash::RunOnCrash,
    stop::Stop,
    supervisor::act_as_helper_if_asked,
    watchdog::{WatchdogCommand, sweep_after_crash},
};
