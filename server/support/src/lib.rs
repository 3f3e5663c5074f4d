//! What all the server's crates need, and none of them owns.

mod environment;
mod ids;
mod locking;
pub mod text;
mod time;
mod watcher;

pub use goalpost_model::problem::Result;

pub use self::{
    environment::Environment,
    ids::{RunId, random_word},
    locking::lock,
    time::now,
    watcher::FolderWatcher,
};
