//! One repository of a run: as it was, and as the run left it.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use goalpost_model::{run::path_in_project, scope::Access};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, RunId, now, text::path_text};
use serde::{Deserialize, Serialize};

use super::{
    copy_listing::later_look,
    hashing::is_real_folder,
    index::Index,
    look::{Earlier, Look, folder_gone},
    origin::Origin,
    stored::Snapshot,
    unheld::Unheld,
};
use crate::store::{Batch, Files, ObjectId, Shadow, Snapshots, changed_files};

/// After a crash, a file written this long after the run's last event is taken for the user's.
const UNHEARD_WORK_MS: i64 = 10_000;
const LARGEST_GLANCED_FILE: u64 = 1024 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracked {
    pub folder: PathBuf,
    pub name: String,
    /// A read-only repository is watched only where nothing keeps the agent out of it.
    pub access: Access,
    #[serde(rename = "ignored")]
    pub unheld: Unheld,
    /// In a copy: the inner repositories, and the parts that have snapshots of their own.
    #[serde(default)]
    pub apart: Unheld,
    pub before: Snapshot,
    pub after: Snapshot,
    /// The files when the latest follow-up began.
    #[serde(default)]
    pub at_follow_up: Option<ObjectId>,
    /// Files in which the user's edits are mixed with the run's.
    pub contested: BTreeSet<String>,
    /// Contested files as the user had them when the run went on, which may overwrite them.
    #[serde(default)]
    pub users_versions: BTreeMap<String, ObjectId>,
    /// When the first snapshot was taken. Absent in older records, whose `unheld` has only what git
    /// ignored.
    #[serde(default)]
    pub began_at: Option<i64>,
    /// Git works, but no longer has the commit that the run began at.
    #[serde(default)]
    pub history_is_lost: bool,
    #[serde(default)]
    pub coverage: Coverage,
    /// The runs whose unkept work is part of `before`, the first one first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub predecessors: Vec<Predecessor>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predecessor {
    pub run: RunId,
    /// What it started from.
    pub before: Snapshot,
}

/// What the snapshots are taken of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    /// The user's folder, with what git knows of it.
    #[default]
    Repository,
    /// The files of the folder's place in the run's copy. It has no origin if git did not cover it.
    Copy { origin: Option<Origin> },
    /// Only the files in the user's folder that keeping a copy has changed.
    KeptFiles,
}

impl Coverage {
    pub fn copy_of(folder: &Path, stop: &Stop) -> Result<Self> {
        Origin::of(folder, stop).map(|origin| Self::Copy { origin })
    }
}

/// The files of both snapshots.
pub struct Sides {
    pub before: Files,
    pub after: Files,
    /// Files of inner repositories that an older record took for new, because their `.git` was
    /// removed. They are in the tree of the later snapshot, but are left out of `after`.
    pub mistaken: Files,
}

impl Tracked {
    /// Takes the first snapshot. `unheld` has what git ignores.
    pub fn start(
        shadow: &Shadow,
        name: String,
        access: Access,
        mut unheld: Unheld,
    ) -> Result<Self> {
        let began_at = now();
        let mut look = Look::take(shadow, &unheld, Earlier::default())?;
        let before = look.store(shadow)?;
        unheld.add_the_rest(&shadow.work_tree, &look.files, &shadow.stop)?;
        Ok(Self {
            unheld,
            began_at: Some(began_at),
            ..Self::unchanged(shadow, name, access, before)
        })
    }

    pub fn unchanged(shadow: &Shadow, name: String, access: Access, start: Snapshot) -> Self {
        Self {
            folder: shadow.users_folder.clone(),
            name,
            access,
            unheld: Unheld::default(),
            apart: Unheld::default(),
            before: start.clone(),
            after: start,
            at_follow_up: None,
            contested: BTreeSet::new(),
            users_versions: BTreeMap::new(),
            began_at: Some(now()),
            history_is_lost: false,
            coverage: Coverage::Repository,
            predecessors: Vec::new(),
        }
    }

    /// A change to some files of the user's folder, which is yet to be made.
    pub fn only_these_files(
        &self,
        before: &Files,
        after: &Files,
        batch: &mut Batch,
    ) -> Result<Self> {
        Ok(Self {
            unheld: Unheld::default(),
            before: Snapshot::of_files(before, batch)?,
            after: Snapshot::of_files(after, batch)?,
            began_at: Some(now()),
            coverage: Coverage::KeptFiles,
            predecessors: Vec::new(),
            ..self.clone()
        })
    }

    pub fn is_in_copy(&self) -> bool {
        matches!(self.coverage, Coverage::Copy { .. })
    }

    pub fn origin(&self) -> Option<&Origin> {
        match &self.coverage {
            Coverage::Copy { origin } => origin.as_ref(),
            Coverage::Repository | Coverage::KeptFiles => None,
        }
    }

    /// The shadow, for looking at the files where the run has them.
    pub fn open_at_work(&self, snapshots: &Snapshots, stop: &Stop) -> Result<Shadow> {
        if self.is_in_copy() {
            return snapshots.open_in_copy(&self.folder, stop);
        }
        snapshots
            .clone()
            .stopped_by(stop)
            .open_stoppable(&self.folder)
    }

