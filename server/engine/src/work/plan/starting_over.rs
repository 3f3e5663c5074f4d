//! Gives a task that has failed to its next contender, on the plan's present files.

use goalpost_model::{
    Problem,
    run::{RunRequest, Status},
};
use goalpost_support::{Result, RunId};
use goalpost_workspace::Changes;

use crate::{
    copies::clearing,
    run::{Decision, Outcome, Progress, Reason, Record, Remark, Request},
    store::{bell::Topic, events, events::NewEvent, parts, runs, transition},
    work::Assignment,
};

/// A task that the user has cancelled gets a further attempt only by their word.
pub fn is_due(task: &Record) -> bool {
    let has_failed = matches!(
        task.status(),
        Status::Stopped | Status::Failed | Status::Done
    );
    let wants_one = task.task.as_ref().is_some_and(|state| {
        !state.contenders.is_empty() && (has_failed || state.is_attempt_asked)
    });
    wants_one && task.is_failed_task() && !task.is_damaged()
}

/// The failed work stays, as a run of its own whose diff can be read.
pub fn start_over(assignment: &Assignment, task: &Record) -> Result<Remark> {
    let (storage, id) = (&assignment.storage, &task.id);
    let copies = storage.copies_of(id);
    let _claim = copies.wait_for_claim(assignment.halt.stop())?;
    let (submitted, request, changes): (RunRequest, Request, Changes) =
        storage.store.read(|tables| {
            Ok((
                parts::load(tables, id)?,
                parts::load(tables, id)?,
                parts::load(tables, id)?,
            ))
        })?;
    let earlier_id = RunId::random();
    changes.hold_in(&storage.snapshots_of(&earlier_id))?;
    clearing::free_kept(storage, id)?;
    let (later, remark) = next_attempt_at(task.clone(), &request)
        .ok_or_else(|| Problem::internal("a task has no contender"))?;
    storage.store.write(|tables| {
        let mut earlier = runs::load(tables, id)?;
        if !is_due(&earlier) || earlier.state.ended_at() != task.state.ended_at() {
            return Ok(());
        }
        (earlier.id, earlier.task, earlier.decision) =
            (earlier_id.clone(), None, Decision::Discarded);
        (earlier.subject.attempt_of, earlier.outcome.copy_bytes) = (Some(id.clone()), None);
        parts::store_run(tables, &earlier, &submitted, &request, &changes, None)?;
        let Progress {
            mut answered_messages,
            mut open_messages,
            unheard,
            ..
        } = parts::load(tables, id).unwrap_or_default();
        // What the user has said still holds.
        answered_messages.append(&mut open_messages);
        parts::save(
            tables,
            id,
            &Progress {
                open_messages: answered_messages,
                unheard,
                ..Progress::default()
            },
        )?;
        parts::save(
            tables,
            id,
            &Request {
                briefing: String::new(),
                ..request.clone()
            },
        )?;
        parts::save(tables, id, &Changes::default())?;
        events::append(tables, id, &[NewEvent::notice(remark.clone())])?;
        transition::store(tables, &later)
    })?;
    storage.bell.ring(Topic::State);
    Ok(remark)
}

/// What the earlier attempts have spent still counts toward the plan's limits.
fn next_attempt_at(mut task: Record, request: &Request) -> Option<(Record, Remark)> {
    let state = task
        .task
        .as_mut()
        .filter(|state| !state.contenders.is_empty())?;
    let next = state.contenders.remove(0);
    (
        state.times_sent_back,
        state.is_attempt_asked,
        state.has_started_over,
    ) = (0, false, true);
    let remark = Remark::TaskStartsOver {
        id: state.id.clone(),
        agent: next.agent.clone(),
    };
    let Outcome {
        rounds,
        elapsed_ms,
        usage,
        agents_with_cost,
        ..
    } = task.outcome;
    task.outcome = Outcome {
        rounds,
        elapsed_ms,
        usage,
        agents_with_cost,
        ..Outcome::default()
    };
    let limits = &mut task.terms.limits;
    limits.max_rounds = rounds.saturating_add(request.allowance.max_rounds);
    limits.timeout_seconds = (elapsed_ms / 1000).saturating_add(request.allowance.timeout_seconds);
    if next.agent != task.agents.current {
        task.agents.effort = None;
    }
    (task.agents.current, task.agents.model) = (next.agent, next.model);
    task.set_guards(&task.terms.guards.clone());
    task.enter(Reason::AwaitsTasks.into());
    Some((task, remark))
}
