//! Writes stored files to disk.

use std::{
    collections::BTreeSet,
    fs::Permissions,
    io::{self, ErrorKind},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::path_of;
use goalpost_support::{Result, text::path_text};
use walkdir::WalkDir;

use crate::{
    snapshot::{is_absence, is_real_folder},
    store::{Files, Mode, Shadow, Version, snapshot_damaged},
};

const OWNER_MAY_ALL: u32 = 0o700;

/// Makes the files of a copy the `wanted` ones. No program may be at work in it.
pub fn overwrite_copy(shadow: &Shadow, present: &Files, wanted: &Files) -> Result<()> {
    let work_tree = &shadow.work_tree;
    let changed = present.differences(wanted);
    let will_go = |path: &Path| changed.contains(path) && !wanted.contains(path);
    // An ignored link could lead the write out of the copy.
    let mut writes = changed.iter().filter(|path| wanted.contains(path));
    if let Some(path) = writes.find(|path| is_blocked(work_tree, path, will_go)) {
        let file = path_text(&shadow.users_folder.join(path));
        let message = phrase!("Something that git ignores is in the way of %{file}.", file);
        let hint = phrase!("Move those changes out of the way, then try again.");
        return Err(Problem::conflict("keep-conflict", message).hint(hint));
    }
    open_folders(work_tree, &changed)?;
    for path in changed.iter().filter(|path| will_go(path)) {
        remove_if_there(&work_tree.join(path))?;
        remove_empty_parents(work_tree, path);
    }
    for (path, version) in wanted.versions() {
        let place = work_tree.join(path);
        if changed.contains(path) {
            make_way_for(&place)?;
            remove_if_there(&place)?;
            write_version(shadow, &place, path, version)?;
        } else if let Mode::File(permissions) = version.mode
            && present.get(path) != Some(version)
        {
            fs::set_permissions(place, Permissions::from_mode(permissions))?;
        }
    }
    Ok(())
}

/// Whether writing a path would destroy something else, such as an ignored file in a folder that has
/// taken its place.
pub fn is_blocked(work_tree: &Path, path: &Path, will_go: impl Fn(&Path) -> bool) -> bool {
    let mut place = PathBuf::new();
    for part in path {
        place.push(part);
        let Ok(found) = work_tree.join(&place).symlink_metadata() else {
            return false;
        };
        if !found.is_dir() {
            return place != path && !will_go(&place);
        }
    }
    WalkDir::new(work_tree.join(path)).into_iter().any(|entry| {
        let Ok(entry) = entry else { return true };
        let inner = entry.path().strip_prefix(work_tree).unwrap_or(entry.path());
        !entry.file_type().is_dir() && !will_go(inner)
    })
}

/// The agent may have left a folder read-only, as Go does with its modules.
fn open_folders(work_tree: &Path, paths: &BTreeSet<PathBuf>) -> Result<()> {
    let above = paths.iter().flat_map(|path| path.ancestors().skip(1));
    for folder in above.collect::<BTreeSet<_>>() {
        let folder = work_tree.join(folder);
        let Ok(found) = folder.symlink_metadata() else {
            continue;
        };
        let mode = found.permissions().mode();
        if mode & OWNER_MAY_ALL != OWNER_MAY_ALL && is_real_folder(&folder) {
            fs::set_permissions(folder, Permissions::from_mode(mode | OWNER_MAY_ALL))?;
        }
    }
    Ok(())
}

pub fn remove_if_there(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if !is_absence(&error) => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn remove_empty_parents(work_tree: &Path, path: &Path) {
    let above = path.ancestors().skip(1);
    for parent in above.take_while(|parent| !parent.as_os_str().is_empty()) {
        let folder = work_tree.join(parent);
        if folder.exists() && fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

/// Makes the folders above a file's place, and removes empty ones that stand in it.
pub fn make_way_for(place: &Path) -> io::Result<()> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    if place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        for folder in WalkDir::new(place).contents_first(true) {
            match fs::remove_dir(folder?.path()) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Nothing may lie at `place`. `path` names the file if its content is damaged.
pub fn write_version(shadow: &Shadow, place: &Path, path: &Path, version: &Version) -> Result<()> {
    let damaged = || snapshot_damaged(&[path_text(path)]);
    match version.mode {
        Mode::Link => {
            let target = shadow.objects.read(&version.id)?.ok_or_else(damaged)?;
            Ok(fs::os::unix::fs::symlink(path_of(&target), place)?)
        }
        Mode::File(permissions) => {
            let mut file = fs::File::create_new(place)?;
            // Before the content, which may be private.
            file.set_permissions(Permissions::from_mode(permissions))?;
            let is_sound = shadow.objects.copy(&version.id, &mut file)?;
            is_sound.then_some(()).ok_or_else(damaged)
        }
    }
}
