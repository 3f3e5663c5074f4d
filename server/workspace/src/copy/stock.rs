//! Goes through a copy after the work, to see what its snapshots do not show.

use std::path::{Path, PathBuf};

use goalpost_support::{Result, text::path_text};
use walkdir::WalkDir;

use super::{copies::Copies, private_copy::PrivateCopy};
use crate::{
    changes::Changes,
    generated::{is_generated, lists_dependencies},
    scope::Scope,
    snapshot::Tracked,
    store::{Files, Snapshots, changed_files},
};

pub struct Stock {
    /// Apart from what it shares with the user's folders.
    pub bytes: u64,
    /// Whether nothing at all was written, so that the copy could be made again as it is.
    pub is_untouched: bool,
}

/// Also notes the leftovers in `changes`. None if the run has no copy.
pub fn take_stock(
    copies: &Copies,
    snapshots: &Snapshots,
    scope: &Scope,
    changes: &mut Changes,
) -> Result<Option<Stock>> {
    let Some(copy) = PrivateCopy::find(&copies.own()) else {
        return Ok(None);
    };
    let mut held = Vec::new();
    let mut dependency_files = Vec::new();
    for tracked in &changes.repositories {
        let shadow = snapshots.open(&tracked.folder)?;
        held.push((tracked, tracked.after.files(&shadow)?));
        for (path, _) in changed_files(&shadow, &tracked.before.tree, &tracked.after.tree)? {
            if lists_dependencies(&path) {
                dependency_files.push(tracked.name_of(&path));
            }
        }
    }

    let layers = copy.layout.layers();
    let mut stock = Stock {
        bytes: copy.bytes_in(&layers.frozen),
        is_untouched: !changes.has_changed_files() && changes.leftovers.entries.is_empty(),
    };
    let mut entries = std::mem::take(&mut changes.leftovers.entries);
    for entry in WalkDir::new(&layers.files).into_iter().flatten() {
        let Ok(found) = entry.metadata() else {
            continue;
        };
        stock.bytes += copy.own_bytes(&found);
        // Merely asking git for the status renews the index.
        if found.is_dir()
            || !copy.was_written_since_made(&found)
            || entry.path().ends_with(".git/index")
        {
            continue;
        }
        stock.is_untouched = false;
        let path = Path::new("/").join(
            entry
                .path()
                .strip_prefix(&layers.files)
                .unwrap_or(entry.path()),
        );
        entries.extend(unheld_around(&path, &held, scope).map(|entry| path_text(&entry)));
    }
    // An earlier one may have gone or become a file of the run's since.
    entries.retain(|entry| {
        let entry = Path::new(entry);
        let exists = copy.layout.place_of(entry).symlink_metadata().is_ok();
        exists && unheld_around(entry, &held, scope).is_some_and(|around| around == entry)
    });

    let is_notable = |entry: &&String| !is_generated(&copy.layout.place_of(Path::new(entry)));
    let notable = entries.iter().filter(is_notable);
    changes.leftovers.notable = notable
        .map(|entry| scope.name_of(Path::new(entry)))
        .collect();
    changes.leftovers.dependency_files = dependency_files;
    changes.leftovers.entries = entries;
    Ok(Some(stock))
}

/// The outermost folder around a path that has nothing of a snapshot in it, or else the path itself.
/// None for what a snapshot holds, and for git's own files.
fn unheld_around(path: &Path, held: &[(&Tracked, Files)], scope: &Scope) -> Option<PathBuf> {
    let (tracked, files) = held
        .iter()
        .rfind(|(tracked, _)| path.starts_with(&tracked.folder))?;
    let relative = path.strip_prefix(&tracked.folder).ok()?;
    let is_unreadable = tracked.after.unreadable.contains(&path_text(relative));
    if relative.iter().any(|part| part == ".git") || (files.contains(relative) && !is_unreadable) {
        return None;
    }
    let holds_nothing = |part: &&Path| {
        let folder = tracked.folder.join(part);
        let has_scope = scope.folders.keys().any(|inner| inner.starts_with(&folder));
        !has_scope && files.inside(part).next().is_none()
    };
    let outermost = relative.ancestors().take_while(holds_nothing).last()?;
    Some(tracked.folder.join(outermost))
}
