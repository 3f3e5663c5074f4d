//! What git ignored when the run began. None of it is stored, so undo must never delete it under a new name.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    git::{self, Git},
};

/// Each file or whole folder, with what identifies it wherever it is moved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ignored(BTreeMap<String, String>);

/// The time of birth is there because a deleted file's inode is soon used again.
fn identity(path: &Path) -> Option<String> {
    let metadata = path.symlink_metadata().ok()?;
    let born = metadata
        .created()
        .ok()
        .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Some(format!(
        "{}:{}",
        metadata.ino(),
        born.unwrap_or_default().as_nanos()
    ))
}

impl Ignored {
    pub fn read(folder: &Path) -> Result<Self> {
        let git = Git::at(folder);
        let listed = git.paths(&[
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ])?;
        // The list also has folders that merely hold nothing but ignored files. Exit code 1 means none is left.
        let confirm = || {
            git.feed(&["check-ignore", "-z", "--stdin"], &git::joined(&listed))
                .ok()
        };
        let confirmed = (!listed.is_empty())
            .then(confirm)
            .flatten()
            .unwrap_or_default();
        let names = git::records(&confirmed).map(|path| {
            String::from_utf8_lossy(path)
                .trim_end_matches('/')
                .to_owned()
        });
        Ok(Self(
            names
                .map(|name| {
                    (
                        name.clone(),
                        identity(&folder.join(name)).unwrap_or_default(),
                    )
                })
                .collect(),
        ))
    }

    pub fn add(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub fn covers(&self, path: &Path) -> bool {
        path.ancestors()
            .any(|above| self.0.contains_key(above.to_string_lossy().as_ref()))
    }

    /// Puts back what the run moved, whether to one of the `doomed` paths or to another ignored place.
    pub fn move_back(&self, folder: &Path, doomed: &[PathBuf]) -> Result<()> {
        let gone = self
            .0
            .iter()
            .filter(|(name, _)| folder.join(name).symlink_metadata().is_err());
        let gone: BTreeMap<&String, PathBuf> = gone
            .map(|(name, identity)| (identity, folder.join(name)))
            .collect();
        if gone.is_empty() {
            return Ok(());
        }
        let ignored_now = Self::read(folder).unwrap_or_default().0;
        let places = doomed
            .iter()
            .map(PathBuf::as_path)
            .chain(ignored_now.keys().map(Path::new))
            .flat_map(Path::ancestors);
        for place in places
            .map(|place| folder.join(place))
            .collect::<BTreeSet<_>>()
        {
            if let Some(home) = identity(&place).and_then(|identity| gone.get(&identity)) {
                fs::create_dir_all(home.parent().unwrap_or(folder))?;
                fs::rename(place, home)?;
            }
        }
        Ok(())
    }
}
