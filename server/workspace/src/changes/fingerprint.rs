//! One number for the state of all that a run may write, to tell a round that did nothing.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use goalpost_sandbox::Stop;
use walkdir::WalkDir;

use crate::{snapshot::GitState, store::ObjectId};

#[derive(Default)]
pub struct Fingerprint(DefaultHasher);

impl Fingerprint {
    pub fn add_repository(&mut self, tree: &ObjectId, git: Option<&GitState>) {
        tree.hash(&mut self.0);
        git.map(|git| &git.commit).hash(&mut self.0);
    }

    /// For folders without snapshots, where sizes and times must do. A stop leaves it incomplete.
    pub fn add_folders(&mut self, folders: &[PathBuf], stop: &Stop) {
        for folder in folders {
            let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
            for entry in walk
                .filter_entry(|entry| entry.file_name() != ".git")
                .flatten()
            {
                if stop.is_requested() {
                    return;
                }
                if let Ok(file) = entry.metadata()
                    && !file.is_dir()
                {
                    entry.path().hash(&mut self.0);
                    file.len().hash(&mut self.0);
                    file.modified().ok().hash(&mut self.0);
                }
            }
        }
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }
}
