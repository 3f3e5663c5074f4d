//! A throwaway copy that holds what the new branches would: the run's work without the user's.

use std::{collections::BTreeMap, path::Path};

use goalpost_sandbox::git::Git;
use goalpost_support::Result;

use super::commit::Commit;
use crate::{
    changes::Changes,
    copy::{Copies, CopyOrder, PrivateCopy, open_trial},
    file_writing::overwrite_copy,
    git_folders::is_repository,
    merge::merge_trees,
    store::Snapshots,
};

/// Also returns changes that end with the copy's files.
pub fn open_branch_trial(
    copies: &Copies,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &Changes,
    commits: &[Commit],
) -> Result<(PrivateCopy, Changes)> {
    let mut trial = Changes {
        leftovers: changes.leftovers.clone(),
        ..Changes::default()
    };
    let copy = open_trial(copies, snapshots, order, &mut trial)?;

    // Git comes before any file of the agent's, since a filter may run a script of the project.
    let mut parents = BTreeMap::new();
    for origin in changes.writable().filter_map(|own| own.origin.as_ref()) {
        parents.insert(
            &origin.repository,
            origin.commit.as_ref().map(ToString::to_string),
        );
    }
    parents.extend(
        commits
            .iter()
            .map(|commit| (&commit.repository, commit.parent.clone())),
    );
    for (repository, parent) in parents {
        check_out(&copy.layout.place_of(repository), parent.as_deref())?;
    }
    let snapshots = snapshots.clone().with_copy(&copy.layout);
    trial.close(&snapshots)?;

    for committed in &mut trial.repositories {
        let Some(work) = changes
            .writable()
            .find(|work| work.folder == committed.folder)
        else {
            continue;
        };
        let shadow = snapshots.open_in_copy(&committed.folder, snapshots.stop())?;
        let present = committed.after.files(&shadow)?;
        committed.after.tree =
            merge_trees(&work.before, &committed.after, &work.after, &shadow)?.tree;
        overwrite_copy(&shadow, &present, &committed.after.files(&shadow)?)?;
    }
    Ok((copy, trial))
}

/// Both folders are named, so that no setting can lead git to the user's own.
fn check_out(place: &Path, commit: Option<&str>) -> Result<()> {
    if !is_repository(place) {
        return Ok(());
    }
    let git = Git::at(place)
        .with("GIT_NO_LAZY_FETCH", "1")
        .with("GIT_DIR", place.join(".git"))
        .with("GIT_WORK_TREE", place);
    let tree = match commit {
        Some(commit) => commit.to_owned(),
        // With no input, this makes the empty tree.
        None => git.text(&["mktree"])?,
    };
    git.text(&[
        "read-tree",
        "--reset",
        "-u",
        "--no-recurse-submodules",
        &tree,
    ])?;
    git.text(&["clean", "--force", "-d", "--quiet"])?;
    Ok(())
}
