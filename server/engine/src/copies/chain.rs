//! Runs that start later, or on the result of another.

use goalpost_support::RunId;
use goalpost_workspace::Changes;

use super::predecessors::{is_in_users_files, unkept_predecessors};
use crate::{
    clock,
    run::{Decision, Ending, Reason, Record},
    store::{StoreResult, Tables, attempt_sets, parts, queue, runs},
};

/// What keeps a run from beginning: for now, or for good.
pub fn hindrance(tables: &Tables, record: &Record) -> StoreResult<Option<Ending>> {
    if let Some(task) = &record.task
        && queue::find(tables, &task.plan)?.is_none()
    {
        return Ok(Some(Reason::HeldBack.into()));
    }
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
    // Keeping the later run would bring a doubtful one unseen.
    record.has_succeeded_beyond_doubt() && !is_gone && !record.has_refused_merge()
}

/// The changes of the predecessor, unless the user's files have them already.
pub fn unkept_result(tables: &Tables, record: &Record) -> StoreResult<Option<(RunId, Changes)>> {
    let Some(id) = &record.subject.after else {
        return Ok(None);
    };
    let id = &attempt_sets::leader_of(tables, id)?;
    let earlier = runs::load(tables, id)?;
    if earlier.subject.project != record.subject.project {
        return Ok(None);
    }
    let changes: Changes = parts::load(tables, id)?;
    let has_any =
        changes.has_changed_files() || !unkept_predecessors(tables, id, &changes)?.is_empty();
    Ok((has_any && !is_in_users_files(tables, &earlier.decision)?).then(|| (id.clone(), changes)))
}
