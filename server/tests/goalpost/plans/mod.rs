//! Plans: ordered tasks toward one result.

mod graph;
mod keeping;
mod limits;
mod proving;
mod starting;
pub mod support;
