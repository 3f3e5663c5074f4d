//! Writes all the new files of a plan before any takes its place. A full disk then changes nothing,
//! and what remains to be done is only renaming.

use std::{
    collections::BTreeMap,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_support::{Result, text::path_text};

use super::work_tree::{DRAFT, remove_if_there, write_draft};
use crate::{
    snapshot::is_real_folder,
    store::{Files, Shadow, blob_id, snapshot_damaged},
};

/// Each draft, by the path that it is for. Dropping them removes those that are still there.
#[derive(Default)]
pub struct Drafts(pub BTreeMap<PathBuf, PathBuf>);

impl Drafts {
    pub fn write(shadow: &Shadow, files: &Files) -> Result<Self> {
        let mut drafts = Self::default();
        for (path, version) in files.versions() {
            let mut folders = folders_above(&shadow.work_tree, path);
            // No folder is made yet. The nearest one that exists is on the same file system.
            let folder = folders.find(|folder| is_real_folder(folder));
            let folder = folder.unwrap_or_else(|| shadow.work_tree.clone());
            let draft = folder.join(name_for(path));
            drafts.0.insert(path.clone(), draft.clone());
            if !write_draft(shadow, &draft, version)? {
                return Err(snapshot_damaged(&[path_text(path)]));
            }
        }
        Ok(drafts)
    }

    /// Removes what a killed attempt left of its drafts for these paths.
    pub fn clear<'a>(work_tree: &Path, paths: impl Iterator<Item = &'a PathBuf>) {
        for path in paths {
            let name = name_for(path);
            for folder in folders_above(work_tree, path) {
                let _ = remove_if_there(&folder.join(&name));
            }
        }
    }
}

impl Drop for Drafts {
    fn drop(&mut self) {
        for draft in self.0.values() {
            let _ = remove_if_there(draft);
        }
    }
}

fn name_for(path: &Path) -> String {
    format!("{DRAFT}-{}", blob_id(path.as_os_str().as_bytes()))
}

/// The nearest first.
fn folders_above(work_tree: &Path, path: &Path) -> impl Iterator<Item = PathBuf> {
    path.ancestors().skip(1).map(|above| work_tree.join(above))
}
