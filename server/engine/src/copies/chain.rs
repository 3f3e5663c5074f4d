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

/// The predecessors whose changes a keep or a sync brings along. A branch needs also those that the
/// user's files have.
///
/// Refuses if one has gone on since, as its old work would come.
pub fn brought_along(
    storage: &Storage,
    record: &mut Record,
    changes: &Changes,
    is_for_branch: bool,
) -> Result<Vec<RunId>> {
    storage.store.read(|tables| {
        let mut brought = if is_for_branch {
            predecessors_of(changes)
        } else {
            unkept_predecessors(tables, changes)?
        };
        let mut warnings = Vec::new();
        if let Some(run) = cut_at_withdrawn(tables, changes, &mut brought)? {
            let run = run.to_string();
            warnings.push(Warning::PredecessorLeftOut { run });
        }
        for id in &brought {
            if has_gone_on(tables, changes, id) {
                return Err(predecessor_changed(id, &record.id).into());
            }
            if runs::load(tables, id)?.decision == Decision::Discarded {
                let run = id.to_string();
                warnings.push(Warning::BroughtDiscarded { run });
            }
        }
        warnings.retain(|warning| !record.outcome.warnings.contains(warning));
        record.outcome.warnings.extend(warnings);
        Ok(brought)
    })
}

/// Leaves the predecessors that come after the last withdrawn one, and returns that one. A run is
/// withdrawn if it was deleted, or was discarded after it had gone on.
fn cut_at_withdrawn(
    tables: &Tables,
    changes: &Changes,
    ids: &mut Vec<RunId>,
) -> StoreResult<Option<RunId>> {
    for (place, id) in ids.iter().enumerate().rev() {
        let is_withdrawn = runs::find(tables, id)?.is_none_or(|run| {
            run.decision == Decision::Discarded && has_gone_on(tables, changes, id)
        });
        if is_withdrawn {
            return Ok(ids.drain(..=place).next_back());
        }
    }
    Ok(None)
}

fn has_gone_on(tables: &Tables, changes: &Changes, predecessor: &RunId) -> bool {
    parts::load(tables, predecessor).is_ok_and(|its| !holds_all_of(changes, predecessor, &its))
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
        let mut on_branch = ids.clone();
        cut_at_withdrawn(tables, changes, &mut on_branch)?;
        ids.iter().try_for_each(|id| {
            let is_on_branch = later.decision.branch().is_some() && on_branch.contains(id);
            mark(tables, id, later, changes, is_on_branch)
        })
    });
    if let Err(problem) = marked {
        tracing::warn!(%problem, "cannot store what has become of the runs before {}", later.id);
    }
}

fn mark(
    tables: &Tables,
    id: &RunId,
    later: &Record,
    changes: &Changes,
    is_on_branch: bool,
) -> StoreResult<()> {
    let Some(mut record) = runs::find(tables, id)? else {
        return Ok(());
    };
    let is_in_files = later
        .decision
        .files()
        .is_some_and(|files| files.brought.contains(id))
        && !later.decision.is_undone();
    let is_brought = (is_in_files || is_on_branch)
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
