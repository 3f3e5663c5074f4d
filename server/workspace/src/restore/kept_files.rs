//! What a keep has written into one of the user's folders.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use goalpost_support::Result;
use serde::{Deserialize, Serialize};

use super::file_merge::Step;
use crate::{
    snapshot::Snapshot,
    store::{Batch, Files, ObjectId, Shadow},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Back to before the run.
    Undo,
    /// Forward to what the run left.
    Redo,
}

/// Its snapshots hold only the files that differ.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeptFiles {
    pub(crate) folder: PathBuf,
    pub(crate) name: String,
    pub(crate) before: Snapshot,
    pub(crate) after: Snapshot,
    /// The files whose later version holds edits of the user's too, so that undo must be forced.
    pub(crate) mixed: BTreeSet<String>,
}

impl KeptFiles {
    /// The content of the files must be in the shadow.
    pub(crate) fn store(
        shadow: &Shadow,
        name: &str,
        before: &Files,
        after: &Files,
    ) -> Result<Self> {
        let mut batch = Batch::new(shadow);
        let kept = Self {
            folder: shadow.users_folder.clone(),
            name: name.to_owned(),
            before: Snapshot::of_files(before, &mut batch)?,
            after: Snapshot::of_files(after, &mut batch)?,
            mixed: BTreeSet::new(),
        };
        batch.finish(&kept.objects())?;
        Ok(kept)
    }

    pub fn is_empty(&self) -> bool {
        self.before.tree == self.after.tree
    }

    pub(crate) fn objects(&self) -> [ObjectId; 2] {
        [self.before.tree.clone(), self.after.tree.clone()]
    }

    pub(super) fn without(&self, paths: &BTreeSet<PathBuf>, shadow: &Shadow) -> Result<Self> {
        let [mut before, mut after] = [self.before.files(shadow)?, self.after.files(shadow)?];
        let mut mixed = self.mixed.clone();
        for path in paths {
            before.remove(path);
            after.remove(path);
            mixed.remove(&*path.to_string_lossy());
        }
        let rest = Self::store(shadow, &self.name, &before, &after)?;
        Ok(Self { mixed, ..rest })
    }
}

/// The changes to each file of the shadow's folder, in the order in which they are to be made.
pub fn steps_in(
    shadow: &Shadow,
    all: &[KeptFiles],
    direction: Direction,
) -> Result<BTreeMap<PathBuf, Vec<Step>>> {
    let mut by_path: BTreeMap<PathBuf, Vec<Step>> = BTreeMap::new();
    for kept in all.iter().filter(|kept| kept.folder == shadow.users_folder) {
        let (before, after) = (kept.before.files(shadow)?, kept.after.files(shadow)?);
        for path in before.paths().chain(after.paths()).collect::<BTreeSet<_>>() {
            let (from, to) = (before.get(path).cloned(), after.get(path).cloned());
            let steps = by_path.entry(path.clone()).or_default();
            match steps.last_mut() {
                Some(last) if last.to == from || last.to == to => last.to = to,
                _ => steps.push(Step { from, to }),
            }
        }
    }
    if direction == Direction::Undo {
        for steps in by_path.values_mut() {
            *steps = steps.drain(..).rev().map(Step::reversed).collect();
        }
    }
    Ok(by_path)
}
