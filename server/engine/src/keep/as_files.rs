//! Keeps a run by merging its changes into the user's working tree.

use goalpost_support::{Result, RunId};
use goalpost_workspace::{
    BranchWork, Changes, Merge, keep::unfinished_git_command, with_work_of_predecessors,
};

use super::{
    case::Case,
    landing,
    refusal::KeepRefusal,
    trial::{MOST_CHECKS, Trial},
};
use crate::{
    boundary::Machine,
    copies::predecessors,
    run::{Decision, FilesState, KeepCheck, KeptAsFiles, KeptBy, Warning},
};

/// Whether the checks run on files that they have not seen.
#[derive(Clone, Copy)]
pub enum Checking<'a> {
    On(&'a Machine),
    /// The user has said so, or the run never passed them.
    Off,
}

pub fn keep(case: &mut Case, by: KeptBy, checking: Checking, is_verified: bool) -> Result<()> {
    let (whole, brought) = work_for_files(case)?;
    if !whole.has_unmerged_work() {
        return Err(KeepRefusal::NothingToKeep.into());
    }
    let mut merge = merge_now(case, &whole)?;
    // Nothing tells whether a read-only part has changed.
    let is_unseen = merge.has_project_moved_on
        || case.request.scope.has_read_only_parts()
        || case.record.outcome.has_unchecked_files()
        || case.record.is_unproven_plan();
    let may_rest_on_leftovers = is_verified && case.changes.has_notable_leftovers();
    match checking {
        _ if !case.record.terms.has_checks() => {}
        Checking::On(machine) if is_unseen || may_rest_on_leftovers => {
            merge = check_until_steady(case, machine, &whole, merge, is_unseen)?;
        }
        Checking::Off if is_unseen && is_verified => case.record.outcome.note_unchecked_keep(),
        _ => case.record.outcome.keep_check = None,
    }
    land(case, merge, by, brought)
}

/// With the predecessors whose work is a part of it.
pub fn work_for_files(case: &mut Case) -> Result<(Changes, Vec<RunId>)> {
    let brought =
        predecessors::brought_along(case.storage, &mut case.record, &case.changes, false)?;
    let own = match case.record.decision {
        Decision::Continued { .. } => case.changes.clone(),
        _ if has_work_of_branch(case) => {
            BranchWork(&case.changes).counted_from_branch(&case.snapshots())?
        }
        _ => case.changes.whole(),
    };
    Ok((with_work_of_predecessors(&own, &brought), brought))
}

/// Whether the user has checked the run's branch out, or merged it.
fn has_work_of_branch(case: &Case) -> bool {
    let work = BranchWork(&case.changes);
    matches!(case.record.decision, Decision::OnBranch(_))
        && Merge::of(&work.earlier(), &case.snapshots(), &case.request.scope)
            .is_ok_and(|merge| merge.files.is_empty() && merge.conflicts.is_empty())
}

pub fn land(case: &mut Case, merge: Merge, by: KeptBy, brought: Vec<RunId>) -> Result<()> {
    let was_merged = case.record.decision.is_merged_by_itself();
    let mut branch = case.record.decision.branch().cloned();
    if let Some(branch) = branch.as_mut().filter(|_| case.record.decision.is_open()) {
        branch.is_behind = true;
    }
    let files = KeptAsFiles {
        by: if was_merged { KeptBy::Itself } else { by },
        state: FilesState::Present,
        brought,
        branch,
        was_there_already: false,
        is_committed: false,
    };
    landing::land(case, merge.files, files)
}

pub fn merge_now(case: &Case, changes: &Changes) -> Result<Merge> {
    if let Some((command, folder)) = unfinished_git_command(changes) {
        return Err(KeepRefusal::GitBusy { command, folder }.into());
    }
    let merge = Merge::of(changes, &case.snapshots(), &case.request.scope)?;
    if !merge.conflicts.is_empty() {
        let (run, files) = (case.record.id.clone(), merge.conflicts);
        return Err(KeepRefusal::Conflict { run, files }.into());
    }
    Ok(merge)
}

/// A check may take minutes, and the user goes on working. Returns a merge that has been checked.
fn check_until_steady(
    case: &mut Case,
    machine: &Machine,
    changes: &Changes,
    mut merge: Merge,
    mut is_unseen: bool,
) -> Result<Merge> {
    for _ in 0..MOST_CHECKS {
        let checked = Trial::of_merge(case, &merge)?.check(machine)?;
        let later = merge_now(case, changes)?;
        if !later.changes.ends_like(&merge.changes) {
            (merge, is_unseen) = (later, true);
            continue;
        }
        let Some(check) = checked.note_in(case)? else {
            return Ok(later);
        };
        if is_unseen {
            let run = case.record.id.clone();
            return Err(KeepRefusal::MergeFails { run, check }.into());
        }
        // The files are the ones that passed, so they are kept.
        let command = check.command;
        case.record.outcome.keep_check = Some(KeepCheck::KeptFailing { command });
        case.record
            .outcome
            .warnings
            .push(Warning::CheckNeedsLeftovers);
        return Ok(later);
    }
    Err(KeepRefusal::ProjectBusy.into())
}
