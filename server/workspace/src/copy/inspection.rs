//! Goes through a copy after the work, to see what its snapshots do not show.

use std::path::{Path, PathBuf};

use goalpost_support::{Result, text::path_text};

use super::{
    carrying::place_seen,
    copies::Copies,
    pictures::pictures_among,
    private_copy::{DiskSurvey, PrivateCopy},
    submodules::moved_submodules,
    uncommitted_work::PutBack,
};
use crate::{
    changes::Changes,
    generated::{is_generated, is_made_by_tool, lists_dependencies},
    scope::Scope,
    snapshot::Tracked,
    store::{Files, Snapshots, changed_files},
};

pub struct Inspection {
    /// Apart from what it shares with the user's folders.
    pub bytes: u64,
    /// Whether nothing at all was written, so that the copy could be made again as it is.
    pub is_untouched: bool,
    /// Those that the agent or a check has made, each with its name, the newest first.
    pub pictures: Vec<(String, PathBuf)>,
}

/// Also notes the leftovers in `changes`. None if the run has no copy.
pub fn inspect_copy(
    copies: &Copies,
    snapshots: &Snapshots,
    scope: &Scope,
    changes: &mut Changes,
) -> Result<Option<Inspection>> {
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

    let DiskSurvey {
        bytes,
        written,
        written_by_checks,
        ..
    } = copy.survey(copy.layout.folder());
    let pictures = pictures_among(
        written.iter().chain(&written_by_checks),
        &copy.layout,
        scope,
    );
    let files = copy.layout.layers().files;
    let written: Vec<PathBuf> = written
        .iter()
        .filter_map(|place| Some(Path::new("/").join(place.strip_prefix(&files).ok()?)))
        // Merely asking git for the status renews the index.
        .filter(|path| !path.ends_with(".git/index"))
        .collect();
    let mut entries = std::mem::take(&mut changes.leftovers.entries);
    let is_untouched = !changes.has_changed_files() && entries.is_empty() && written.is_empty();
    let mut new_sources = std::mem::take(&mut changes.leftovers.new_sources);
    changes.leftovers.references.clear();
    for path in &written {
        let reference = reference_set_aside(&copy.layout.place_of(path));
        changes.leftovers.references.extend(reference);
        if let Some(entry) = ignored_entry_around(path, &held, scope) {
            let [file, top] = [path, &entry].map(|path| copy.layout.place_of(path));
            if path.symlink_metadata().is_err() && !is_made_by_tool(&file, &top) {
                new_sources.insert(path_text(path));
            }
            entries.insert(path_text(&entry));
        }
    }
    // An earlier one may have gone or become a file of the run's since.
    entries.retain(|entry| {
        let entry = Path::new(entry);
        let exists = copy.layout.place_of(entry).symlink_metadata().is_ok();
        exists && ignored_entry_around(entry, &held, scope).is_some_and(|around| around == entry)
    });

    new_sources.retain(|file| {
        let exists = place_seen(&copy.layout, Path::new(file)).is_some();
        exists && ignored_entry_around(Path::new(file), &held, scope).is_some()
    });

    let is_notable = |entry: &&String| {
        let has_source = new_sources
            .iter()
            .any(|file| Path::new(file).starts_with(entry));
        has_source || !is_generated(&copy.layout.place_of(Path::new(entry)))
    };
    let notable = entries.iter().filter(is_notable);
    changes.leftovers.notable = notable
        .map(|entry| scope.name_of(Path::new(entry)))
        .collect();
    changes.leftovers.dependency_files = dependency_files;
    changes.leftovers.entries = entries;
    changes.leftovers.new_sources = new_sources;
    for name in moved_submodules(&copy, snapshots, changes)? {
        if !changes.leftovers.moved_submodules.contains(&name) {
            changes.leftovers.moved_submodules.push(name);
        }
    }
    let put_back = PutBack::so_far(&copy);
    changes.leftovers.put_back = put_back.files.into_iter().collect();
    changes.leftovers.not_put_back.extend(put_back.unmergeable);
    changes.conflicted.extend(put_back.conflicts);
    Ok(Some(Inspection {
        bytes,
        is_untouched,
        pictures,
    }))
}

/// Its name, if a file in a git folder is the stash or a branch that is not checked out.
pub(super) fn reference_set_aside(file: &Path) -> Option<String> {
    let git_folder = file.ancestors().find(|above| above.ends_with(".git"))?;
    let name = file.strip_prefix(git_folder).ok()?.to_str()?;
    if name == "refs/stash" {
        return Some("stash".to_owned());
    }
    let branch = name.strip_prefix("refs/heads/")?;
    // Only a regular file, since opening a pipe would wait for ever.
    let head = Some(git_folder.join("HEAD")).filter(|head| head.is_file())?;
    let is_checked_out = fs_err::read_to_string(head)
        .ok()?
        .trim_end()
        .ends_with(name);
    (!is_checked_out).then(|| branch.to_owned())
}

/// The outermost folder around a path that has nothing of a snapshot in it, or else the path itself.
/// None for what a snapshot holds, and for git's own files.
pub(super) fn ignored_entry_around(
    path: &Path,
    held: &[(&Tracked, Files)],
    scope: &Scope,
) -> Option<PathBuf> {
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
