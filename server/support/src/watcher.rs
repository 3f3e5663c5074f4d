//! Hears of changes in folders.

use std::path::{Path, PathBuf};

use goalpost_model::{Problem, phrase, problem::Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

/// Reports changes, and not mere reading, for as long as it lives.
pub struct FolderWatcher(RecommendedWatcher);

impl FolderWatcher {
    /// `on_change` gets no paths when events were lost.
    pub fn new(mut on_change: impl FnMut(&[PathBuf]) + Send + 'static) -> Result<Self> {
        let handler = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event
                && !event.kind.is_access()
            {
                on_change(&event.paths);
            }
        };
        let watcher = notify::recommended_watcher(handler).map_err(cannot_watch)?;
        Ok(Self(watcher))
    }

    /// Watches the files that lie directly in a folder.
    pub fn watch(&mut self, folder: &Path) -> Result<()> {
        let watched = self.0.watch(folder, RecursiveMode::NonRecursive);
        watched.map_err(cannot_watch)
    }

    /// Watches a folder and all that lies below it.
    pub fn watch_tree(&mut self, folder: &Path) -> Result<()> {
        let watched = self.0.watch(folder, RecursiveMode::Recursive);
        watched.map_err(cannot_watch)
    }
}

fn cannot_watch(error: notify::Error) -> Problem {
    let message = phrase!("Cannot watch files for changes: %{error}", error);
    let hint = phrase!("Close some programs, or raise the system's limit on file watches.");
    Problem::conflict("cannot-watch", message)
        .hint(hint)
        .caused_by(error)
}
