//! The done-when commands.

pub mod check;
pub mod trying;
