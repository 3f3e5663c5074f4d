//! Replaces files that the user may be saving at the same moment.
//!
//! A file is never overwritten. It changes places with its new version, and is then compared with
//! what was expected. If it differs, it goes back. It is removed only once it is known to hold
//! nothing new.

use std::{
    collections::BTreeMap,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_support::Result;
use rustix::{
    fs::{CWD, RenameFlags, renameat_with},
    io::Errno,
};

use super::{file_merge::Step, rescue::Rescue};
use crate::{
    file_writing::{make_way_for, remove_empty_parents, remove_if_there, write_version},
    snapshot::{is_absence, is_real_folder, version_of},
    store::{Shadow, Version, blob_id},
};

/// The names are fixed, so that the next attempt finds what a killed one left.
const DRAFT: &str = ".goalpost-restoring";
/// Unlike a draft, such a file may be the user's.
const SWAPPED: &str = ".goalpost-swapped";

/// Dropping it removes the drafts that are still there.
pub struct Swap<'a> {
    shadow: &'a Shadow,
    writes: &'a BTreeMap<PathBuf, Step>,
    rescue: Rescue,
    written: &'a mut BTreeMap<PathBuf, Step>,
    drafts: BTreeMap<&'a Path, PathBuf>,
    /// Each file that lies aside, with its own path and the version that may be thrown away.
    aside: Vec<(PathBuf, &'a Path, &'a Version)>,
}

impl<'a> Swap<'a> {
    /// Writes the drafts. Each step that is made later is added to `written`.
    pub fn prepare(
        shadow: &'a Shadow,
        writes: &'a BTreeMap<PathBuf, Step>,
        rescue: Rescue,
        written: &'a mut BTreeMap<PathBuf, Step>,
    ) -> Result<Self> {
        let mut swap = Self {
            shadow,
            writes,
            rescue,
            written,
            drafts: BTreeMap::new(),
            aside: Vec::new(),
        };
        for (path, step) in writes {
            let Some(version) = &step.to else { continue };
            // No folder is made yet. The nearest one that exists is on the same file system.
            let folder = folders_above(shadow, path).find(|folder| is_real_folder(folder));
            let folder = folder.unwrap_or_else(|| shadow.work_tree.clone());
            let draft = folder.join(name_for(DRAFT, path));
            swap.drafts.insert(path, draft.clone());
            write_version(shadow, &draft, path, version)?;
        }
        Ok(swap)
    }

    pub fn carry_out(mut self) -> Result<()> {
        // First, since a file may come to stand where a folder was.
        let deleted = self.make_steps(|step| step.to.is_none());
        self.clear_aside().and(deleted)?;
        for (path, _) in self.writes.iter().filter(|(_, step)| step.to.is_none()) {
            remove_empty_parents(&self.shadow.work_tree, path);
        }
        let replaced = self.make_steps(|step| step.to.is_some());
        self.clear_aside().and(replaced)
    }

    fn make_steps(&mut self, is_due: fn(&Step) -> bool) -> Result<()> {
        for (path, step) in self.writes.iter().filter(|(_, step)| is_due(step)) {
            let place = self.shadow.work_tree.join(path);
            let made = match (&step.from, &step.to) {
                (Some(old), Some(new)) => self.replace(path, &place, old, new),
                (Some(old), None) => self.delete(path, &place, old),
                (None, _) => make_way_for(&place)
                    .and_then(|()| move_if_free(&self.drafts[path.as_path()], &place)),
            };
            match made {
                Ok(true) => _ = self.written.insert(path.clone(), step.clone()),
                Err(error) if !is_absence(&error) => {
                    let message = format!("{}: {error}", place.display());
                    return Err(io::Error::new(error.kind(), message).into());
                }
                // The user was quicker.
                _ => {}
            }
        }
        Ok(())
    }

    fn replace(
        &mut self,
        path: &'a Path,
        place: &Path,
        old: &'a Version,
        new: &'a Version,
    ) -> io::Result<bool> {
        let aside = place.with_file_name(name_for(SWAPPED, path));
        fs::rename(&self.drafts[path], &aside)?;
        self.aside.push((aside.clone(), path, new));
        let last = self.aside.len() - 1;
        exchange(&aside, place)?;
        if version_of(&aside).as_ref() == Some(old) {
            self.aside[last].2 = old;
            return Ok(true);
        }
        exchange(&aside, place)?;
        Ok(false)
    }

    fn delete(&mut self, path: &'a Path, place: &Path, old: &'a Version) -> io::Result<bool> {
        let aside = place.with_file_name(name_for(SWAPPED, path));
        fs::rename(place, &aside)?;
        self.aside.push((aside.clone(), path, old));
        if version_of(&aside).as_ref() == Some(old) {
            return Ok(true);
        }
        move_if_free(&aside, place)?;
        Ok(false)
    }

