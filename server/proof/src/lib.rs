//! What makes `proven` hard to fake: it needs positive evidence. Nothing here does I/O.
//!
//! - `report`: the tests that a runner says it ran, by name.
//! - `roles`: which of the agent's changes are known to be work.
//! - `doubts`: lines of the work that may only serve a test.
//! - `verdict`: which looks to take, and what they prove.
//! - `number`: reading a measurement, telling a gain from noise, and which files do the measuring.
//! - `cross_tests`: one attempt's new tests on the work of another.
//!
//! A file has the name that users see: relative to the project, or absolute outside it.

mod change;
mod code;
mod command;
mod conventions;
mod cross_tests;
mod doubts;
mod names;
pub mod number;
mod pattern;
mod project;
mod report;
mod roles;
mod test_code;
#[cfg(test)]
mod testing;
mod verdict;
mod work;

pub use self::{
    command::programs_in,
    cross_tests::{Attempt, Overlay, Results},
    report::{HOOKS, Report, naming_variables, read_output},
    verdict::{
        Baseline, Case, CheckSummary, Finding, Looks, names_of_tests, weigh, with_earlier_tests,
        writes_only_tests,
    },
    work::{Edit, Edits, Work},
};
