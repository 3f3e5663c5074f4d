//! Asks git which paths of a folder it does not ignore.

use std::{os::unix::ffi::OsStrExt, path::PathBuf};

use goalpost_sandbox::git::{path_of, records};
use goalpost_support::Result;

use super::index::Index;
use crate::{
    git_folders::is_repository,
    store::{Shadow, unignored_files},
};

#[derive(Default)]
pub struct Listing {
    /// Those that git tracks may not exist.
    pub files: Vec<PathBuf>,
    /// The repositories inside the folder that git does not track. It does not look into them.
    pub repositories: Vec<PathBuf>,
    /// Absent unless the folder is a repository in which git works.
    pub index: Option<Index>,
}

impl Listing {
    /// The files can be listed also where the agent has destroyed the repository.
    pub fn read(shadow: &Shadow, was_repository: bool) -> Result<Self> {
        let is_repository = is_repository(&shadow.work_tree);
        if was_repository && !is_repository {
            // Git would answer for a repository around the folder, which may ignore all of it.
            return Self::without_repository(shadow);
        }
        let command = [
            "ls-files",
            "-z",
            "--stage",
            "-v",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        let output = match shadow.users_git().feed(&command, &[]) {
            Ok(output) => output,
            Err(problem) => {
                shadow.stop.check()?;
                tracing::warn!(folder = %shadow.work_tree.display(), %problem, "git does not work");
                return Self::without_repository(shadow);
            }
        };

        let mut listing = Self::default();
        let mut index = Index::default();
        for record in records(&output) {
            match record.strip_prefix(b"? ") {
                Some(path) => listing.add_untracked(path),
                None => index.add_record(record),
            }
        }
        listing.files.extend(index.paths().cloned());
        if is_repository {
            listing.index = Some(index);
        }
        Ok(listing)
    }

    pub fn without_repository(shadow: &Shadow) -> Result<Self> {
        let folder = &shadow.work_tree;
        unignored_files(shadow, folder, folder, None).map(Self::of_untracked)
    }

    /// From the plain output of `git ls-files`.
    pub fn of_untracked(paths: Vec<PathBuf>) -> Self {
        let mut listing = Self::default();
        for path in paths {
            if path.as_os_str().as_bytes().ends_with(b"/") {
                listing.repositories.push(path.components().collect());
            } else {
                listing.files.push(path);
            }
        }
        listing
    }

    fn add_untracked(&mut self, path: &[u8]) {
        match path.strip_suffix(b"/") {
            Some(repository) => self.repositories.push(path_of(repository)),
            None => self.files.push(path_of(path)),
        }
    }
}
