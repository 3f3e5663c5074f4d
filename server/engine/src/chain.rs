//! Runs that start later, or on the result of another.

use goalpost_model::copy::{Review, Workspace};
use goalpost_support::RunId;
use goalpost_workspace::{Changes, holds_all_of, predecessors_of};

use crate::{
    clock,
    run::{Outcome, Reason, Record, Remark},
    store::{
        StoreResult, Tables,
        events::{self, NewEvent},
        parts, queue, runs,
    },
};

/// What keeps a run from beginning: for now, or for good.
pub fn hindrance(tables: &Tables, record: &Record) -> StoreResult<Option<Outcome>> {
    if record.rounds > 0 {
        return Ok(None);
    }
    if let Some(id) = &record.after {
        match runs::find(tables, id)? {
            Some(earlier) if !earlier.status().is_final() => {
                let title = earlier.title;
                return Ok(Some(Reason::AfterRun { title }.into()));
            }
            Some(earlier) if has_result(&earlier) => {}
            _ => {
                let run = id.to_string();
                return Ok(Some(Reason::PredecessorFailed { run }.into()));
            }
        }
    }
    let later = record.start_at.filter(|time| *time > clock::now());
    Ok(later.map(|time| Outcome::from(Reason::Scheduled).until(time)))
}

fn has_result(record: &Record) -> bool {
    let is_taken_back = record.undone && record.workspace == Workspace::InPlace;
    record.status().is_success() && !record.is_discarded && !is_taken_back
}

/// The changes of the predecessor, unless the user's files have them already.
pub fn unkept_result(tables: &Tables, record: &Record) -> StoreResult<Option<(RunId, Changes)>> {
    let Some(id) = &record.after else {
        return Ok(None);
    };
    let earlier = runs::load(tables, id)?;
    if earlier.workspace == Workspace::InPlace || earlier.project != record.project {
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

/// Those of them that the user has discarded or deleted since.
pub fn discarded_predecessors(tables: &Tables, changes: &Changes) -> StoreResult<Vec<RunId>> {
    let mut discarded = Vec::new();
    for id in unkept_predecessors(tables, changes)? {
        if runs::find(tables, &id)?.is_none_or(|record| record.is_discarded) {
            discarded.push(id);
        }
    }
    Ok(discarded)
}

pub fn is_in_users_files(tables: &Tables, id: &RunId) -> StoreResult<bool> {
    let Some(record) = runs::find(tables, id)? else {
        return Ok(false);
    };
    match &record.kept_with {
        _ if record.is_kept_as_files() => Ok(true),
        Some(later) => Ok(runs::find(tables, later)?
            .as_ref()
            .is_some_and(Record::is_kept_as_files)),
        None => Ok(false),
    }
}

/// For a run that has just been kept. A predecessor that has gone on since stays pending.
pub fn mark_predecessors_kept(
    tables: &Tables,
    kept: &Record,
    changes: &Changes,
) -> StoreResult<()> {
    for id in unkept_predecessors(tables, changes)? {
        let Some(mut record) = runs::find(tables, &id)? else {
            continue;
        };
        let is_idle = queue::find(tables, &id)?.is_none();
        let has_changes = matches!(record.review(), Some(Review::Pending | Review::Kept));
        let its_changes = parts::load::<Changes>(tables, &id);
        if !is_idle
            || !has_changes
            || !its_changes.is_ok_and(|its| holds_all_of(changes, &id, &its))
        {
            continue;
        }
        record.kept_with = Some(kept.id.clone());
        record.copy_bytes = None;
        runs::update(tables, &record)?;
        let run = kept.id.to_string();
        let news = NewEvent::status(record.status(), Remark::KeptWith { run });
        events::append(tables, &id, &[news])?;
    }
    Ok(())
}
