//! The boundary: what a process and all its children may read, write and reach.
//!
//! A [`Policy`] is a plain value. A [`Launcher`] hands it to a supervisor, which enforces it with a
//! [`Backend`] and sends back [`Report`]s.

mod backend;
mod launcher;
mod obstacle;
pub(crate) mod orders;
mod policy;
mod report;
mod rules;
mod substitute;
mod wildcards;

pub(crate) use self::report::Reporter;
pub use self::{
    backend::{Backend, can_overlay},
    launcher::Launcher,
    obstacle::Obstacle,
    policy::{AgentFiles, Limits, Policy, Service},
    report::{Excess, Report},
    rules::{Permission, Rules},
    substitute::{Layers, Substitute, mirrored},
    wildcards::matching,
};
