//! What becomes of a run's changes unasked when it ends: `in-place` merges them, and `--keep` keeps them.

use std::fs::File;

use goalpost_model::{
    copy::{KeepAs, Review},
    phrase,
};
use goalpost_support::Result;
use goalpost_workspace::{
    BranchWork, KeptFiles,
    keep::{BranchName, LocalBranch},
};

use super::{
    as_files::{self, Checking},
    asked,
    case::Case,
    landing,
};
use crate::{
    boundary::Machine,
    copies::{best_round, tracking},
    run::{Decision, Ending, FilesState, KeptAsFiles, KeptBy, Record, State, Warning},
    store::{follows, storage::Storage},
};

/// Puts the record in its next state, which the caller stores. The merge comes first, so whoever
/// waits for the end finds the files. Only a verified run needs the `machine`.
pub fn enter(
    storage: &Storage,
    record: &mut Record,
    mut ending: Ending,
    machine: Option<&Machine>,
) {
    if record.attempt_set.is_some() {
        // All its work lies in its attempts.
        return record.enter(ending);
    }
    let mut is_fit_to_merge = true;
    if ending.reason.status().is_final()
        && record.outcome.metric.is_some()
        && let Err(problem) = best_round::go_back_at_end(storage, record)
    {
        (ending, is_fit_to_merge) = (problem.into(), false);
    }
    let status = ending.reason.status();
    if status.is_final() && is_fit_to_merge && record.merges_at_end() && !record.is_damaged() {
        let is_verified = ending.reason.has_passed_checks();
        let checking = machine
            .filter(|_| is_verified)
            .map_or(Checking::Off, Checking::On);
        if let Err(problem) = merge(storage, record, checking, is_verified) {
            tracing::info!(%problem, "the changes were not merged");
            if record.outcome.may_have_changes() {
                let is_stopped =
                    matches!(checking, Checking::On(machine) if machine.stop.is_requested());
                let cause = if is_stopped && problem.code == "internal" {
                    phrase!("The check of the merged result was stopped.")
                } else {
                    problem.message
                };
                record.outcome.warnings.push(Warning::NotMerged { cause });
            }
        }
    }
    if status.is_final()
        && let Err(problem) = close_if_unchanged(storage, record)
    {
        tracing::info!(%problem, "cannot tell whether the run has later work");
    }
    let earlier = record.state.clone();
    record.enter(ending);
    if let Some(machine) = machine {
        keep_if_asked(storage, record, earlier, machine);
    }
}

/// For a record in its next state. Until the keep is over, the `earlier` one is stored.
pub fn keep_if_asked(storage: &Storage, record: &mut Record, earlier: State, machine: &Machine) {
    if let Some(way) = way_to_keep(storage, record)
        && record.has_succeeded_beyond_doubt()
        && record.review() == Some(Review::Pending)
        && let Err(problem) = keep_unattended(storage, record, earlier, way, machine)
    {
        tracing::info!(%problem, "the run was not kept");
        record.outcome.was_kept_unattended = false;
        record.outcome.warnings.push(Warning::NotMerged {
            cause: problem.message,
        });
    }
}

/// The answer to a review is pushed only on a pass of the checks, and only while its request is followed.
fn way_to_keep(storage: &Storage, record: &Record) -> Option<KeepAs> {
    if !record.terms.pushes_answer {
        return record.terms.keep;
    }
    let follow = storage
        .store
        .read(|tables| follows::find(tables, &record.id));
    (matches!(follow, Ok(Some(_))) && record.terms.has_checks() && record.has_passed_checks())
        .then_some(KeepAs::Pr)
}

