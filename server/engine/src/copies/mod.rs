//! A run's private copy: its boundary, what has changed in it, and freeing it.

pub mod boundary;
pub mod chain;
pub mod clearing;
pub mod predecessors;
pub mod rescue;
pub mod tracking;