    /// A program that had a file open may have written to it since it was moved.
    fn clear_aside(&mut self) -> Result<()> {
        for (file, path, known) in self.aside.drain(..) {
            if version_of(&file).is_none_or(|found| found.id != known.id) {
                self.rescue.copy(&file, path)?;
            }
            remove_if_there(&file)?;
        }
        Ok(())
    }
}

impl Drop for Swap<'_> {
    fn drop(&mut self) {
        for draft in self.drafts.values() {
            let _ = remove_if_there(draft);
        }
    }
}

pub fn clear_after_kill<'a>(
    shadow: &Shadow,
    paths: impl Iterator<Item = &'a PathBuf>,
    rescue: &Rescue,
) -> Result<()> {
    for path in paths {
        for folder in folders_above(shadow, path) {
            let _ = remove_if_there(&folder.join(name_for(DRAFT, path)));
        }
        let place = shadow.work_tree.join(path);
        let aside = place.with_file_name(name_for(SWAPPED, path));
        if let Some(found) = version_of(&aside) {
            if !shadow.objects.verify(&found.id)? {
                rescue.copy(&aside, path)?;
            }
            remove_if_there(&aside)?;
        }
    }
    Ok(())
}

fn name_for(purpose: &str, path: &Path) -> String {
    format!("{purpose}-{}", blob_id(path.as_os_str().as_bytes()))
}

/// The nearest first.
fn folders_above(shadow: &Shadow, path: &Path) -> impl Iterator<Item = PathBuf> {
    let above = path.ancestors().skip(1);
    above.map(|above| shadow.work_tree.join(above))
}

/// What a file system such as NFS answers to a rename with flags.
fn is_unsupported(error: Errno) -> bool {
    [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP].contains(&error)
}

fn exchange(aside: &Path, place: &Path) -> io::Result<()> {
    match renameat_with(CWD, aside, CWD, place, RenameFlags::EXCHANGE) {
        Err(error) if is_unsupported(error) => {
            let new = aside.with_added_extension("new");
            fs::rename(aside, &new)?;
            if let Err(error) = fs::rename(place, aside) {
                return fs::rename(new, aside).and(Err(error));
            }
            fs::rename(new, place)
        }
        exchanged => Ok(exchanged?),
    }
}

/// False if something lies at `place`.
fn move_if_free(file: &Path, place: &Path) -> io::Result<bool> {
    match renameat_with(CWD, file, CWD, place, RenameFlags::NOREPLACE) {
        Ok(()) => Ok(true),
        Err(Errno::EXIST) => Ok(false),
        Err(error) if !is_unsupported(error) => Err(error.into()),
        Err(_) if place.symlink_metadata().is_ok() => Ok(false),
        Err(_) => fs::rename(file, place).map(|()| true),
    }
}

#[cfg(test)]
mod tests {
    use goalpost_sandbox::Stop;
    use goalpost_support::RunId;
    use goalpost_testing::Folder;

    use super::*;
    use crate::store::{Batch, Kind};

    #[test]
    fn a_file_that_is_saved_after_the_plan_is_neither_replaced_nor_deleted() {
        let root = Folder::temporary();
        let project = root.folder("project");
        let run = RunId::from("run");
        let shadow = Shadow::open(&root.at("shadow"), project.path(), &run, &Stop::default());
        let shadow = shadow.unwrap();
        project.shell("for name in calm replaced deleted; do printf old > $name; done");
        let old = version_of(&project.at("calm"));
        let mut batch = Batch::new(&shadow);
        let id = batch.add_bytes(Kind::Blob, b"new").unwrap();
        batch.finish(&[]).unwrap();
        let new = old.clone().map(|old| Version { id, ..old });
        let writes = [
            ("calm", &old, &new),
            ("replaced", &old, &new),
            ("deleted", &old, &None),
            ("added", &None, &new),
        ];
        let writes = BTreeMap::from(writes.map(|(name, from, to)| {
            let (from, to) = (from.clone(), to.clone());
            (PathBuf::from(name), Step { from, to })
        }));
        let mut written = BTreeMap::new();
        let rescue = Rescue::new(&root.at("rescued"), ".");
        let swap = Swap::prepare(&shadow, &writes, rescue, &mut written).unwrap();

        project.shell("for name in replaced deleted added; do printf saved > $name; done");
        swap.carry_out().unwrap();

        assert_eq!(written.into_keys().collect::<Vec<_>>(), [Path::new("calm")]);
        assert_eq!(project.read("calm"), "new");
        for name in ["replaced", "deleted", "added"] {
            assert_eq!(project.read(name), "saved", "{name}");
        }
        assert_eq!(project.path().read_dir().unwrap().count(), 4);
    }
}
