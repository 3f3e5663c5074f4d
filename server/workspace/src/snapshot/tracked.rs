//! One folder of a run: as it was, and as the run left it in its copy.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use goalpost_model::{run::path_in_project, scope::Access};
use goalpost_support::{Result, RunId, text::path_text};
use serde::{Deserialize, Serialize};

use super::{
    copy_listing::later_scan, git_start::GitStart, left_out::LeftOutPaths, scan::Scan,
    stored::Snapshot,
};
use crate::store::{ObjectId, Shadow, changed_files};

const LARGEST_GLANCED_FILE: u64 = 1024 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracked {
    pub folder: PathBuf,
    pub name: String,
    /// A read-only repository is watched only where nothing keeps the agent out of it.
    pub access: Access,
    /// None for a folder outside git.
    pub origin: Option<GitStart>,
    /// What git ignored at the start.
    pub ignored: LeftOutPaths,
    /// The inner repositories, and the parts that have snapshots of their own.
    pub apart: LeftOutPaths,
    pub before: Snapshot,
    pub after: Snapshot,
    /// The files when the latest follow-up began.
    pub at_follow_up: Option<ObjectId>,
    /// Of a run that went on after it was merged: the user's files then, which had its work so far.
    pub merged: Option<Snapshot>,
    /// What a proof takes for the start, if `before` has lines of the user's that build on that work.
    pub original: Option<Snapshot>,
    /// The runs whose unkept work is part of `before`, the first one first.
    pub predecessors: Vec<Predecessor>,
    /// Of a plan: the files after each of its steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<ObjectId>,
    /// Of a run that went on after it was kept on a branch: the files before and after the work that the branch has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_branch: Option<[Snapshot; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Predecessor {
    pub run: RunId,
    /// What it started from.
    pub before: Snapshot,
}

impl Tracked {
    pub fn unchanged(
        folder: &Path,
        name: String,
        access: Access,
        origin: Option<GitStart>,
        start: Snapshot,
    ) -> Self {
        Self {
            folder: folder.to_owned(),
            name,
            access,
            origin,
            ignored: LeftOutPaths::default(),
            apart: LeftOutPaths::default(),
            before: start.clone(),
            after: start,
            at_follow_up: None,
            merged: None,
            original: None,
            predecessors: Vec::new(),
            steps: Vec::new(),
            on_branch: None,
        }
    }

    /// The same folder for another run, which starts on these files.
    pub fn restarted_at(&self, start: &Snapshot) -> Self {
        let mut start = start.clone();
        start.nested.clear();
        let (name, origin) = (self.name.clone(), self.origin.clone());
        Self {
            predecessors: self.predecessors.clone(),
            ..Self::unchanged(&self.folder, name, self.access, origin, start)
        }
    }

    /// Takes the snapshot that the work so far ends with.
    pub fn close(&mut self, shadow: &Shadow) -> Result<()> {
        // Of a copy that somebody has removed, the last snapshot is all that is left.
        let copy = shadow.copy.as_ref();
        if copy.is_some_and(|copy| copy.manifest().exists()) {
            self.after = self.scan(shadow)?.store(shadow)?;
        }
        Ok(())
    }

    /// Like `close`, for work that goes on. A large file may be a growing log, and is left as it was.
    pub fn glance(&mut self, shadow: &Shadow) -> Result<()> {
        let mut scan = self.scan(shadow)?;
        let earlier = self.after.files(shadow)?;
        for path in earlier.differences(&scan.files) {
            let file = shadow.work_tree.join(&path).symlink_metadata();
            if file.is_ok_and(|file| file.len() > LARGEST_GLANCED_FILE) {
                scan.files.take_from(&earlier, &path);
            }
        }
        if scan.files != earlier {
            self.after = scan.store(shadow)?;
        }
        Ok(())
    }

    /// What the user's files have in common with the copy's.
    pub fn merge_base(&self) -> &Snapshot {
        self.merged.as_ref().unwrap_or(&self.before)
    }

    /// The project as it was, for a proof.
    pub fn original(&self) -> &Snapshot {
        self.original.as_ref().unwrap_or(&self.before)
    }

    /// The files that the run has changed.
    pub fn changed_paths(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>> {
        let changed = changed_files(shadow, &self.before.tree, &self.after.tree)?;
        Ok(changed.into_keys().collect())
    }

    /// The files that any of the snapshots has.
    pub fn known_paths(&self, shadow: &Shadow) -> Result<BTreeSet<PathBuf>> {
        let mut paths = self.before.paths(shadow)?;
        for later in self.merged.iter().chain([&self.after]) {
            paths.extend(changed_files(shadow, &self.before.tree, &later.tree)?.into_keys());
        }
        Ok(paths)
    }

    /// The files in the copy.
    pub fn scan(&self, shadow: &Shadow) -> Result<Scan> {
        let paths = self.known_paths(shadow)?;
        let origin = self.origin.as_ref();
        let mut scan = later_scan(shadow, origin, &self.ignored, &self.apart, paths)?;
        if !scan.unreadable.is_empty() {
            // Keeping would otherwise delete the user's files.
            let earlier = self.after.files(shadow)?;
            for name in &scan.unreadable {
                scan.files.take_from(&earlier, Path::new(name));
            }
        }
        Ok(scan)
    }

    pub fn has_changed_files(&self) -> bool {
        self.before.tree != self.after.tree
    }

    /// The repositories inside this folder that were made during the run.
    pub fn new_repositories(&self) -> impl Iterator<Item = PathBuf> {
        let new = self.after.nested.difference(&self.before.nested);
        new.map(|name| self.folder.join(name))
    }

    /// A file as users see it.
    pub fn name_of(&self, path: &Path) -> String {
        path_in_project(&self.name, &path_text(path))
    }

    /// What the shadow must keep for the diff and the merge.
    pub fn objects(&self) -> Vec<ObjectId> {
        let of_predecessors = self.predecessors.iter().map(|earlier| &earlier.before);
        let own = [&self.before, &self.after]
            .into_iter()
            .chain(&self.merged)
            .chain(&self.original)
            .chain(self.on_branch.iter().flatten());
        let trees = own.chain(of_predecessors).map(|snapshot| &snapshot.tree);
        let trees = trees.chain(&self.at_follow_up).chain(&self.steps);
        trees.cloned().collect()
    }
}
