//! Finds the submodules that an agent has moved to other commits. Snapshots hold only their files.

use std::path::Path;

use goalpost_sandbox::Stop;
use goalpost_support::Result;

use super::private_copy::PrivateCopy;
use crate::{
    changes::Changes,
    git_folders::git_folders,
    snapshot::{GitEntries, Tracked, was_written_in_copy},
    store::Snapshots,
};

/// As users see them. One in which the agent has only made commits of its own is not among them.
pub fn moved_submodules(
    copy: &PrivateCopy,
    snapshots: &Snapshots,
    changes: &Changes,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for outer in changes.writable() {
        let Some(origin) = &outer.origin else {
            continue;
        };
        let shadow = snapshots.open_in_copy(&outer.folder, &Stop::default())?;
        let at_start = GitEntries::at_start(&shadow).unwrap_or_default();
        if at_start.submodules().next().is_none() {
            continue;
        }
        let repository = copy.place_of(&origin.repository);
        let index = git_folders(&repository).map(|git| git.own.join("index"));
        let now = index
            .filter(|index| index.is_file() && was_written_in_copy(&shadow, index))
            .and_then(|index| GitEntries::in_copy(&shadow, &repository, &index));

        for (path, then) in at_start.submodules() {
            let folder = outer.folder.join(path);
            let inner = changes.writable().find(|inner| inner.folder == folder);
            let start = inner.and_then(|inner| inner.origin.as_ref()?.commit.as_ref());
            let start = start.map_or_else(|| then.id.clone(), ToString::to_string);
            let pointer = now.as_ref().map_or(Some(then), |now| now.0.get(path));
            let is_repointed = pointer.is_none_or(|pointer| {
                let is_new = pointer != then && pointer.id != start;
                is_new && !inner.is_some_and(Tracked::has_changed_files)
            });
            if is_repointed || (inner.is_some() && has_left(&copy.place_of(&folder), &start)) {
                names.push(outer.name_of(path));
            }
        }
    }
    Ok(names)
}

/// Whether anything but a commit has moved `HEAD` since it last was at `start`.
fn has_left(repository: &Path, start: &str) -> bool {
    let log = git_folders(repository).map(|git| git.own.join("logs/HEAD"));
    // Only a regular file, since opening a pipe would wait for ever.
    let log = log.filter(|log| log.is_file());
    let log = log
        .and_then(|log| fs_err::read(log).ok())
        .unwrap_or_default();
    for line in String::from_utf8_lossy(&log).lines().rev() {
        let mut commits = line.split(' ');
        let (old, new) = (commits.next(), commits.next());
        if new == Some(start) {
            return false;
        }
        if old != new && !line.contains("\tcommit") {
            return true;
        }
    }
    false
}
