//! Keeps a set of attempts in step with its attempts, in the transaction that changes one.

use goalpost_support::RunId;

use super::{
    StoreResult, Tables, children, events,
    events::NewEvent,
    queue,
    queue::{Entry, State},
    runs,
};
use crate::run::{Decision, Record, Remark};

/// The run whose work is meant when this one is read, kept or continued.
pub fn leader_of(tables: &Tables, id: &RunId) -> StoreResult<RunId> {
    let record = runs::load(tables, id)?;
    Ok(record.leader().unwrap_or(id).clone())
}

/// While the set is in the queue, its own worker sees to it.
pub fn catch_up(tables: &Tables, id: &RunId) -> StoreResult<()> {
    let entry = queue::find(tables, id)?;
    if matches!(
        entry,
        Some(Entry {
            state: State::Waiting(_),
            ..
        })
    ) && children::of(tables, id)?
        .iter()
        .any(|attempt| attempt.decision.has_been_kept())
    {
        children::wake_parent(tables, id)?;
    }
    let is_at_work = entry.is_some_and(|entry| !entry.state.is_hold());
    let Some(mut set) =
        runs::find(tables, id)?.filter(|set| set.attempt_set.is_some() && !is_at_work)
    else {
        return Ok(());
    };
    let standing = |set: &Record| (set.reason(), set.review(), set.leader().cloned());
    let earlier = standing(&set);
    settle(tables, &mut set)?;
    runs::write(tables, &set)?;
    if standing(&set) == earlier {
        return Ok(());
    }
    let remark = set.reason().map_or(Remark::Started, Remark::Reason);
    events::append(tables, id, &[NewEvent::status(set.status(), remark)])
}

/// For a set that has left the queue. Once one attempt is kept, the rest are discarded.
pub fn settle(tables: &Tables, set: &mut Record) -> StoreResult<()> {
    let mut attempts = children::of(tables, &set.id)?;
    if attempts
        .iter()
        .any(|attempt| attempt.decision.has_been_kept())
    {
        for other in attempts
            .iter_mut()
            .filter(|other| other.decision == Decision::Open)
        {
            if queue::find(tables, &other.id)?.is_none() {
                other.decision = Decision::Discarded;
                other.outcome.note_kept();
                runs::write(tables, other)?;
                events::append(
                    tables,
                    &other.id,
                    &[NewEvent::status(other.status(), Remark::Discarded)],
                )?;
            }
        }
    }
    set.stand_for_best_of(&attempts);
    Ok(())
}

/// Makes an attempt its set's result. It does nothing while the set is at work.
pub fn pick(tables: &Tables, attempt: &Record) -> StoreResult<()> {
    let Some(id) = &attempt.subject.attempt_of else {
        return Ok(());
    };
    let mut set = runs::load(tables, id)?;
    if let Some(state) = &mut set.attempt_set
        && queue::find(tables, id)?.is_none()
    {
        state.picked = Some(attempt.id.clone());
        runs::write(tables, &set)?;
    }
    catch_up(tables, id)
}
