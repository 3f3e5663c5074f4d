//! One repository's shadow, open for one run.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::{Stop, git::Git};
use goalpost_support::{Result, RunId};
use tempfile::{NamedTempFile, TempDir};

use super::{
    lock::{Attempt, Lock, Sharing},
    objects::Objects,
    references::References,
    scratch::remove_scratch,
};
use crate::{copy_layout::CopyLayout, git_folders::users_git};

/// What git needs to take the folder for a repository.
const FOLDERS: [&str; 3] = ["objects", "refs", "info"];
const FILES: [(&str, &str); 3] = [
    (
        "info/attributes",
        "* -text -filter -ident -eol -working-tree-encoding\n",
    ),
    (
        "config",
        "[core]\nrepositoryformatversion = 0\ncompression = 1\n",
    ),
    ("HEAD", "ref: refs/heads/unused\n"),
];

/// While one is open, nothing is removed from its folder.
pub struct Shadow {
    pub folder: PathBuf,
    /// The user's folder that it holds the snapshots of.
    pub users_folder: PathBuf,
    /// Where the files are read and written: the user's folder, or its place in a copy.
    pub work_tree: PathBuf,
    pub copy: Option<CopyLayout>,
    /// Holds what is remembered of the work tree's files.
    pub notes: PathBuf,
    pub objects: Objects,
    pub references: References,
    pub stop: Stop,
    _lock: Lock,
}

impl Shadow {
    /// Makes or mends the folder where that is needed.
    pub fn open(folder: &Path, work_tree: &Path, run: &RunId, stop: &Stop) -> Result<Self> {
        stop.check()?;
        if let Err(problem) = clear_if_unused(folder) {
            tracing::warn!(%problem, "cannot clear what a killed snapshot left");
        }
        let lock = loop {
            fs::create_dir_all(folder)?;
            if let Some(lock) = Lock::wait_for(folder, Sharing::Shared, stop)? {
                break lock;
            }
        };
        mend_layout(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            users_folder: work_tree.to_owned(),
            work_tree: work_tree.to_owned(),
            copy: None,
            notes: folder.to_owned(),
            objects: Objects::new(folder, stop),
            references: References::of(folder, run),
            stop: stop.clone(),
            _lock: lock,
        })
    }

    /// The same objects, for the folder's place in a copy.
    pub fn in_copy(mut self, copy: &CopyLayout) -> Self {
        self.work_tree = copy.place_of(&self.users_folder);
        self.notes = copy
            .notes()
            .join(self.folder.file_name().unwrap_or_default());
        self.copy = Some(copy.clone());
        self
    }

    /// A folder that goes when it is dropped, or after a kill when the shadow is next opened.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(&self.folder)?)
    }

    /// Whether a path of the user's folder lies in Goalpost's own, which no copy holds.
    pub fn is_goalposts_own(&self, path: &Path) -> bool {
        let home = self.folder.ancestors().nth(2);
        let inside = home.and_then(|home| home.strip_prefix(&self.users_folder).ok());
        inside.is_some_and(|home| !home.as_os_str().is_empty() && path.starts_with(home))
    }

    /// Never in a copy, whose git settings the agent may have written.
    pub fn users_git(&self) -> Git {
        users_git(&self.users_folder, &self.stop)
    }
}

fn clear_if_unused(folder: &Path) -> Result<()> {
    if let Attempt::Locked(_lock) = Lock::attempt(folder, Sharing::Exclusive)? {
        remove_scratch(folder)?;
    }
    Ok(())
}

fn mend_layout(folder: &Path) -> Result<()> {
    for name in FOLDERS {
        fs::create_dir_all(folder.join(name))?;
    }
    for (name, content) in FILES {
        let path = folder.join(name);
        if fs::read_to_string(&path).is_ok_and(|found| found == content) {
            continue;
        }
        let mut file = NamedTempFile::new_in(folder)?;
        file.write_all(content.as_bytes())?;
        fs::rename(file.path(), path)?;
    }
    Ok(())
}
