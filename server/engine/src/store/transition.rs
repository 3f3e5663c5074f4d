//! Stores a run's change of state: its record, its place in the queue, and the event and notice that
//! tell of it.

use std::borrow::Cow;

use goalpost_model::run::Status;
use goalpost_support::now;

use crate::{
    run::{Progress, Reason, Record, Remark},
    store::{
        StoreResult, Tables, attempt_sets, bell::Topic, children, events, events::NewEvent,
        mailbox, notices, parts, queue, queue::State, runs, storage::Storage, waits,
    },
};

/// Stores the state that the record is now in.
pub fn store(tables: &Tables, record: &Record) -> StoreResult<()> {
    let id = &record.id;
    let mut record = Cow::Borrowed(record);
    if record.attempt_set.is_some() && record.status().is_final() {
        end_unstarted_attempts(tables, &record)?;
        attempt_sets::settle(tables, record.to_mut())?;
    }
    let (record, parent) = (&*record, children::parent_of(tables, id)?);
    let status = record.status();
    match status {
        Status::Queued if record.state.is_scheduled() => schedule(tables, record)?,
        Status::Queued => queue::set_state(tables, id, State::Queued)?,
        Status::Running => queue::set_state(tables, id, State::Running)?,
        Status::Waiting => {
            let resumes_at = record.state.waiting_until().unwrap_or_else(now);
            queue::set_state(tables, id, State::Waiting(resumes_at))?;
            let code = record.state.reason().map(Reason::code);
            let earlier = waits::replace_code(tables, id, code)?;
            // A wait that goes on after another try is no news, even if it is now for another agent.
            let is_for_money = |code: Option<&str>| code == Some("daily-budget");
            if earlier.is_none() || is_for_money(earlier.as_deref()) != is_for_money(code) {
                notices::add(tables, record)?;
            }
        }
        _ => {
            withdraw_follow_ups(tables, record)?;
            settle_unheard(tables, record)?;
            queue::remove(tables, id)?;
            for ended in parent.iter().chain([id]) {
                waits::end_for_successors(tables, ended)?;
            }
            notices::add(tables, record)?;
            hold_back_tasks(tables, record)?;
        }
    }
    if let Some(parent) = parent.filter(|_| status != Status::Waiting) {
        children::wake_parent(tables, &parent)?;
    }
    runs::update(tables, record)?;
    let remark = record.reason().map_or(Remark::Started, Remark::Reason);
    events::append(tables, id, &[NewEvent::status(status, remark)])
}

/// One that is still at work after a crash finds out by itself that its plan has ended.
fn hold_back_tasks(tables: &Tables, ended: &Record) -> StoreResult<()> {
    if ended.plan.is_none() {
        return Ok(());
    }
    for mut task in children::of(tables, &ended.id)? {
        if matches!(task.status(), Status::Queued | Status::Waiting) {
            task.enter(Reason::HeldBack.into());
            store(tables, &task)?;
        }
    }
    Ok(())
}

/// Those that nobody else would start end for the same reason as their set. A cancel reaches all.
fn end_unstarted_attempts(tables: &Tables, set: &Record) -> StoreResult<()> {
    let owner = queue::find(tables, &set.id)?.and_then(|entry| entry.owner);
    for mut attempt in children::of(tables, &set.id)? {
        let is_idle = queue::find(tables, &attempt.id)?.is_some_and(|entry| {
            !entry.state.is_active() && (entry.owner.is_none() || entry.owner == owner)
        });
        let reason = set
            .state
            .reason()
            .filter(|reason| !reason.status().is_success());
        if let Some(reason) = reason.filter(|_| is_idle || attempt.awaits_its_turn()) {
            attempt.enter(reason.clone().into());
            store(tables, &attempt)?;
        } else if set.state.reason() == Some(&Reason::Cancelled) {
            queue::request_cancel(tables, &attempt.id)?;
        }
    }
    Ok(())
}

fn schedule(tables: &Tables, record: &Record) -> StoreResult<()> {
    let mut time = record.state.waiting_until();
    if time.is_none()
        && let Some(predecessor) = &record.subject.after
    {
        if runs::find(tables, predecessor)?.is_some_and(|earlier| !earlier.status().is_final()) {
            waits::set_predecessor(tables, &record.id, predecessor)?;
        } else {
            time = Some(0);
        }
    }
    queue::set_state(tables, &record.id, State::Scheduled(time))
}

/// What the user has called off must not go out with their next follow-up.
fn withdraw_follow_ups(tables: &Tables, ended: &Record) -> StoreResult<()> {
    let Ok(mut progress) = parts::load::<Progress>(tables, &ended.id) else {
        return Ok(());
    };
    let entry = queue::find(tables, &ended.id)?;
    let was_queued = entry.is_some_and(|entry| entry.state == State::Queued);
    let never_began = was_queued && !progress.round_is_open;
    let is_called_off = ended.status() == Status::Cancelled || never_began;
    if !is_called_off || progress.open_messages.is_empty() {
        return Ok(());
    }
    if progress.call_off_follow_up() {
        let notice = NewEvent::notice(Remark::FollowUpWithdrawn);
        events::append(tables, &ended.id, &[notice])?;
    }
    parts::save(tables, &ended.id, &progress)
}

/// A message that the agent never got goes with the next follow-up, unless the user has cancelled.
fn settle_unheard(tables: &Tables, ended: &Record) -> StoreResult<()> {
    let id = &ended.id;
    let Ok(mut progress) = parts::load::<Progress>(tables, id) else {
        return Ok(());
    };
    progress.unheard.extend(mailbox::read(tables, id)?);
    let count = progress.unheard.len();
    if count == 0 {
        return Ok(());
    }
    let remark = if ended.status() == Status::Cancelled {
        progress.unheard.clear();
        Remark::NeverHeard { count }
    } else {
        Remark::NotYetHeard { count }
    };
    mailbox::empty(tables, id)?;
    parts::save(tables, id, &progress)?;
    events::append(tables, id, &[NewEvent::notice(remark)])
}

/// Stores an ending or a wait. If the disk does not take it, it is kept for [`store_late_endings`].
pub fn store_ending(storage: &Storage, record: &Record) {
    let status = record.status().name();
    let reason = record.state.reason();
    tracing::info!(
        status,
        code = reason.map(Reason::code),
        ?reason,
        "the work has ended"
    );
    if let Err(problem) = storage.store.write_urgently(|tables| store(tables, record)) {
        tracing::error!(%problem, "cannot store the end of run {}", record.id);
        let mut unstored = storage.store.unstored_endings();
        unstored.insert(record.id.clone(), record.clone());
    }
    storage.bell.ring(Topic::State);
}

/// Tries again. True if none is left.
pub fn store_late_endings(storage: &Storage) -> bool {
    let unstored: Vec<Record> = storage.store.unstored_endings().values().cloned().collect();
    for record in &unstored {
        if storage
            .store
            .write_urgently(|tables| store(tables, record))
            .is_err()
        {
            return false;
        }
        storage.store.unstored_endings().remove(&record.id);
        storage.bell.ring(Topic::State);
    }
    true
}
