//! A folder's files as git would check them out of a commit. The user's folder stays as it is.

use std::{
    collections::BTreeSet,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::{joined, path_of, records};
use goalpost_support::Result;

use super::{git_index::GitEntries, stored::Snapshot};
use crate::store::{Batch, Content, Files, Mode, Shadow, Version};

/// The `present` files must be stored. Those that the commit has too are not read again.
///
/// Git runs in the user's folder, so no filter can be a script that an agent has committed.
pub fn snapshot_of_commit(
    shadow: &Shadow,
    repository: &Path,
    commit: &str,
    present: &Files,
    is_own: impl Fn(&PathBuf) -> bool,
) -> Result<(Snapshot, Files)> {
    let git = shadow.users_git();
    let entries = GitEntries::of_tree(&git.feed(&["ls-tree", "-r", "-z", commit], &[])?);
    let index = git.feed(&["ls-files", "-z", "-t"], &[])?;
    let outside_sparse_checkout: BTreeSet<PathBuf> = records(&index)
        .filter_map(|record| record.strip_prefix(b"S ").map(path_of))
        .collect();

    let mut files = Files::default();
    let mut missing = Vec::new();
    for (path, entry) in entries.0.iter().filter(|(path, _)| is_own(path)) {
        let version = present.get(path);
        let is_alike =
            |own: &Version| own.id.to_string() == entry.id && own.mode.in_git() == entry.mode;
        if entry.is_submodule() {
            for inner in present.inside(path) {
                files.take_from(present, inner);
            }
        } else if version.is_some_and(is_alike) || outside_sparse_checkout.contains(path) {
            files.take_from(present, path);
        } else {
            missing.push(path.clone());
        }
    }

    let scratch = shadow.scratch()?;
    let checkout = scratch.path().join("files");
    let git = git
        .with("GIT_INDEX_FILE", scratch.path().join("index"))
        .with_setting("core.splitIndex", Path::new("false"))
        .with_setting("core.sparseCheckout", Path::new("false"));
    git.text(&["read-tree", "--no-recurse-submodules", commit])?;
    let prefix = format!("--prefix={}/", checkout.display());
    git.feed(
        &["checkout-index", "-z", "--stdin", &prefix],
        &joined(&missing),
    )?;

    let part = shadow.users_folder.strip_prefix(repository);
    let checkout = checkout.join(part.unwrap_or(Path::new("")));
    let mut batch = Batch::new(shadow);
    for path in missing {
        let file = checkout.join(&path);
        let found = fs::symlink_metadata(&file)?;
        let mode = if found.is_symlink() {
            Mode::Link
        } else {
            Mode::File(found.permissions().mode() & 0o777)
        };
        let id = batch.add(Content::of_file(&file, mode)?)?;
        files.insert(path, Version { id, mode });
    }
    let snapshot = Snapshot::of_files(&files, &mut batch)?;
    batch.finish(std::slice::from_ref(&snapshot.tree))?;
    Ok((snapshot, files))
}
