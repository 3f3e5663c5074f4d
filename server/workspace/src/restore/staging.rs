//! Decides what is to happen to the user's index.

use std::{collections::BTreeSet, path::PathBuf};

use goalpost_support::Result;

use crate::{
    snapshot::{GitReading, GitState, Index},
    store::Shadow,
};

pub struct Staging {
    pub wanted: Index,
    present: Index,
    /// The paths whose entries end as `wanted` has them.
    paths: BTreeSet<PathBuf>,
    /// Those of them that do not have these entries yet.
    pub pending: BTreeSet<PathBuf>,
    /// Where the user has staged a version that exists nowhere else.
    pub conflicts: Vec<PathBuf>,
}

impl Staging {
    /// `run_files` are the files that the run changed.
    pub fn plan(
        shadow: &Shadow,
        from: &GitState,
        to: &GitState,
        now: &GitReading,
        run_files: &BTreeSet<PathBuf>,
    ) -> Result<Self> {
        let left = Index::load(shadow, &from.index)?;
        let wanted = Index::load(shadow, &to.index)?;
        let present = now.index.clone();
        let not_as_wanted = present.differences(&wanted);
        let mut staged_since = left.differences(&present);
        staged_since.retain(|path| !present.stages_the_same(&wanted, path));

        let mut paths = left.differences(&wanted);
        let mut conflicts = Vec::new();
        if !staged_since.is_empty() {
            let command = ["diff", "--name-only", "--no-renames", "-z"];
            let unlike_its_file: BTreeSet<PathBuf> =
                shadow.users_git().paths(&command)?.into_iter().collect();
            for path in staged_since {
                if present.has(&path) && unlike_its_file.contains(&path) {
                    if paths.contains(&path) {
                        conflicts.push(path);
                    }
                } else if run_files.contains(&path) && now.state.commit == from.commit {
                    // To have staged the run's own result, for a review, is no work of the user's.
                    // To have committed it is.
                    paths.insert(path);
                }
            }
        }
        Ok(Self {
            pending: paths.intersection(&not_as_wanted).cloned().collect(),
            wanted,
            present,
            paths,
            conflicts,
        })
    }

    pub fn carry_out(&self, shadow: &Shadow) -> Result<()> {
        self.wanted
            .write(&shadow.users_git(), &self.present, &self.pending)
    }

    /// Needs the files to be back.
    pub fn mark_intents(&self, shadow: &Shadow) -> Result<()> {
        self.wanted.mark_intents(shadow, &self.paths)
    }
}
