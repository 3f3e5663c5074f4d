//! Runs that start later, or on the result of another.

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, holds_all_of, predecessors_of};

use crate::{
    clock,
    run::{Decision, Ending, FilesState, Reason, Record, Remark, Warning},
    store::{StoreResult, Tables, events, events::NewEvent, parts, queue, runs, storage::Storage},
};

/// What keeps a run from beginning: for now, or for good.
pub fn hindrance(tables: &Tables, record: &Record) -> StoreResult<Option<Ending>> {
    if record.outcome.rounds > 0 {
        return Ok(None);
    }
    if let Some(id) = &record.subject.after {
        match runs::find(tables, id)? {
            Some(earlier) if !earlier.status().is_final() => {
                let title = earlier.subject.title;
                return Ok(Some(Reason::AfterRun { title }.into()));
            }
            Some(earlier) if has_result(&earlier) => {}
            _ => {
                let run = id.to_string();
                return Ok(Some(Reason::PredecessorFailed { run }.into()));
            }
        }
    }
    let later = record.terms.start_at.filter(|time| *time > clock::now());
    Ok(later.map(|time| Ending::from(Reason::Scheduled).until(time)))
}

fn has_result(record: &Record) -> bool {
    let is_taken_back = record.decision.is_merged_by_itself() && record.decision.is_undone();
    let is_gone = record.decision == Decision::Discarded || is_taken_back;
    record.status().is_success() && !is_gone && !record.has_refused_merge()
}

/// The changes of the predecessor, unless the user's files have them already.
pub fn unkept_result(tables: &Tables, record: &Record) -> StoreResult<Option<(RunId, Changes)>> {
    let Some(id) = &record.subject.after else {
        return Ok(None);
    };
    let earlier = runs::load(tables, id)?;
    if earlier.subject.project != record.subject.project {
        return Ok(None);
    }
    let changes: Changes = parts::load(tables, id)?;
    let has_any = changes.has_changed_files() || !unkept_predecessors(tables, &changes)?.is_empty();
    Ok((has_any && !is_in_users_files(tables, id)?).then(|| (id.clone(), changes)))
}

/// The predecessors whose changes the user's files lack. Keeping one brought all before it.
pub fn unkept_predecessors(tables: &Tables, changes: &Changes) -> StoreResult<Vec<RunId>> {
    let mut unkept = Vec::new();
    for id in predecessors_of(changes) {
        if is_in_users_files(tables, &id)? {
            unkept.clear();
        } else {
            unkept.push(id);
        }
    }
    Ok(unkept)
}

/// The predecessors whose changes a keep or a sync brings along: all of them for a branch.
///
/// Refuses if one has gone on since, as its old work would come. Warns of one that was discarded,
/// since the run's own work rests on it and cannot be had without.
pub fn brought_along(
    storage: &Storage,
    record: &mut Record,
    changes: &Changes,
    is_for_branch: bool,
) -> Result<Vec<RunId>> {
    storage.store.read(|tables| {
        let brought = if is_for_branch {
            predecessors_of(changes)
        } else {
            unkept_predecessors(tables, changes)?
        };
        for id in &brought {
            if runs::find(tables, id)?.is_none_or(|run| run.decision == Decision::Discarded) {
                let warning = Warning::BroughtDiscarded {
                    run: id.to_string(),
                };
                if !record.outcome.warnings.contains(&warning) {
                    record.outcome.warnings.push(warning);
                }
            } else if parts::load(tables, id).is_ok_and(|its| !holds_all_of(changes, id, &its)) {
                return Err(predecessor_changed(id, &record.id).into());
            }
        }
        Ok(brought)
    })
}

fn predecessor_changed(earlier: &RunId, id: &RunId) -> Problem {
    let message = phrase!(
        "Run %{run} has changed since this run started on its result.",
        run = earlier
    );
    Problem::conflict("predecessor-changed", message).hint(phrase!(
        "Keep or discard that run first. For a branch, then bring this one up to date (`goalpost runs continue %{id} --sync`).",
        id
    ))
}

pub fn is_in_users_files(tables: &Tables, id: &RunId) -> StoreResult<bool> {
    let mut decision = runs::find(tables, id)?.map(|record| record.decision);
    if let Some(Decision::With { run, .. }) = &decision {
        decision = runs::find(tables, run)?.map(|record| record.decision);
    }
    Ok(decision.is_some_and(|decision| decision.has_files_in(&FilesState::Present)))
}

/// Has the predecessors say what is true after a keep, undo or redo of the `later` run.
pub fn mark_brought_along(storage: &Storage, later: &Record, changes: &Changes) {
    let ids = predecessors_of(changes);
    if ids.is_empty() {
        return;
    }
    let marked = storage.store.write(|tables| {
        ids.iter()
            .try_for_each(|id| mark(tables, id, later, changes))
    });
    if let Err(problem) = marked {
        tracing::warn!(%problem, "cannot store what has become of the runs before {}", later.id);
    }
}

fn mark(tables: &Tables, id: &RunId, later: &Record, changes: &Changes) -> StoreResult<()> {
    let Some(mut record) = runs::find(tables, id)? else {
        return Ok(());
    };
    let is_in_files = later
        .decision
        .files()
        .is_some_and(|files| files.brought.contains(id))
        && !later.decision.is_undone();
    let is_brought = (is_in_files || later.decision.branch().is_some())
        && parts::load(tables, id).is_ok_and(|its| holds_all_of(changes, id, &its));
    let is_with_it = matches!(&record.decision, Decision::With { run, .. } if *run == later.id);
    let is_free = record.outcome.may_have_changes()
        && record.decision != Decision::Discarded
        && (record.decision.is_open() || (is_in_files && !is_in_users_files(tables, id)?));
    let remark = if queue::find(tables, id)?.is_some() {
        return Ok(());
    } else if is_brought && is_free {
        let (run, branch) = (later.id.clone(), record.decision.branch().cloned());
        record.decision = Decision::With { run, branch };
        record.outcome.note_kept();
        Remark::KeptWith {
            run: later.id.to_string(),
        }
    } else if !is_brought && is_with_it {
        record.decision = record.decision.without_files();
        Remark::Undone
    } else {
        return Ok(());
    };
    runs::update(tables, &record)?;
    events::append(tables, id, &[NewEvent::status(record.status(), remark)])
}
