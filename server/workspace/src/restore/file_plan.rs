//! Decides what is to happen to each file.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::store::{Files, Mode};

#[derive(Default)]
pub struct FilePlan {
    pub writes: Files,
    pub deletions: BTreeSet<PathBuf>,
    /// What would be deleted, had the run really created it.
    pub spared: BTreeSet<PathBuf>,
    /// Of the writes and deletions, those that would take away an edit of the user's.
    pub edited: BTreeSet<PathBuf>,
    /// For the files that keep their content, and only get other permissions.
    pub permissions: BTreeMap<PathBuf, u32>,
}

impl FilePlan {
    /// The way between two sets of files, starting from a third.
    pub fn new(from: &Files, to: &Files, now: &Files, must_stay: impl Fn(&Path) -> bool) -> Self {
        let mut plan = Self::default();
        for path in from.differences(to) {
            if !now.differs_at(to, &path) {
                continue;
            }
            if let Some(version) = to.get(&path) {
                plan.writes.insert(path.clone(), version.clone());
            } else if must_stay(&path) {
                plan.spared.insert(path);
                continue;
            } else {
                plan.deletions.insert(path.clone());
            }
            if now.differs_at(from, &path) {
                plan.edited.insert(path);
            }
        }
        for path in plan.writes.paths() {
            for obstacle in now.in_the_way_of(path) {
                if plan.deletions.insert(obstacle.clone()) {
                    plan.edited.insert(obstacle);
                }
            }
        }
        plan.add_permissions(from, to, now);
        plan
    }

    /// Permissions that the user has changed since stay as they are.
    fn add_permissions(&mut self, from: &Files, to: &Files, now: &Files) {
        for (path, wanted) in to.versions() {
            let (Some(left), Some(present)) = (from.get(path), now.get(path)) else {
                continue;
            };
            if let Mode::File(permissions) = wanted.mode
                && left.mode != wanted.mode
                && present.mode == left.mode
                && !self.writes.contains(path)
            {
                self.permissions.insert(path.clone(), permissions);
            }
        }
    }

    /// The paths that are written or deleted.
    pub fn touched(&self) -> impl Iterator<Item = &PathBuf> {
        self.writes.paths().chain(&self.deletions)
    }

    /// Whether writing a path would destroy something that the plan does not know, such as an
    /// ignored file in a folder that has taken its place.
    pub fn is_blocked(&self, work_tree: &Path, path: &Path) -> bool {
        let mut place = PathBuf::new();
        for part in path {
            place.push(part);
            let Ok(found) = work_tree.join(&place).symlink_metadata() else {
                return false;
            };
            if !found.is_dir() {
                return place != path && !self.deletions.contains(&place);
            }
        }
        for entry in WalkDir::new(work_tree.join(path)) {
            let Ok(entry) = entry else {
                return true;
            };
            let inner = entry.path().strip_prefix(work_tree).unwrap_or(entry.path());
            if !entry.file_type().is_dir() && !self.deletions.contains(inner) {
                return true;
            }
        }
        false
    }
}
