//! The boundary: what a process and all its children may write.
//!
//! [`Rules`] is a plain value. Each platform has a back end that turns it into a command line.

mod bubblewrap;
mod caches;
mod launcher;
mod obstacle;
mod private_folders;
mod rules;
mod seatbelt;
mod ssh_settings;
mod substitute;
mod wildcards;

pub use self::{
    caches::pnpm_variables,
    launcher::{Launcher, can_overlay},
    obstacle::{Obstacle, find_obstacle},
    private_folders::ToolFolders,
    rules::{Permission, Rules},
    ssh_settings::lend_ssh_settings,
    substitute::{Layers, Substitute, mirrored},
    wildcards::matching,
};
