//! Starts the project's dev server on a run's work, inside the run's boundary, and gives it an address.
//!
//! Each preview is a Goalpost in the background with a copy of its own, so it holds up neither a follow-up nor a keep.

mod desk;
mod dev_server;
mod folder;
mod host;

pub use self::{
    desk::Previews,
    folder::{clear_abandoned, stop},
};
