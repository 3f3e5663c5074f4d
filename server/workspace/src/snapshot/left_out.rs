//! Files and folders that were there when the work began, and that its snapshots leave out.

use std::{collections::BTreeMap, os::unix::fs::MetadataExt, path::Path, time::UNIX_EPOCH};

use goalpost_support::text::path_text;
use serde::{Deserialize, Serialize};

/// Each file or whole folder, with what identifies it wherever it is moved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeftOutPaths(BTreeMap<String, String>);

impl LeftOutPaths {
    pub fn add(&mut self, folder: &Path, path: &Path) {
        // The folder itself would cover everything.
        if !path.as_os_str().is_empty() {
            let identity = identity(&folder.join(path)).unwrap_or_default();
            self.0.insert(path_text(path), identity);
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(Path::new)
    }

    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|above| self.0.contains_key(&*above.to_string_lossy()))
    }

    /// Whether this is one of its files or folders, wherever that has been moved.
    pub fn knows(&self, place: &Path) -> bool {
        identity(place).is_some_and(|identity| self.0.values().any(|known| *known == identity))
    }
}

/// The time of birth is there because a deleted file's inode is soon used again.
fn identity(path: &Path) -> Option<String> {
    let file = path.symlink_metadata().ok()?;
    let born = file.created().unwrap_or(UNIX_EPOCH);
    let since_1970 = born.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(format!("{}:{}", file.ino(), since_1970.as_nanos()))
}
