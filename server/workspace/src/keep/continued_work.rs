//! What a branch needs of a run that went on after it was merged.
//!
//! The user may have committed its earlier work. A line that it added and later removed then has to
//! go from the commit, although the run's diff shows neither.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};

use super::attributes::branch_impossible;
use crate::{
    changes::Changes,
    restore::KeptFiles,
    snapshot::{Snapshot, Tracked},
    store::{Batch, ObjectId, Shadow, Snapshots, Version, blob_id, changed_versions},
};

/// A file before and after one stretch. None stands for no file.
type Step = [Option<Version>; 2];

/// All the run's changes. Those to a file count from the version of its own that is committed, if one is.
pub fn work_for_branch(changes: &Changes, snapshots: &Snapshots) -> Result<Changes> {
    let mut work = changes.clone();
    for tracked in &mut work.repositories {
        if tracked.merged.is_none() || tracked.origin.is_none() {
            continue;
        }
        let shadow = snapshots.open(&tracked.folder)?;
        let (mut before, after) = (
            tracked.before.files(&shadow)?,
            tracked.after.files(&shadow)?,
        );
        for (path, steps) in steps_of(tracked, &changes.kept, &shadow)? {
            if steps.len() < 2 {
                continue;
            }
            let committed = committed_id(tracked, &path, &shadow);
            let is_committed =
                |version: Option<&Version>| version.map(|own| &own.id) == committed.as_ref();
            if is_committed(before.get(&path)) {
                continue;
            }
            let mut versions = versions_since_users_edit(&steps, after.get(&path)).into_iter();
            let Some(version) = versions.find(|version| is_committed(version.as_ref())) else {
                return Err(mixed_with_users_work(&tracked.name_of(&path)));
            };
            before.remove(&path);
            if let Some(version) = version {
                before.insert(path, version);
            }
        }
        let mut batch = Batch::new(&shadow);
        tracked.before.tree = Snapshot::of_files(&before, &mut batch)?.tree;
        batch.finish(&tracked.objects())?;
    }
    Ok(work.whole())
}

/// For each file, the oldest first.
fn steps_of(
    tracked: &Tracked,
    kept: &[KeptFiles],
    shadow: &Shadow,
) -> Result<BTreeMap<PathBuf, Vec<Step>>> {
    let kept = kept.iter().filter(|kept| kept.folder == tracked.folder);
    let merged = kept.map(|kept| [&kept.before, &kept.after]);
    let mut by_path: BTreeMap<PathBuf, Vec<Step>> = BTreeMap::new();
    for [from, to] in merged.chain([[tracked.merge_base(), &tracked.after]]) {
        for (path, step) in changed_versions(shadow, &from.tree, &to.tree)? {
            let steps = by_path.entry(path).or_default();
            // The latest stretch may have been merged too.
            if steps.last() != Some(&step) {
                steps.push(step);
            }
        }
    }
    Ok(by_path)
}

/// Those from which only the run's own steps lead to the `latest`.
fn versions_since_users_edit(steps: &[Step], latest: Option<&Version>) -> Vec<Option<Version>> {
    let mut versions = vec![latest.cloned()];
    for [from, to] in steps.iter().rev() {
        if versions.last() != Some(to) {
            break;
        }
        versions.push(from.clone());
    }
    versions
}

/// Of the file as git would check it out of the commit that the latest stretch began at.
fn committed_id(tracked: &Tracked, path: &Path, shadow: &Shadow) -> Option<ObjectId> {
    let commit = tracked.origin.as_ref()?.commit.as_ref()?;
    let object = format!("{commit}:./{}", path_text(path));
    let command = ["cat-file", "--filters", &object];
    Some(blob_id(&shadow.users_git().feed(&command, &[]).ok()?))
}

fn mixed_with_users_work(file: &str) -> Problem {
    let message = phrase!(
        "No branch was made, because you and the run have changed %{file} in turns.",
        file
    );
    branch_impossible(message).hint(phrase!("Keep the run as files, and commit them yourself."))
}
