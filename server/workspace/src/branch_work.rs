//! A run that goes on after it was kept on a branch: which of its work the branch has, and which is later.

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;

use crate::{
    changes::{Changes, some_of},
    merge::merge_trees,
    snapshot::Tracked,
    store::Snapshots,
};

pub struct BranchWork<'a>(pub &'a Changes);

/// The branch has all the work so far.
pub fn mark_on_branch(changes: &mut Changes) {
    for tracked in &mut changes.repositories {
        tracked.on_branch = Some([tracked.before.clone(), tracked.after.clone()]);
    }
}

/// For changes that have just been put on top of the branch.
pub fn mark_start_on_branch(changes: &mut Changes) {
    for tracked in &mut changes.repositories {
        tracked.on_branch = Some([tracked.before.clone(), tracked.merge_base().clone()]);
    }
}

impl BranchWork<'_> {
    pub fn is_known(&self) -> bool {
        self.0.writable().any(|own| own.on_branch.is_some())
    }

    /// The run as it was when the branch last had all of it.
    pub fn earlier(&self) -> Changes {
        let mut earlier = self.0.whole();
        earlier.conflicted.clear();
        for tracked in &mut earlier.repositories {
            let unchanged = || [tracked.before.clone(), tracked.before.clone()];
            [tracked.before, tracked.after] = tracked.on_branch.clone().unwrap_or_else(unchanged);
        }
        earlier
    }

    /// The same changes, of which a merge takes only those that the branch lacks.
    pub fn counted_from_branch(&self, snapshots: &Snapshots) -> Result<Changes> {
        let mut changes = self.0.clone();
        for tracked in &mut changes.repositories {
            let mut start = tracked.before.clone();
            if let Some([before, after]) = &tracked.on_branch {
                let shadow = snapshots.open(&tracked.folder)?;
                let merged = merge_trees(before, &tracked.before, after, &shadow)?;
                if !merged.conflicts.is_empty() {
                    let names = merged.conflicts.iter().map(|path| tracked.name_of(path));
                    return Err(has_left_branch(&names.collect::<Vec<_>>()));
                }
                start = after.clone();
                start.tree = merged.tree;
                shadow.references.add(std::slice::from_ref(&start.tree))?;
            }
            tracked.merged = Some(start);
        }
        Ok(changes)
    }

    /// Only what the branch lacks.
    pub fn later(&self, snapshots: &Snapshots) -> Result<Changes> {
        let mut later = self.counted_from_branch(snapshots)?;
        later.steps.clear();
        for tracked in &mut later.repositories {
            *tracked = Tracked {
                after: tracked.after.clone(),
                predecessors: Vec::new(),
                ..tracked.restarted_at(tracked.merge_base())
            };
        }
        Ok(later)
    }
}

fn has_left_branch(files: &[String]) -> Problem {
    let message = phrase!(
        "The run has taken in changes of the project that conflict with its branch in: %{files}",
        files = some_of(files)
    );
    Problem::conflict("keep-conflict", message)
        .hint(phrase!("Keep it as files, or on a branch of another name."))
}
