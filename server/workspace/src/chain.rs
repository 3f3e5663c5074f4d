//! A run that starts on the unkept result of another.
//!
//! Its diff and its proof count from that result. Only a keep reaches further back.

use goalpost_support::{Result, RunId};

use crate::{
    changes::Changes,
    snapshot::{Predecessor, Tracked},
    store::Snapshots,
};

/// The changes of a run that starts where the copy of `run` has ended.
pub fn start_after(run: &RunId, result: &Changes, snapshots: &Snapshots) -> Result<Changes> {
    let mut changes = Changes {
        leftovers: result.leftovers.clone(),
        conflicted: result.conflicted.clone(),
        ..Changes::default()
    };
    for tracked in result.writable() {
        let shadow = snapshots.open(&tracked.folder)?;
        let mut fresh = tracked.restarted_at(&tracked.after);
        fresh.predecessors.push(Predecessor {
            run: run.clone(),
            before: tracked.before.clone(),
        });
        shadow.references.add(&fresh.objects())?;
        changes.repositories.push(fresh);
    }
    Ok(changes)
}

/// The changes of a run that starts where another started.
pub fn start_like(other: &Changes, snapshots: &Snapshots) -> Result<Changes> {
    let mut changes = Changes::default();
    for tracked in other.writable() {
        let fresh = tracked.restarted_at(tracked.original());
        let shadow = snapshots.open(&tracked.folder)?;
        shadow.references.add(&fresh.objects())?;
        changes.repositories.push(fresh);
    }
    Ok(changes)
}

/// The first one first.
pub fn predecessors_of(changes: &Changes) -> Vec<RunId> {
    let mut runs = Vec::new();
    for predecessor in changes.writable().flat_map(|tracked| &tracked.predecessors) {
        if !runs.contains(&predecessor.run) {
            runs.push(predecessor.run.clone());
        }
    }
    runs
}

/// The same changes, counted from where the earliest of these predecessors began.
pub fn with_work_of_predecessors(changes: &Changes, runs: &[RunId]) -> Changes {
    let mut whole = changes.clone();
    for tracked in &mut whole.repositories {
        let mut predecessors = tracked.predecessors.iter();
        if let Some(earliest) = predecessors.find(|predecessor| runs.contains(&predecessor.run)) {
            tracked.before = earliest.before.clone();
        }
    }
    whole
}

/// The work of each of these predecessors, the first one first.
pub fn work_of_each(changes: &Changes, runs: &[RunId]) -> Vec<Changes> {
    let work_of = |place: usize| {
        let mut work = with_work_of_predecessors(changes, &runs[place..]);
        let later = with_work_of_predecessors(changes, &runs[place + 1..]);
        for (tracked, later) in work.repositories.iter_mut().zip(later.repositories) {
            tracked.after = later.before;
        }
        work
    };
    (0..runs.len()).map(work_of).collect()
}

/// False once the predecessor `run` has gone on from the result that `changes` started on.
pub fn holds_all_of(changes: &Changes, run: &RunId, its_changes: &Changes) -> bool {
    let is_held = |its: &Tracked| {
        let own = changes.writable().find(|own| own.folder == its.folder)?;
        let mut later = own
            .predecessors
            .iter()
            .skip_while(|other| other.run != *run);
        later.next()?;
        let result = later.next().map_or(&own.before, |next| &next.before);
        Some(result.tree == its.after.tree)
    };
    !its_changes.is_open && its_changes.writable().all(|its| is_held(its) == Some(true))
}
