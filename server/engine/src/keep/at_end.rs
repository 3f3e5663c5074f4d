//! What becomes of a run's changes unasked when it ends: `in-place` merges them, and `--keep` keeps them.

use std::fs::File;

use goalpost_model::{
    copy::{KeepAs, KeepRequest, Review},
    phrase,
};
use goalpost_support::Result;
use goalpost_workspace::KeptFiles;

use super::{
    as_files::{self, Checking},
    asked,
    case::Case,
    landing,
};
use crate::{
    boundary::Machine,
    copies::tracking,
    run::{Decision, Ending, FilesState, KeptAsFiles, KeptBy, Record, State, Warning},
    store::storage::Storage,
};

/// Puts the record in its next state, which the caller stores. The merge comes first, so whoever
/// waits for the end finds the files. Only a verified run needs the `machine`.
pub fn enter(storage: &Storage, record: &mut Record, ending: Ending, machine: Option<&Machine>) {
    let status = ending.reason.status();
    if status.is_final() && record.merges_at_end() && !record.is_damaged() {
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
    let earlier = record.state.clone();
    record.enter(ending);
    if let (Some(way), Some(machine)) = (record.terms.keep, machine)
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
    let kept = asked::keep(
        &mut case,
        machine,
        &KeepRequest {
            way,
            ..KeepRequest::default()
        },
        None,
    );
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
            back_to_merged(case);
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
pub fn back_to_merged(case: &mut Case) {
    let decision = &mut case.record.decision;
    if case.changes.kept.is_empty() {
        *decision = decision.without_files();
        return;
    }
    *decision = Decision::Files(KeptAsFiles {
        by: KeptBy::Itself,
        state: FilesState::Present,
        brought: Vec::new(),
        branch: decision.branch().cloned(),
        was_there_already: case.changes.kept.iter().all(KeptFiles::is_empty),
        is_committed: false,
    });
}
