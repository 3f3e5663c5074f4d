//! What makes `verified` hard to fake. Nothing here does I/O.
//!
//! - `reach`: the programs, scripts and make targets that a check calls.
//! - `judge`: what of the agent's work decides a check's result, and how to put that back.
//! - `tally`: what a runner says that it ran.
//! - `verdict`: which looks to take, and what they prove.
//!
//! A file has the name that users see: relative to the project, or absolute outside it.

mod conventions;
mod judge;
mod names;
mod reach;
mod tally;
#[cfg(test)]
mod testing;
mod verdict;
mod work;

pub use self::{
    reach::{Reach, programs_in},
    tally::{Shortfall, Tally},
    verdict::{Baseline, Case, CheckSummary, Finding, Looks, weigh},
    work::{Edit, Edits, Work},
};
