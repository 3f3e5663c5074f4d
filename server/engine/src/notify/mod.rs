//! Sends word of runs that end or start to wait.
//!
//! A notice is stored with the run's change of state. `courier` takes it from there, `message` words
//! it, and `sending` makes one try.

mod courier;
mod message;
mod notifier;
mod sending;

pub use self::{courier::Courier, notifier::Notifier};
