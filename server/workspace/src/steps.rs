//! A plan's changes, which grow by a *step* for each task that is merged.
//!
//! The files after the last step are the plan's *tip*. Tasks start on it, and are merged onto it.

use std::{collections::HashSet, path::Path};

use goalpost_support::{Result, RunId};

use crate::{
    changes::{Changes, Leftovers},
    generated::holds_dependencies,
    snapshot::{Snapshot, Tracked},
    store::{Batch, Mode, Snapshots, Version},
};

pub struct Steps<'a>(pub &'a Changes);

impl<'a> Steps<'a> {
    /// The task of each.
    pub fn tasks(&self) -> &'a [RunId] {
        &self.0.steps
    }

    /// The changes of a task that starts now.
    pub fn start_task(&self, snapshots: &Snapshots) -> Result<Changes> {
        let count = self.tasks().len();
        let changes = self.up_to(count, |tracked| tracked.after.clone());
        changes.hold_in(snapshots)?;
        Ok(changes)
    }

    /// What one step has changed. The last also has what the user has since edited by hand.
    pub fn one(&self, place: usize) -> Changes {
        self.up_to(place + 1, |tracked| self.after_first(place, tracked))
    }

    /// For each step that has changed files which earlier steps had: those files, and the changes from it to the tip.
    pub fn rewrites(&self, snapshots: &Snapshots) -> Result<Vec<(Vec<String>, Changes)>> {
        let (mut written, mut all) = (HashSet::new(), Vec::new());
        for place in 0..self.tasks().len() {
            let mut again = Vec::new();
            for tracked in self.one(place).writable() {
                let paths = tracked.changed_paths(&snapshots.open(&tracked.folder)?)?;
                let names = paths.iter().map(|path| tracked.name_of(path));
                again.extend(names.filter(|name| !written.insert(name.clone())));
            }
            if !again.is_empty() {
                let rest = self.up_to(self.tasks().len(), |tracked| {
                    self.after_first(place, tracked)
                });
                all.push((again, rest));
            }
        }
        Ok(all)
    }

    /// What one step has changed, for its task to go on from.
    pub fn hand_back(&self, place: usize, its_snapshots: &Snapshots) -> Result<Changes> {
        let changes = self.one(place);
        changes.hold_in(its_snapshots)?;
        Ok(changes)
    }

    /// The plan as it was after its first steps.
    pub fn first(&self, count: usize) -> Changes {
        let mut changes = self.0.clone();
        changes.steps.truncate(count);
        for tracked in &mut changes.repositories {
            tracked.after = self.after_first(count, tracked);
            tracked.steps.truncate(count);
        }
        changes
    }

    /// The plan with one more step. `merged` is the task's work on top of the tip.
    pub fn with(&self, task: &RunId, merged: &Changes, snapshots: &Snapshots) -> Result<Changes> {
        let mut changes = self.0.clone();
        changes.steps.push(task.clone());
        for tracked in &mut changes.repositories {
            if let Some(last) = tracked.steps.last_mut() {
                *last = tracked.after.tree.clone();
            }
            if let Some(its) = merged.writable().find(|its| its.folder == tracked.folder) {
                tracked.after = its.after.clone();
            }
            tracked.steps.push(tracked.after.tree.clone());
            let shadow = snapshots.open(&tracked.folder)?;
            shadow
                .references
                .add(std::slice::from_ref(&tracked.after.tree))?;
        }
        add_packages(&mut changes.leftovers, &merged.leftovers);
        add_new(
            &mut changes.leftovers.moved_submodules,
            &merged.leftovers.moved_submodules,
        );
        Ok(changes)
    }

    /// The plan with one text file changed in each step. `rewrite` gets how many steps there are by then.
    pub fn rewriting(
        &self,
        file: &Path,
        snapshots: &Snapshots,
        rewrite: impl Fn(usize, &str) -> String,
    ) -> Result<Changes> {
        let mut changes = self.0.clone();
        for (tracked, own) in changes.repositories.iter_mut().zip(&self.0.repositories) {
            let Ok(path) = file.strip_prefix(&own.folder) else {
                continue;
            };
            let shadow = snapshots.open(&own.folder)?;
            for count in 1..=own.steps.len() {
                let mut files = self.after_first(count, own).files(&shadow)?;
                let Some(Version { id, mode }) = files.get(path).cloned() else {
                    continue;
                };
                let bytes = shadow.objects.read(&id)?.filter(|_| mode != Mode::Link);
                let Some(text) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else {
                    continue;
                };
                let id = Batch::store_blob(&shadow, rewrite(count, &text).as_bytes())?;
                files.insert(path.to_owned(), Version { id, mode });

                let mut batch = Batch::new(&shadow);
                let tree = Snapshot::of_files(&files, &mut batch)?.tree;
                batch.finish(std::slice::from_ref(&tree))?;
                if count == own.steps.len() {
                    tracked.after.tree = tree.clone();
                }
                tracked.steps[count - 1] = tree;
            }
        }
        Ok(changes)
    }

    fn up_to(&self, count: usize, start: impl Fn(&Tracked) -> Snapshot) -> Changes {
        let mut changes = Changes::default();
        add_packages(&mut changes.leftovers, &self.0.leftovers);
        for tracked in self.0.writable() {
            changes.repositories.push(Tracked {
                after: self.after_first(count, tracked),
                predecessors: Vec::new(),
                ..tracked.restarted_at(&start(tracked))
            });
        }
        changes
    }

    fn after_first(&self, count: usize, tracked: &Tracked) -> Snapshot {
        let mut snapshot = tracked.after.clone();
        match count {
            _ if count >= self.tasks().len() => {}
            0 => snapshot = tracked.before.clone(),
            _ => {
                snapshot.tree = tracked
                    .steps
                    .get(count - 1)
                    .unwrap_or(&tracked.before.tree)
                    .clone();
            }
        }
        snapshot
    }
}

/// Of all that git ignores, only installed packages pass from task to task. A proof must rest on no more.
pub(crate) fn add_packages(leftovers: &mut Leftovers, other: &Leftovers) {
    let packages = other
        .entries
        .iter()
        .filter(|entry| holds_dependencies(Path::new(entry)));
    leftovers.entries.extend(packages.cloned());
    add_new(&mut leftovers.dependency_files, &other.dependency_files);
}

fn add_new(names: &mut Vec<String>, others: &[String]) {
    names.extend_from_slice(others);
    names.sort();
    names.dedup();
}
