//! Carries out a plan on the user's files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::Permissions,
    io::ErrorKind,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::path_of;
use goalpost_support::{Result, text::path_text};
use walkdir::WalkDir;

use super::file_plan::FilePlan;
use crate::{
    snapshot::{Unheld, is_real_folder},
    store::{Files, Mode, Shadow, Version, snapshot_damaged},
};

/// A file is written under this name and then renamed, so that it is never half there. The name is
/// fixed, so that the next attempt clears what a killed one left.
pub const DRAFT: &str = ".goalpost-restoring";
const OWNER_MAY_ALL: u32 = 0o700;

/// Makes the files of a copy that no agent has touched yet the `wanted` ones.
pub fn overwrite_copy(shadow: &Shadow, present: &Files, wanted: &Files) -> Result<()> {
    let plan = FilePlan::new(present, wanted, present, |_| false);
    // An ignored link could lead the write out of the copy.
    if let Some(path) = plan
        .writes
        .paths()
        .find(|path| plan.is_blocked(&shadow.work_tree, path))
    {
        let file = path_text(&shadow.users_folder.join(path));
        let message = phrase!("Something that git ignores is in the way of %{file}.", file);
        let hint = phrase!("Move those changes out of the way, then try again.");
        return Err(Problem::conflict("keep-conflict", message).hint(hint));
    }
    carry_out(&plan, shadow, &Unheld::default(), &BTreeMap::new())
}

/// `drafts` has the files that are already written, by the path that each is for.
pub fn carry_out(
    plan: &FilePlan,
    shadow: &Shadow,
    unheld: &Unheld,
    drafts: &BTreeMap<PathBuf, PathBuf>,
) -> Result<()> {
    let work_tree = shadow.work_tree.as_path();
    let changed: Vec<&Path> = plan
        .touched()
        .chain(&plan.spared)
        .map(PathBuf::as_path)
        .collect();
    open_folders(work_tree, &changed)?;
    unheld.move_back(work_tree, &changed)?;
    for path in &plan.deletions {
        remove_if_there(&work_tree.join(path))?;
    }
    for path in plan.deletions.union(&plan.spared) {
        remove_empty_parents(work_tree, path);
    }
    for (path, version) in plan.writes.versions() {
        match drafts.get(path) {
            Some(draft) => put_in_place(draft, &work_tree.join(path))?,
            None => write_file(shadow, &work_tree.join(path), version)?,
        }
    }
    for (path, permissions) in &plan.permissions {
        fs::set_permissions(work_tree.join(path), Permissions::from_mode(*permissions))?;
    }
    Ok(())
}

/// The agent may have left a folder read-only, as Go does with its modules.
fn open_folders(work_tree: &Path, paths: &[&Path]) -> Result<()> {
    let mut folders = BTreeSet::new();
    for path in paths {
        folders.extend(path.ancestors().skip(1));
    }
    for folder in folders {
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
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

fn remove_empty_parents(work_tree: &Path, path: &Path) {
    for parent in path.ancestors().skip(1) {
        if parent.as_os_str().is_empty() {
            return;
        }
        let folder = work_tree.join(parent);
        if folder.exists() && fs::remove_dir(folder).is_err() {
            return;
        }
    }
}

fn write_file(shadow: &Shadow, place: &Path, version: &Version) -> Result<()> {
    let draft = place.with_file_name(DRAFT);
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    remove_if_there(&draft)?;
    match write_draft(shadow, &draft, version) {
        Ok(true) => {}
        failure => {
            remove_if_there(&draft)?;
            failure?;
            return Err(snapshot_damaged(&[path_text(place)]));
        }
    }
    put_in_place(&draft, place)
}

fn put_in_place(draft: &Path, place: &Path) -> Result<()> {
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    if place.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        // By now it holds nothing but empty folders. If it does, this fails.
        for folder in WalkDir::new(place)
            .contents_first(true)
            .into_iter()
            .flatten()
        {
            fs::remove_dir(folder.path())?;
        }
    }
    Ok(fs::rename(draft, place)?)
}

/// Returns whether the version's object is sound.
pub fn write_draft(shadow: &Shadow, draft: &Path, version: &Version) -> Result<bool> {
    match version.mode {
        Mode::Link => {
            let Some(target) = shadow.objects.read(&version.id)? else {
                return Ok(false);
            };
            fs::os::unix::fs::symlink(path_of(&target), draft)?;
            Ok(true)
        }
        Mode::File(permissions) => {
            let mut file = fs::File::create(draft)?;
            // Before the content, which may be private.
            file.set_permissions(Permissions::from_mode(permissions))?;
            shadow.objects.copy(&version.id, &mut file)
        }
    }
}
