//! A record of the files that were installed in a folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};

use crate::source::sha256_of;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Inventory {
    files: BTreeSet<String>,
    /// Each file's SHA-256. Version 0.1 recorded none.
    #[serde(default)]
    digests: BTreeMap<String, String>,
}

/// Whose work a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// Exactly as it was installed.
    Installed,
    Added,
    Edited,
    /// It was installed, but nothing tells whether it has been edited since.
    Unverified,
}

impl Inventory {
    /// Records `files`, which are relative to `folder`.
    pub fn of(folder: &Path, files: &[PathBuf]) -> Result<Self> {
        let mut inventory = Self::default();
        for file in files {
            let digest = sha256_of(&folder.join(file))?;
            inventory.files.insert(path_text(file));
            inventory.digests.insert(path_text(file), digest);
        }
        Ok(inventory)
    }

    pub fn lists(&self, file: &Path) -> bool {
        self.files.contains(&path_text(file))
    }

    pub fn provenance(&self, folder: &Path, file: &Path) -> Result<Provenance> {
        if !self.lists(file) {
            return Ok(Provenance::Added);
        }
        let path = folder.join(file);
        // Only plain files are ever installed.
        if !fs::symlink_metadata(&path)?.is_file() {
            return Ok(Provenance::Edited);
        }
        let Some(recorded) = self.digests.get(&path_text(file)) else {
            return Ok(Provenance::Unverified);
        };
        if *recorded == sha256_of(&path)? {
            Ok(Provenance::Installed)
        } else {
            Ok(Provenance::Edited)
        }
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn it_tells_the_users_work_from_what_was_installed() {
        let folder = Folder::temporary();
        let names = ["same", "edited", "linked"];
        for name in names {
            folder.write(name, "installed");
        }
        let inventory = Inventory::of(folder.path(), &names.map(PathBuf::from)).unwrap();
        folder.write("edited", "mine").write("added", "mine");
        folder.remove("linked");
        folder.symlink("linked", "same");

        let provenance = |name: &str| {
            inventory
                .provenance(folder.path(), Path::new(name))
                .unwrap()
        };
        assert_eq!(provenance("same"), Provenance::Installed);
        assert_eq!(provenance("edited"), Provenance::Edited);
        assert_eq!(provenance("linked"), Provenance::Edited);
        assert_eq!(provenance("added"), Provenance::Added);
    }
}
