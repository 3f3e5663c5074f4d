//! How to launch each agent CLI, what to send it and how to read its reply. No process starts here.

mod agent;
mod boundary_notes;
pub mod delivery;
pub mod family;
mod judgement;
mod measuring;
mod planning;
pub mod protocol;
mod roster;
mod takeover;
mod turn;
mod verdict;

pub use self::{agent::Agent, protocol::Launch, roster::Roster};
