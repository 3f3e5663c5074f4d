//! The run's changes to one repository, as patches.

use std::path::Path;

use goalpost_model::run::{Change, FileDiff};
use goalpost_support::{Result, text::path_text};

use super::changed_files::in_order_of_git;
use crate::{
    snapshot::{Sides, Tracked},
    store::{PATCH_CUT, Shadow, patches, snapshot_damaged},
};

pub fn diff_of(tracked: &Tracked, shadow: &Shadow) -> Result<Vec<FileDiff>> {
    let sides = tracked.sides(shadow)?;
    let mut paths = sides.before.differences(&sides.after);
    // Git makes patches for these too.
    paths.extend(sides.mistaken.paths().cloned());

    let mut damaged = Vec::new();
    for path in &paths {
        if !can_be_read(shadow, &sides, path)? {
            damaged.push(tracked.name_of(path));
        }
    }
    if !damaged.is_empty() {
        return Err(snapshot_damaged(&damaged));
    }

    let folder = tracked.name_of(Path::new(""));
    let prefix = folder.trim_start_matches('/');
    let mut patches =
        patches(shadow, &tracked.before.tree, &tracked.after.tree, prefix)?.into_iter();
    let mut diffs = Vec::new();
    for path in in_order_of_git(paths) {
        let patch = patches.next().unwrap_or_else(|| PATCH_CUT.to_owned());
        let change = match (sides.before.get(&path), sides.after.get(&path)) {
            (Some(_), Some(_)) => Change::Modified,
            (Some(_), None) => Change::Deleted,
            (None, Some(_)) => Change::Added,
            (None, None) => continue,
        };
        diffs.push(FileDiff {
            repository: tracked.name.clone(),
            path: path_text(&path),
            change,
            patch,
        });
    }
    Ok(diffs)
}

fn can_be_read(shadow: &Shadow, sides: &Sides, path: &Path) -> Result<bool> {
    for side in [&sides.before, &sides.after] {
        if let Some(version) = side.get(path)
            && !shadow.objects.can_trust(&version.id)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
