//! One repository of a run: as it was, and as the run left it.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use goalpost_model::{run::path_in_project, scope::Access};
use goalpost_support::{Result, now, text::path_text};
use serde::{Deserialize, Serialize};

use super::{
    index::Index,
    look::{Earlier, Look},
    stored::Snapshot,
    unheld::Unheld,
};
use crate::store::{Files, ObjectId, Shadow};

/// After a crash, a file written this long after the run's last event is taken for the user's.
const UNHEARD_WORK_MS: i64 = 10_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracked {
    pub folder: PathBuf,
    pub name: String,
    /// A read-only repository is watched only where nothing keeps the agent out of it.
    pub access: Access,
    #[serde(rename = "ignored")]
    pub unheld: Unheld,
    pub before: Snapshot,
    pub after: Snapshot,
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
            folder: shadow.work_tree.clone(),
            name,
            access,
            unheld,
            after: before.clone(),
            before,
            contested: BTreeSet::new(),
            users_versions: BTreeMap::new(),
            began_at: Some(began_at),
            history_is_lost: false,
        })
    }

    /// Takes the snapshot that the work so far ends with.
    pub fn close(&mut self, shadow: &Shadow, last_heard: Option<i64>) -> Result<()> {
        let sides = self.sides(shadow)?;
        let mut look = self.look(shadow, &sides)?;
        self.after = look.store(shadow)?;
        if let Some(last_heard) = last_heard {
            for path in sides.before.differences(&look.files) {
                self.contest_if_written_after(&path, last_heard + UNHEARD_WORK_MS);
            }
        }
        if let (Some(before), Some(after)) = (&self.before.git, &self.after.git)
            && before.commit != after.commit
            && let Some(commit) = &before.commit
        {
            let found = shadow
                .users_git()
                .ask(&["cat-file", "-e", commit.as_str()], &[]);
            self.history_is_lost |= matches!(found, Ok(None));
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

    pub fn look(&self, shadow: &Shadow, sides: &Sides) -> Result<Look> {
        let mut files = BTreeSet::new();
        for side in [&sides.before, &sides.after, &sides.mistaken] {
            files.extend(side.paths().cloned());
        }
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
        objects.extend(self.users_versions.values().cloned());
        objects
    }
}
