//! What all the server's crates need, and none of them owns.

mod environment;
mod folders;
mod ids;
mod locking;
mod memory;
pub mod text;
mod time;
mod watcher;

pub use goalpost_model::problem::Result;

pub use self::{
    environment::Environment,
    folders::remove_folder,
    ids::{RunId, random_uuid, random_word},
    locking::lock,
    memory::{release_freed_memory, release_large_blocks_when_freed},
    time::now,
    watcher::FolderWatcher,
};
