//! A folder as it is now. Looking only hashes; storing what was seen is a step of its own.

use std::{
    collections::BTreeSet,
    iter::zip,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};

use super::{
    hashing::{PathState, hash_all, is_absence},
    stored::Snapshot,
};
use crate::store::{Batch, Content, Files, Shadow, Version};

/// The fields are those of a [`Snapshot`].
#[derive(Default)]
pub struct Scan {
    pub files: Files,
    pub nested: BTreeSet<String>,
    pub unreadable: BTreeSet<String>,
}

impl Scan {
    pub fn at_paths(shadow: &Shadow, paths: BTreeSet<PathBuf>) -> Result<Self> {
        let mut scan = Self::default();
        scan.hash_files(shadow, paths, None)?;
        Ok(scan)
    }

    /// The same for a copy that nobody has worked in yet, whose making began at `copied_at`.
    pub fn at_fresh_copy(
        shadow: &Shadow,
        paths: BTreeSet<PathBuf>,
        copied_at: i64,
    ) -> Result<Self> {
        let mut scan = Self::default();
        scan.hash_files(shadow, paths, Some(copied_at))?;
        Ok(scan)
    }

    fn hash_files(
        &mut self,
        shadow: &Shadow,
        paths: BTreeSet<PathBuf>,
        copied_at: Option<i64>,
    ) -> Result<()> {
        let paths: Vec<PathBuf> = paths.into_iter().collect();
        let states = hash_all(shadow, &paths, copied_at)?;
        let files = zip(paths, states).filter_map(|(path, state)| match state {
            PathState::File(version) => Some((path, version)),
            PathState::Unreadable => {
                self.unreadable.insert(path_text(&path));
                None
            }
            PathState::Nothing => None,
        });
        self.files = files.collect();
        Ok(())
    }

    /// Stores whatever the shadow lacks or cannot be trusted with, and has the run keep it.
    pub fn store(&mut self, shadow: &Shadow) -> Result<Snapshot> {
        let mut batch = Batch::new(shadow);
        let mut rewritten = Vec::new();
        for (path, version) in self.files.versions() {
            shadow.stop.check()?;
            if batch.has(&version.id)? {
                continue;
            }
            // The file may have changed or gone since it was hashed.
            let id = match Content::of_file(&shadow.work_tree.join(path), version.mode) {
                Ok(content) => Some(batch.add(content)?),
                Err(error) if is_absence(&error) => None,
                Err(error) => return Err(error.into()),
            };
            if id.as_ref() != Some(&version.id) {
                rewritten.push((path.clone(), id));
            }
        }
        for (path, id) in rewritten {
            if let (Some(version), Some(id)) = (self.files.remove(&path), id) {
                self.files.insert(path, Version { id, ..version });
            }
        }

        let mut snapshot = Snapshot::of_files(&self.files, &mut batch)?;
        snapshot.nested.clone_from(&self.nested);
        snapshot.unreadable.clone_from(&self.unreadable);
        batch.finish(std::slice::from_ref(&snapshot.tree))?;
        Ok(snapshot)
    }
}

pub fn folder_gone(folder: &Path) -> Problem {
    let typed = folder.display();
    let message = phrase!("The folder %{typed} does not exist.", typed);
    Problem::conflict("folder-gone", message).hint(phrase!("Put it back, then try again."))
}
