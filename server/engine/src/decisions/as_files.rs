//! Keeps a run by merging its changes into the user's working tree.

use goalpost_model::{Problem, copy::KeepRequest, phrase, run::Status};
use goalpost_sandbox::Heir;
use goalpost_support::Result;
use goalpost_workspace::{
    Merge,
    keep::{ensure_git_is_idle, keep_conflict, plan_landing},
    with_work_of_predecessors,
};

use super::{
    case::Case,
    trial::{Trial, check_failed},
};
use crate::{
    chain, landing,
    run::{Remark, Warning},
};

pub fn keep(case: &mut Case, request: &KeepRequest) -> Result<()> {
    let snapshots = case.snapshots();
    let store = &case.tools.storage.store;
    let unkept = store.read(|tables| chain::unkept_predecessors(tables, &case.changes))?;
    let whole = with_work_of_predecessors(&case.changes, &unkept);
    ensure_git_is_idle(&whole, &snapshots)?;
    let merge = Merge::of(&whole, &snapshots, &case.plan.scope)?;
    if !merge.conflicts.is_empty() {
        return Err(keep_conflict(&merge.conflicts, &case.record.id));
    }
    let is_unseen = merge.has_project_moved_on || case.record.is_edited_by_hand;
    let may_rest_on_leftovers =
        case.record.status() == Status::Verified && case.changes.has_notable_leftovers();
    if !request.unchecked && (is_unseen || may_rest_on_leftovers) {
        match check_merged(case, &merge) {
            // The files are the ones that passed, so they are kept.
            Err(problem) if problem.code == "keep-check-failed" && !is_unseen => {
                case.record.warnings.push(Warning::CheckNeedsLeftovers);
            }
            checked => checked?,
        }
        // The check may have taken minutes.
        ensure_git_is_idle(&whole, &snapshots)?;
    }
    plan_landing(&mut case.changes, merge);
    let _heir = Heir::appoint(&case.tools.recovery)?;
    landing::land(&case.tools.storage, &mut case.record, &mut case.changes)
}

fn check_merged(case: &Case, merge: &Merge) -> Result<()> {
    if case.record.done_when.is_none() {
        return Ok(());
    }
    let trial = Trial::of_merge(case, merge)?;
    let Some((command, output)) =
        trial.first_failure(|command| Remark::CheckingMerged { command })?
    else {
        return Ok(());
    };
    let message = phrase!(
        "Nothing was kept, because `%{command}` fails on the merged result.",
        command
    );
    Err(check_failed(message, &output).hint(phrase!(
        "Bring the run up to date (`goalpost runs continue %{id} --sync`), or keep it anyway (--unchecked).", id = case.record.id
    )))
}

pub fn nothing_to_keep() -> Problem {
    Problem::conflict(
        "nothing-to-keep",
        phrase!("This run has no changes to keep."),
    )
    .hint(phrase!("What git ignores is never brought back."))
}