    /// Takes the snapshot that the work so far ends with.
    pub fn close(&mut self, shadow: &Shadow, last_heard: Option<i64>) -> Result<()> {
        if shadow
            .copy
            .as_ref()
            .is_some_and(|copy| !copy.manifest().exists())
        {
            // Somebody has removed the copy. The last snapshot is all that is left of it.
            return Ok(());
        }
        let mut look = self.look(shadow)?;
        self.after = look.store(shadow)?;
        if let Some(last_heard) = last_heard.filter(|_| !self.is_in_copy()) {
            for path in self.before.files(shadow)?.differences(&look.files) {
                self.contest_if_written_after(&path, last_heard + UNHEARD_WORK_MS);
            }
        }
        if let (Some(before), Some(after)) = (&self.before.git, &self.after.git)
            && before.commit != after.commit
            && let Some(commit) = &before.commit
        {
            let found = shadow
                .users_git()
                .ask(&["cat-file", "-e", &commit.to_string()], &[]);
            self.history_is_lost |= matches!(found, Ok(None));
        }
        Ok(())
    }

    /// Like `close`, for work that goes on. A large file may be a growing log, and is left as it was.
    pub fn glance(&mut self, shadow: &Shadow) -> Result<()> {
        let mut look = self.look(shadow)?;
        look.git = None;
        let earlier = self.after.files(shadow)?;
        for path in earlier.differences(&look.files) {
            let file = shadow.work_tree.join(&path).symlink_metadata();
            if file.is_ok_and(|file| file.len() > LARGEST_GLANCED_FILE) {
                look.files.take_from(&earlier, &path);
            }
        }
        if look.files != earlier {
            self.after = look.store(shadow)?;
        }
        Ok(())
    }

    fn contest_if_written_after(&mut self, path: &Path, time: i64) {
        let file = self.folder.join(path).symlink_metadata();
        if file.is_ok_and(|file| file.ctime() > time / 1000) {
            self.contested.insert(path_text(path));
        }
    }

    pub fn sides(&self, shadow: &Shadow) -> Result<Sides> {
        let mut sides = Sides {
            before: self.before.files(shadow)?,
            after: self.after.files(shadow)?,
            mistaken: Files::default(),
        };
        if self.began_at.is_none() {
            self.set_mistaken_files_aside(shadow, &mut sides)?;
        }
        Ok(sides)
    }

    fn set_mistaken_files_aside(&self, shadow: &Shadow, sides: &mut Sides) -> Result<()> {
        let mut added = sides.before.differences(&sides.after);
        added.retain(|path| !sides.before.contains(path));
        let index = match &self.before.git {
            Some(git) if !added.is_empty() => Index::load(shadow, &git.index)?,
            _ => Index::default(),
        };
        let was_repository = |folder: &Path| {
            self.before.nested.contains(&path_text(folder)) || index.is_submodule(folder)
        };
        for path in added {
            let lies_in_one = path.ancestors().skip(1).any(was_repository);
            if lies_in_one && let Some(version) = sides.after.remove(&path) {
                sides.mistaken.insert(path, version);
            }
        }
        Ok(())
    }

    /// The files that the run has changed.
    pub fn changed_paths(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>> {
        if self.began_at.is_none() {
            let sides = self.sides(shadow)?;
            return Ok(sides.before.differences(&sides.after));
        }
        Ok(changed_files(shadow, &self.before.tree, &self.after.tree)?
            .into_keys()
            .collect())
    }

    /// The files that either snapshot has.
    pub fn known_paths(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>> {
        let mut paths = self.before.paths(shadow)?;
        paths.extend(changed_files(shadow, &self.before.tree, &self.after.tree)?.into_keys());
        Ok(paths)
    }

    pub fn look(&self, shadow: &Shadow) -> Result<Look> {
        let files = self.known_paths(shadow)?;
        match &self.coverage {
            Coverage::Repository => self.look_at_repository(shadow, files),
            Coverage::KeptFiles if !is_real_folder(&self.folder) => Err(folder_gone(&self.folder)),
            Coverage::KeptFiles => Look::at_paths(shadow, files),
            Coverage::Copy { origin } => {
                let mut look =
                    later_look(shadow, origin.as_ref(), &self.unheld, &self.apart, files)?;
                if !look.unreadable.is_empty() {
                    // Keeping would otherwise delete the user's files.
                    let earlier = self.after.files(shadow)?;
                    for name in &look.unreadable {
                        look.files.take_from(&earlier, Path::new(name));
                    }
                }
                Ok(look)
            }
        }
    }

    fn look_at_repository(&self, shadow: &Shadow, files: BTreeSet<PathBuf>) -> Result<Look> {
        let earlier = Earlier {
            files,
            nested: self
                .before
                .nested
                .union(&self.after.nested)
                .cloned()
                .collect(),
            was_repository: self.before.git.is_some(),
        };
        Look::take(shadow, &self.unheld, earlier)
    }

    pub fn has_changed_files(&self) -> bool {
        self.before.tree != self.after.tree
    }

    /// Whether undo has anything to do.
    pub fn has_changed(&self) -> bool {
        if self.has_changed_files() || !self.before.has_the_same_permissions(&self.after) {
            return true;
        }
        match (&self.before.git, &self.after.git) {
            (Some(before), Some(after)) => !self.history_is_lost && before.is_changed_in(after),
            _ => false,
        }
    }

    /// Of the repositories that are now `nested` in this one, those that were made during the run.
    pub fn new_repositories(&self, nested: &BTreeSet<String>) -> Vec<PathBuf> {
        let new = nested.difference(&self.before.nested);
        new.map(|name| self.folder.join(name)).collect()
    }

    /// A file as users see it.
    pub fn name_of(&self, path: &Path) -> String {
        path_in_project(&self.name, &path_text(path))
    }

    /// What the shadow must keep for diff and undo.
    pub fn objects(&self) -> Vec<ObjectId> {
        let mut objects = self.before.objects();
        objects.extend(self.after.objects());
        objects.extend(self.at_follow_up.clone());
        for predecessor in &self.predecessors {
            objects.extend(predecessor.before.objects());
        }
        objects.extend(self.users_versions.values().cloned());
        objects
    }
}
