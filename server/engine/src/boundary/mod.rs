//! Works out a run's boundary, and what it has refused.

pub mod agent_access;
mod asks;
pub mod blockers;
mod machine;
mod outlook;
mod project_hosts;
mod refusals;
mod run_boundary;
mod sandbox;
mod scope_rules;

pub use self::{
    asks::{required_by, unallowed_asks},
    machine::Machine,
    outlook::Boundaries,
    run_boundary::{Role, RunBoundary, allowed_for_run, ensure_enforceable},
    sandbox::{News, Sandbox, wait_for_lock},
};
