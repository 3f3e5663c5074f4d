//! The done-when commands.

pub mod check;
pub mod measuring;
mod naming;
pub mod trying;
