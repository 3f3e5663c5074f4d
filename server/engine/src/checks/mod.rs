//! The done-when commands.

pub mod check;
mod naming;
pub mod trying;
