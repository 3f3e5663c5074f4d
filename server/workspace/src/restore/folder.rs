//! Plans each pass over one of the user's folders, and remembers what was written there.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    path::{Path, PathBuf},
};

use goalpost_model::run::path_in_project;
use goalpost_support::{Result, text::path_text};

use super::{
    file_merge::{Side, Step, merge_steps},
    kept_files::{Direction, KeptFiles, steps_in},
    rescue::Rescue,
    swap::{self, Swap},
};
use crate::{
    file_writing::is_blocked,
    snapshot::{Scan, folder_gone, is_real_folder},
    store::{Files, Shadow, Snapshots},
};

/// What happens where the user has changed the same lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Refuse,
    /// That file stays as it is.
    Leave,
    /// The user's version is rescued first, and the opposite step brings it back.
    Overwrite,
}

pub struct FolderRestore {
    shadow: Shadow,
    name: String,
    steps: BTreeMap<PathBuf, Vec<Step>>,
    /// They overlap, whatever a merge says.
    mixed: BTreeSet<String>,
    written: BTreeMap<PathBuf, Step>,
    overwritten: BTreeSet<PathBuf>,
}

/// What is to happen to the files as they are now.
#[derive(Default)]
pub struct Pass {
    pub writes: BTreeMap<PathBuf, Step>,
    /// Those with an overlap, by what is done about it.
    pub refused: BTreeSet<PathBuf>,
    pub left: BTreeSet<PathBuf>,
    overwritten: BTreeSet<PathBuf>,
    /// Writing them would destroy something that cannot be rescued.
    pub blocked: BTreeSet<PathBuf>,
    pub damaged: BTreeSet<PathBuf>,
}

impl FolderRestore {
    pub fn open_all(
        all: &[KeptFiles],
        snapshots: &Snapshots,
        direction: Direction,
    ) -> Result<Vec<Self>> {
        let names: BTreeMap<_, _> = all.iter().map(|kept| (&kept.folder, &kept.name)).collect();
        let mut folders = Vec::new();
        for (folder, name) in names {
            let shadow = snapshots.open(folder)?;
            let undone = all
                .iter()
                .filter(|kept| kept.folder == *folder && direction == Direction::Undo);
            folders.push(Self {
                name: name.clone(),
                steps: steps_in(&shadow, all, direction)?,
                mixed: undone.flat_map(|kept| kept.mixed.clone()).collect(),
                written: BTreeMap::new(),
                overwritten: BTreeSet::new(),
                shadow,
            });
        }
        Ok(folders)
    }

    pub fn name_of(&self, path: &Path) -> String {
        path_in_project(&self.name, &path_text(path))
    }

    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.shadow.work_tree.join(path)
    }

    pub fn clear_after_kill(&self, rescue_folder: &Path) -> Result<()> {
        let rescue = Rescue::new(rescue_folder, &self.name);
        swap::clear_after_kill(&self.shadow, self.steps.keys(), &rescue)
    }

    pub fn plan(&self, overlap: Overlap) -> Result<Pass> {
        let shadow = &self.shadow;
        // Behind a link no file would be seen.
        if !is_real_folder(&shadow.work_tree) {
            return Err(folder_gone(&shadow.work_tree));
        }
        let mut now = Scan::at_paths(shadow, self.steps.keys().cloned().collect())?;
        now.store(shadow)?;
        let mut pass = Pass::default();
        for (path, steps) in &self.steps {
            let present = now.files.get(path);
            let written = self.written.get(path);
            if written.is_some_and(|written| written.to.as_ref() == present) {
                continue;
            }
            if now.unreadable.contains(&path_text(path)) {
                pass.blocked.insert(path.clone());
                continue;
            }
            let merged = merge_steps(shadow, steps, present, Side::Change)?;
            if merged.version.as_ref() == present {
                continue;
            }
            if merged.has_overlap || self.mixed.contains(&path_text(path)) {
                // What the user saves after the write is their next edit.
                match written.map_or(overlap, |_| Overlap::Leave) {
                    Overlap::Refuse => pass.refused.insert(path.clone()),
                    Overlap::Overwrite => pass.overwritten.insert(path.clone()),
                    Overlap::Leave => {
                        pass.left.insert(path.clone());
                        continue;
                    }
                };
            }
            let (from, to) = (present.cloned(), merged.version);
            pass.writes.insert(path.clone(), Step { from, to });
        }
        self.find_obstacles(&mut pass)?;
        Ok(pass)
    }

    fn find_obstacles(&self, pass: &mut Pass) -> Result<()> {
        let will_go = |path: &Path| pass.writes.get(path).is_some_and(|step| step.to.is_none());
        for (path, step) in &pass.writes {
            let Some(version) = &step.to else { continue };
            if !self.shadow.objects.verify(&version.id)? {
                pass.damaged.insert(path.clone());
            }
            if is_blocked(&self.shadow.work_tree, path, will_go) {
                pass.blocked.insert(path.clone());
            }
        }
        Ok(())
    }

    /// Changes none of the user's files yet.
    pub fn prepare<'a>(&'a mut self, pass: &'a Pass, rescue_folder: &Path) -> Result<Swap<'a>> {
        let rescue = Rescue::new(rescue_folder, &self.name);
        for path in &pass.overwritten {
            rescue.copy(&self.place_of(path), path)?;
            // Between two keeps of one run, the user had a version of their own.
            let earlier = self.steps[path].iter().rev().skip(1);
            for version in earlier.filter_map(|step| step.to.as_ref()) {
                rescue.copy_stored(&self.shadow, &version.id, path)?;
            }
        }
        self.overwritten.extend(pass.overwritten.iter().cloned());
        Swap::prepare(&self.shadow, &pass.writes, rescue, &mut self.written)
    }

    pub fn has_written(&self) -> bool {
        !self.written.is_empty()
    }

    /// From now on the passes take back what was written. False if nothing was.
    pub fn turn_back(&mut self) -> bool {
        let written = mem::take(&mut self.written).into_iter();
        self.steps = written
            .map(|(path, step)| (path, vec![step.reversed()]))
            .collect();
        self.mixed.clear();
        !self.steps.is_empty()
    }

    /// Has the opposite step bring back the user's lines that were overwritten. Returns those files.
    pub fn note_overwritten(
        &self,
        all: &mut Vec<KeptFiles>,
        direction: Direction,
    ) -> Result<Vec<PathBuf>> {
        let mut paths = self.overwritten.clone();
        paths.retain(|path| self.written.contains_key(path));
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let side = |version_in: fn(&Step) -> &Option<_>| -> Files {
            let version = |path: &PathBuf| version_in(&self.written[path]).clone();
            let files = paths.iter();
            files
                .filter_map(|path| Some((path.clone(), version(path)?)))
                .collect()
        };
        let (users, written) = (side(|step| &step.from), side(|step| &step.to));
        let forced = match direction {
            Direction::Undo => KeptFiles::store(&self.shadow, &self.name, &written, &users)?,
            Direction::Redo => KeptFiles::store(&self.shadow, &self.name, &users, &written)?,
        };
        let mut updated = all.clone();
        for kept in &mut updated {
            if kept.folder == forced.folder {
                *kept = kept.without(&paths, &self.shadow)?;
            }
        }
        // The next undo would take the user's lines out again, so it asks too.
        let mixed = paths.iter().filter(|_| direction == Direction::Undo);
        updated.push(KeptFiles {
            mixed: mixed.map(|path| path_text(path)).collect(),
            ..forced
        });
        *all = updated;
        Ok(paths.iter().map(|path| self.place_of(path)).collect())
    }
}
