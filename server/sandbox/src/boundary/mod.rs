//! The boundary: what a process and all its children may write.
//!
//! [`Rules`] is a plain value. Each platform has a back end that turns it into a command line.

mod bubblewrap;
mod caches;
mod launcher;
mod rules;
mod seatbelt;
mod substitute;

pub use self::{
    caches::prepare_build_caches,
    launcher::{Launcher, Obstacle, can_overlay, find_obstacle},
    rules::{Permission, Rules},
    substitute::{Layers, Substitute, mirrored},
};
