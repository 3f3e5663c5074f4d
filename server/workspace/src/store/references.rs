//! What each run keeps in a shadow. Only the name of a reference is ever read, so one whose content
//! was lost still keeps its object.

use std::{
    collections::BTreeSet,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_support::{Result, RunId, text::file_name};

use super::object_id::ObjectId;

const RUNS: &str = "refs/runs";
const PREFIX: &str = "keep-";

/// The references of one run.
pub struct References {
    folder: PathBuf,
}

impl References {
    pub fn of(shadow: &Path, run: &RunId) -> Self {
        Self {
            folder: shadow.join(RUNS).join(run.as_str()),
        }
    }

    /// The objects that any run keeps.
    pub fn of_all_runs(shadow: &Path) -> Result<BTreeSet<ObjectId>> {
        let mut kept = BTreeSet::new();
        for folder in entries_of(&shadow.join(RUNS))? {
            kept.extend(Self { folder }.list()?);
        }
        Ok(kept)
    }

    pub fn exist(&self) -> bool {
        self.folder.exists()
    }

    pub fn list(&self) -> Result<BTreeSet<ObjectId>> {
        let mut kept = BTreeSet::new();
        for reference in entries_of(&self.folder)? {
            if let Some(id) = file_name(&reference)
                .strip_prefix(PREFIX)
                .and_then(ObjectId::parse)
            {
                kept.insert(id);
            }
        }
        Ok(kept)
    }

    pub fn add(&self, ids: &[ObjectId]) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        for id in ids {
            let reference = self.path_of(id);
            if !reference.exists() {
                fs::write(reference, format!("{id}\n"))?;
            }
        }
        Ok(())
    }

    pub fn remove(&self, id: &ObjectId) -> Result<()> {
        Ok(fs::remove_file(self.path_of(id))?)
    }

    pub fn remove_all(&self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.folder)?)
    }

    fn path_of(&self, id: &ObjectId) -> PathBuf {
        self.folder.join(format!("{PREFIX}{id}"))
    }
}

/// What is not a folder has no entries.
pub fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        Err(error) => return Err(error.into()),
    };
    let mut paths = Vec::new();
    for entry in entries {
        paths.push(entry?.path());
    }
    Ok(paths)
}
