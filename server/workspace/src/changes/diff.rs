//! The run's changes to one repository, as patches.

use std::path::Path;

use goalpost_model::{review::Change, run::FileDiff};
use goalpost_support::{Result, text::path_text};

use super::changed_files::in_order_of_git;
use crate::{
    snapshot::Tracked,
    store::{PATCH_CUT, Shadow, changed_versions, patches, snapshot_damaged},
};

pub fn diff_of(tracked: &Tracked, shadow: &Shadow) -> Result<Vec<FileDiff>> {
    let (before, after) = (&tracked.before.tree, &tracked.after.tree);
    let changed = changed_versions(shadow, before, after)?;
    let mut damaged = Vec::new();
    for (path, sides) in &changed {
        for version in sides.iter().flatten() {
            if !shadow.objects.can_trust(&version.id)? {
                damaged.push(tracked.name_of(path));
                break;
            }
        }
    }
    if !damaged.is_empty() {
        return Err(snapshot_damaged(&damaged));
    }

    let folder = tracked.name_of(Path::new(""));
    let mut patches = patches(shadow, before, after, folder.trim_start_matches('/'))?.into_iter();
    let paths = in_order_of_git(changed.keys().cloned().collect());
    let diffs = paths.iter().map(|path| FileDiff {
        repository: tracked.name.clone(),
        path: path_text(path),
        change: match changed[path] {
            [None, _] => Change::Added,
            [_, None] => Change::Deleted,
            _ => Change::Modified,
        },
        patch: patches.next().unwrap_or_else(|| PATCH_CUT.to_owned()),
    });
    Ok(diffs.collect())
}
