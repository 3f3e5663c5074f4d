//! What was there when the work began, but is not held by the snapshot: what git ignores, inner
//! repositories, and what cannot be read. None of it is the run's, so it stays out of later
//! snapshots, and undo never deletes it, whatever becomes of ignore files, `.git` or permissions.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use fs_err as fs;
use goalpost_sandbox::{
    Stop,
    git::{joined, path_of, records},
};
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::{
    git_folders::{is_repository, users_git},
    store::Files,
};

/// Each file or whole folder, with what identifies it wherever it is moved.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unheld(BTreeMap<String, String>);

impl Unheld {
    /// Fails where git does not work.
    pub fn add_ignored(&mut self, folder: &Path, stop: &Stop) -> Result<()> {
        for path in ignored_paths(folder, stop)? {
            stop.check()?;
            self.add(folder, &path);
        }
        Ok(())
    }

    /// Adds all else that is on disk but not among the `held` files.
    pub fn add_the_rest(&mut self, folder: &Path, held: &Files, stop: &Stop) -> Result<()> {
        let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            stop.check()?;
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let unreadable = error.path().unwrap_or(folder);
                    self.add(
                        folder,
                        unreadable.strip_prefix(folder).unwrap_or(unreadable),
                    );
                    continue;
                }
            };
            let path = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let is_git = entry.file_name() == ".git";
            if !entry.file_type().is_dir() {
                if !is_git && !held.contains(path) {
                    self.add(folder, path);
                }
            } else if is_git || self.covers(path) {
                walk.skip_current_dir();
            } else if held.inside(path).next().is_none() && is_repository(entry.path()) {
                self.add(folder, path);
                walk.skip_current_dir();
            }
        }
        Ok(())
    }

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

    /// Puts back what the run moved, whether to one of the `changed` paths or to an ignored place.
    pub fn move_back(&self, folder: &Path, changed: &[&Path]) -> Result<()> {
        let mut homes = BTreeMap::new();
        for (name, identity) in &self.0 {
            let home = folder.join(name);
            if home.symlink_metadata().is_err() {
                homes.insert(identity.as_str(), home);
            }
        }
        if homes.is_empty() {
            return Ok(());
        }

        let ignored = ignored_paths(folder, &Stop::default()).unwrap_or_default();
        let mut places = BTreeSet::new();
        for path in changed {
            places.extend(path.ancestors());
        }
        for path in &ignored {
            places.extend(path.ancestors());
        }
        for place in places {
            let place = folder.join(place);
            if let Some(identity) = identity(&place)
                && let Some(home) = homes.remove(identity.as_str())
            {
                fs::create_dir_all(home.parent().unwrap_or(folder))?;
                fs::rename(place, home)?;
            }
        }
        Ok(())
    }
}

/// An ignored folder is named as a whole.
pub fn ignored_paths(folder: &Path, stop: &Stop) -> Result<Vec<PathBuf>> {
    let git = users_git(folder, stop);
    let command = [
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ];
    let listed = git.paths(&command)?;
    if listed.is_empty() {
        return Ok(listed);
    }
    // The list also has folders that merely hold nothing but ignored files, so each is confirmed.
    // The dot keeps git from taking a name that begins with a colon for a pattern.
    let dotted: Vec<PathBuf> = listed
        .iter()
        .map(|path| Path::new(".").join(path))
        .collect();
    let confirmed = git.ask(&["check-ignore", "-z", "--stdin"], &joined(&dotted))?;
    let confirmed = confirmed.unwrap_or_default();
    let mut paths = Vec::new();
    for path in records(&confirmed) {
        let path = path.strip_prefix(b"./").unwrap_or(path);
        paths.push(path_of(path.strip_suffix(b"/").unwrap_or(path)));
    }
    Ok(paths)
}

/// The time of birth is there because a deleted file's inode is soon used again.
fn identity(path: &Path) -> Option<String> {
    let file = path.symlink_metadata().ok()?;
    let born = file.created().unwrap_or(UNIX_EPOCH);
    let since_1970 = born.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(format!("{}:{}", file.ino(), since_1970.as_nanos()))
}
