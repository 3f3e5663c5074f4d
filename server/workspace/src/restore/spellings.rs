//! Where the file system ignores case, a file that was renamed from `readme` to `README` is found
//! under both names. To delete the new name would delete the file.

use std::{
    collections::HashMap,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use crate::store::Files;

/// Paths, by how they read in lower case.
pub struct Spellings<'a>(HashMap<String, &'a PathBuf>);

impl<'a> Spellings<'a> {
    pub fn of(files: &'a Files) -> Self {
        Self(files.paths().map(|path| (lower_case(path), path)).collect())
    }

    /// Whether one of the paths is another spelling of this one, and leads to the same file.
    pub fn has_same_file(&self, work_tree: &Path, path: &Path) -> bool {
        let Some(other) = self.0.get(&lower_case(path)) else {
            return false;
        };
        let own = work_tree.join(path).symlink_metadata();
        match (own, work_tree.join(other).symlink_metadata()) {
            (Ok(own), Ok(other)) => own.ino() == other.ino(),
            _ => false,
        }
    }
}

fn lower_case(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}
