//! Ends a run's wait by hand.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem, phrase,
    run::{RetryRequest, Run, Status},
};
use goalpost_support::{Result, RunId};

use super::{going_on, planner::Planner};
use crate::{
    run::{Progress, Record, Remark, describe, hand_over},
    scheduler::advance::end_wait,
    store::{
        StoreResult, Tables, bell::Topic, children, events, events::NewEvent, parts, pauses, queue,
        queue::State, runs, storage::Storage, transition,
    },
};

pub struct Retrier {
    pub(crate) storage: Arc<Storage>,
    pub(crate) planner: Planner,
}

impl Retrier {
    /// A run that does not wait is left as it is, so this is safe to repeat.
    pub fn retry(&self, id: &RunId, request: &RetryRequest, locale: Locale) -> Result<Run> {
        let (store, id) = (&self.storage.store, &self.storage.leader_of(id)?);
        let record = store.read(|tables| runs::load(tables, id))?;
        record.ensure_sound()?;
        let agent = match request.agent.as_deref().filter(|name| !name.is_empty()) {
            Some(name) => Some(self.planner.agent_to_take_over(&record, name)?.name),
            None => None,
        };
        let retry = if record.is_parent() {
            retry_parent
        } else {
            retry_now
        };
        let record = store.write(|tables| retry(tables, id, agent.as_deref()))?;
        self.storage.bell.ring(Topic::State);
        Ok(describe(record, locale))
    }
}

/// A parent waits because its children do.
fn retry_parent(tables: &Tables, id: &RunId, agent: Option<&str>) -> StoreResult<Record> {
    for task in children::of(tables, id)? {
        if task.status() == Status::Waiting {
            retry_now(tables, &task.id, agent)?;
        }
    }
    // Each attempt has an agent of its own.
    let agent = agent.filter(|_| runs::load(tables, id).is_ok_and(|parent| parent.plan.is_some()));
    if let Some(agent) = agent {
        going_on::hand_over_tasks(tables, id, agent)?;
    }
    let is_at_work = queue::find(tables, id)?.is_some_and(|entry| entry.state == State::Running);
    retry_now(tables, id, agent.filter(|_| !is_at_work))
}

fn retry_now(tables: &Tables, id: &RunId, agent: Option<&str>) -> StoreResult<Record> {
    let mut record = runs::load(tables, id)?;
    let mut progress: Progress = parts::load(tables, id)?;
    // The work is done then, and it is the reviewer who is waited for.
    let reviewer = record
        .terms
        .reviewer
        .clone()
        .filter(|_| progress.awaits_judgement);
    let hindered = reviewer.clone().unwrap_or(record.agents.current.clone());
    let agent = agent.filter(|agent| *agent != hindered);
    let entry = queue::find(tables, id)?;
    let Some(entry) = entry.filter(|entry| !entry.state.is_active()) else {
        return match agent {
            Some(_) => Err(not_waiting(id).into()),
            None => Ok(record),
        };
    };
    match (agent, reviewer) {
        (None, _) => {}
        (Some(agent), Some(_)) => {
            record.terms.reviewer = Some(agent.to_owned());
            let remark = Remark::ReviewsInstead {
                agent: agent.to_owned(),
            };
            events::append(tables, id, &[NewEvent::notice(remark)])?;
        }
        (Some(agent), None) => {
            take_over(tables, &mut record, &mut progress, agent)?;
            parts::save(tables, id, &progress)?;
        }
    }
    if entry.state != State::Queued {
        if matches!(entry.state, State::Waiting(_)) {
            pauses::lift(tables, agent.unwrap_or(&hindered))?;
        }
        record.terms.start_at = None;
    }
    runs::update(tables, &record)?;
    if entry.state == State::Queued {
        return Ok(record);
    }
    let record = end_wait(tables, &entry)?;
    if record.status().is_final() {
        // Ending it is for its owner, who may be waiting to hear of that.
        return runs::load(tables, id);
    }
    transition::store(tables, &record)?;
    Ok(record)
}

/// The caller stores the record and the progress.
pub(super) fn take_over(
    tables: &Tables,
    record: &mut Record,
    progress: &mut Progress,
    agent: &str,
) -> StoreResult<()> {
    hand_over(record, progress, agent);
    let agent = agent.to_owned();
    events::append(
        tables,
        &record.id,
        &[NewEvent::notice(Remark::TakesOver { agent })],
    )
}

fn not_waiting(id: &RunId) -> Problem {
    let message = phrase!(
        "Run %{id} is not waiting, so no other agent can take it over now.",
        id
    );
    Problem::conflict("run-not-waiting", message)
        .hint(phrase!(
            "Once it has ended, continue it with the other agent."
        ))
        .on_command_line(format!("`goalpost runs continue {id} --agent AGENT`"))
}
