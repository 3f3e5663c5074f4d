//! A file in each skill that Goalpost installed, which says where it came from and what belongs to it.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use goalpost_model::Problem;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{Result, text};

const RECEIPT: &str = ".goalpost.json";

#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub source: String,
    pub commit: Option<String>,
    /// The agent folder, such as `.claude`, under which the source keeps this copy.
    pub variety: Option<String>,
    pub files: BTreeSet<String>,
}

/// A skill's files, relative to its folder.
pub fn files_in(folder: &Path) -> BTreeSet<String> {
    let entries = WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir());
    entries
        .filter_map(|entry| entry.path().strip_prefix(folder).ok().map(text::path_text))
        .filter(|path| path != RECEIPT)
        .collect()
}

impl Receipt {
    /// None for a skill that somebody else put there. A link to one of ours is theirs too.
    pub fn read(folder: &Path) -> Option<Self> {
        serde_json::from_str(
            &text::read(&folder.join(RECEIPT))
                .ok()
                .filter(|_| !folder.is_symlink())?,
        )
        .ok()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        Ok(fs::write(
            folder.join(RECEIPT),
            serde_json::to_string_pretty(self).map_err(Problem::internal)?,
        )?)
    }

    /// The files that the user added since.
    pub fn additions(&self, folder: &Path) -> Vec<String> {
        files_in(folder).difference(&self.files).cloned().collect()
    }

    /// Deletes what was installed, and the folders that this leaves empty.
    pub fn uninstall(&self, folder: &Path) -> Result<()> {
        let installed: Vec<PathBuf> = files_in(folder)
            .intersection(&self.files)
            .map(|file| folder.join(file))
            .collect();
        installed
            .iter()
            .chain([&folder.join(RECEIPT)])
            .try_for_each(fs::remove_file)?;
        WalkDir::new(folder)
            .contents_first(true)
            .into_iter()
            .flatten()
            .for_each(|entry| drop(fs::remove_dir(entry.path())));
        Ok(())
    }
}
