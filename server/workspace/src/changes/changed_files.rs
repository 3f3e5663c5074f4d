//! The names of the files that a run changed.

use std::{collections::BTreeSet, os::unix::ffi::OsStrExt, path::PathBuf};

use goalpost_model::{run::ChangedFile, scope::Access};
use goalpost_support::text::path_text;

use crate::{scope::Scope, snapshot::Tracked};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedFiles {
    pub changed: Vec<ChangedFile>,
    /// The changes in read-only repositories.
    pub trespasses: Vec<ChangedFile>,
}

impl ChangedFiles {
    pub(crate) fn add(&mut self, tracked: &Tracked, paths: BTreeSet<PathBuf>, scope: &Scope) {
        let list = match tracked.access {
            Access::Write => &mut self.changed,
            Access::Read => &mut self.trespasses,
        };
        for path in in_order_of_git(paths) {
            // A part of the repository with another access is tracked by itself.
            if scope.access_to(&tracked.folder.join(&path)) == tracked.access {
                list.push(ChangedFile {
                    repository: tracked.name.clone(),
                    path: path_text(&path),
                });
            }
        }
    }
}

/// By bytes, which puts `a.txt` before `a/b`.
pub fn in_order_of_git(paths: BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = paths.into_iter().collect();
    paths.sort_by(|one, other| one.as_os_str().as_bytes().cmp(other.as_os_str().as_bytes()));
    paths
}
