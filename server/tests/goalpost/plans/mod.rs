//! Plans: ordered tasks toward one result.

mod further_attempts;
mod graph;
mod keeping;
mod limits;
mod proving;
mod starting;
pub mod support;
