//! What must hold before a run's changes go into the user's working tree.

use std::path::{Path, PathBuf};

use goalpost_sandbox::Stop;
use goalpost_support::Result;

use crate::{
    changes::Changes,
    git_folders::users_git,
    store::{Snapshots, blob_id},
    three_way::USERS_SIDE,
};

/// What git leaves in its folder, and the command that is then under way.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// A command such as `merge`, and the folder in which it is under way. Files that are kept meanwhile
/// would be committed with it, or aborted with it.
pub fn unfinished_git_command(changes: &Changes) -> Option<(&'static str, PathBuf)> {
    let mut changed = changes
        .writable()
        .filter(|tracked| tracked.has_changed_files() && tracked.origin.is_some());
    changed.find_map(|tracked| {
        let git = users_git(&tracked.folder, &Stop::default());
        let git_folder = PathBuf::from(git.text(&["rev-parse", "--absolute-git-dir"]).ok()?);
        let mut unfinished = UNFINISHED.into_iter();
        let (_, command) = unfinished.find(|(name, _)| git_folder.join(name).exists())?;
        Some((command, tracked.folder.clone()))
    })
}

/// Those that still have the conflict markers which Goalpost left in them, as users see them.
pub fn unresolved_files(changes: &Changes, snapshots: &Snapshots) -> Result<Vec<String>> {
    if changes.conflicted.is_empty() {
        return Ok(Vec::new());
    }
    // An attribute can make a marker longer.
    let is_marker =
        |line: &str| line.starts_with("<<<<<<<") && line.contains(&format!("< {USERS_SIDE}"));
    let mut unresolved = Vec::new();
    for tracked in changes.writable() {
        let shadow = snapshots.open(&tracked.folder)?;
        let files = tracked.after.files(&shadow)?;
        for file in &changes.conflicted {
            if let Ok(path) = Path::new(file).strip_prefix(&tracked.folder)
                && let Some(version) = files.get(path)
                && let Some(content) = shadow.objects.read(&version.id)?
                && String::from_utf8_lossy(&content).lines().any(is_marker)
            {
                unresolved.push(tracked.name_of(path));
            }
        }
    }
    Ok(unresolved)
}

/// Whether a file is the same in `HEAD`, in the user's folder, and where the run started.
pub fn is_committed_as_at_start(
    changes: &Changes,
    snapshots: &Snapshots,
    file: &Path,
) -> Result<bool> {
    let holders = changes
        .writable()
        .filter(|tracked| file.starts_with(&tracked.folder));
    let (Some(tracked), Ok(bytes)) = (holders.last(), fs_err::read(file)) else {
        return Ok(false);
    };
    let path = file.strip_prefix(&tracked.folder).unwrap_or(file);
    let shadow = snapshots.open(&tracked.folder)?;
    let object = format!("HEAD:./{}", path.display());
    let committed = shadow
        .users_git()
        .feed(&["cat-file", "--filters", &object], &[]);
    let at_start = tracked.before.files(&shadow)?;
    Ok(committed.is_ok_and(|committed| committed == bytes)
        && at_start
            .get(path)
            .is_some_and(|version| version.id == blob_id(&bytes)))
}
