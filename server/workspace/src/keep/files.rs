//! What must hold before a run's changes go into the user's working tree.

use std::path::Path;

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId};

use crate::{
    changes::{Changes, some_of},
    merge::{Merge, USERS_SIDE},
    snapshot::git_folder,
    store::Snapshots,
};

/// What git leaves in its folder, and the command that is then under way.
const UNFINISHED: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Files that are kept in the middle of a merge would be committed with it, or aborted with it.
pub fn ensure_git_is_idle(changes: &Changes, snapshots: &Snapshots) -> Result<()> {
    for tracked in changes.writable() {
        if !tracked.has_changed_files() || tracked.origin().is_none() {
            continue;
        }
        // The merge has words for a project that is gone.
        let Ok(git_folder) = git_folder(&snapshots.open(&tracked.folder)?) else {
            continue;
        };
        for (name, command) in UNFINISHED {
            if git_folder.join(name).exists() {
                let folder = tracked.folder.display();
                let message = phrase!(
                    "A `git %{command}` is under way in %{folder}.",
                    command,
                    folder
                );
                let hint = phrase!("Finish or abort it, then keep the run again.");
                return Err(Problem::conflict("git-busy", message).hint(hint));
            }
        }
    }
    Ok(())
}

/// Refuses while a file has the conflict markers that a sync left in it.
pub fn ensure_resolved(changes: &Changes, snapshots: &Snapshots) -> Result<()> {
    if changes.conflicted.is_empty() {
        return Ok(());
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
    if unresolved.is_empty() {
        return Ok(());
    }
    let files = some_of(&unresolved);
    let message = phrase!(
        "Nothing was kept, because these still have conflict markers: %{files}",
        files
    );
    let hint = phrase!("Continue the run, and ask the agent to resolve them.");
    Err(Problem::conflict("keep-conflict", message).hint(hint))
}

/// From now on, redo writes the merged files into the user's folders, and undo takes them out.
pub fn plan_landing(changes: &mut Changes, merge: Merge) {
    changes.kept = merge.touched;
}

pub fn keep_conflict(files: &[String], id: &RunId) -> Problem {
    let files = some_of(files);
    let message = phrase!(
        "Nothing was kept, because the run's changes conflict with yours in: %{files}",
        files
    );
    Problem::conflict("keep-conflict", message).hint(phrase!(
        "Bring the run up to date (`goalpost runs continue %{id} --sync`), and the agent resolves that.", id
    ))
}