/// A kept run that has gone on and changed nothing is kept again, as it was.
fn close_if_unchanged(storage: &Storage, record: &mut Record) -> Result<()> {
    let has_gone_on = matches!(
        record.decision,
        Decision::Continued { .. } | Decision::OnBranch(_)
    );
    let has_open_tasks = record.plan.as_ref().is_some_and(|plan| !plan.is_complete());
    if !has_gone_on || has_open_tasks || record.merges_at_end() {
        return Ok(());
    }
    let _claim = storage.copies_of(&record.id).claim_if_any()?;
    let mut case = Case::of(storage, record.clone())?;
    let has_later_work = match record.decision {
        Decision::OnBranch(_) => {
            BranchWork(&case.changes)
                .later(&case.snapshots())?
                .has_changed_files()
                || is_ahead_of_pull_request(&case)?
        }
        _ => case.changes.has_unmerged_work(),
    };
    if has_later_work || case.changes.is_open || case.changes.has_references_set_aside() {
        return Ok(());
    }
    back_to_kept(&mut case);
    // So that the inbox shows its answer.
    case.record.outcome.was_kept_unattended = true;
    case.record.outcome.note_kept();
    case.free_copy();
    *record = case.record;
    Ok(())
}

/// The checks may have passed thanks to commits that the user has not pushed.
fn is_ahead_of_pull_request(case: &Case) -> Result<bool> {
    let record = &case.record;
    let pushed = record
        .decision
        .branch()
        .filter(|branch| branch.pull_request.is_some());
    let Some(branch) = pushed.filter(|_| !record.terms.pushes_answer) else {
        return Ok(false);
    };
    for local in LocalBranch::all(&case.changes, &BranchName::parse(&branch.name)?)? {
        if let Some(tip) = &local.tip
            && !local.was_pushed(tip)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn keep_unattended(
    storage: &Storage,
    record: &mut Record,
    earlier: State,
    way: KeepAs,
    machine: &Machine,
) -> Result<()> {
    // One at a time, or runs that end together would each find that the project has moved on.
    let turn = File::create(storage.home.keep_lock())?;
    turn.lock()?;
    let claim = storage.copies_of(&record.id).claim()?;
    record.outcome.was_kept_unattended = true;
    let mut case = Case::of(storage, record.clone())?;
    case.state_for_now = Some(earlier);
    let kept = asked::keep(&mut case, machine, way, false, None);
    if !case.record.decision.is_open() {
        case.free_copy();
    }
    drop(claim);
    *record = case.record;
    kept
}

fn merge(
    storage: &Storage,
    record: &mut Record,
    checking: Checking,
    is_verified: bool,
) -> Result<()> {
    let _claim = storage.copies_of(&record.id).claim_if_any()?;
    landing::settle(storage, record)?;
    let mut case = Case::of(storage, record.clone())?;
    let merged = merge_and_free(&mut case, checking, is_verified);
    *record = case.record;
    merged
}

fn merge_and_free(case: &mut Case, checking: Checking, is_verified: bool) -> Result<()> {
    if case.record.decision.is_open() {
        case.read_late_changes()?;
        if case.changes.has_unmerged_work() {
            case.ensure_fit_to_keep(false)?;
            let kept = as_files::keep(case, KeptBy::Itself, checking, is_verified);
            tracking::drop_unneeded(&case.changes, &case.snapshots());
            kept?;
        } else {
            back_to_kept(case);
        }
    }
    // The agent may have left its only work in a stash or on another branch.
    if case.record.decision != Decision::Open || !case.changes.has_references_set_aside() {
        case.record.outcome.copy_bytes = None;
        case.free_copy();
    }
    Ok(())
}

/// For a continued run that has no later work, or whose later work is dropped.
pub fn back_to_kept(case: &mut Case) {
    let by = if case.record.merges_at_end() {
        KeptBy::Itself
    } else {
        KeptBy::User
    };
    let decision = &mut case.record.decision;
    let is_committed = matches!(
        decision,
        Decision::Continued {
            is_committed: true,
            ..
        }
    );
    if case.changes.kept.is_empty() {
        *decision = decision.without_files();
        return;
    }
    *decision = Decision::Files(KeptAsFiles {
        by,
        state: FilesState::Present,
        brought: Vec::new(),
        branch: decision.branch().cloned(),
        was_there_already: case.changes.kept.iter().all(KeptFiles::is_empty),
        is_committed,
    });
}
