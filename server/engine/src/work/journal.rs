//! A running run as its worker holds it in memory, and the storing of what it adds.

use std::sync::Arc;

use goalpost_agents::protocol::{AgentWarning, Signal};
use goalpost_model::{event::EventBody, run::Usage};
use goalpost_support::Result;
use goalpost_workspace::Changes;

use super::{
    budget::{DailyBudget, RunSpending},
    plan::PlanLimits,
    work_clock::WorkClock,
};
use crate::{
    boundary::News,
    run::{Denied, Ending, Progress, Record, Remark, Warning},
    store::{
        StoreResult, Tables, bell::Topic, events, events::NewEvent, parts, parts::Glance, runs,
        storage::Storage,
    },
};

/// They are part of the record, which every list reads.
const MOST_DENIED: usize = 30;
const MOST_REACHED: usize = 200;

pub struct Journal {
    pub record: Record,
    pub progress: Progress,
    storage: Arc<Storage>,
    unsaved: Vec<NewEvent>,
    pub clock: WorkClock,
    spending: RunSpending,
    /// None unless it is a task.
    pub plan: Option<PlanLimits>,
}

impl Journal {
    /// From now on, time counts as working time.
    pub fn open(
        storage: &Arc<Storage>,
        record: Record,
        progress: Progress,
        budget: Option<DailyBudget>,
    ) -> Self {
        Self {
            clock: WorkClock::start(record.outcome.elapsed_ms),
            spending: RunSpending::new(budget, &record.subject.project),
            record,
            progress,
            storage: Arc::clone(storage),
            unsaved: Vec::new(),
            plan: None,
        }
    }

    pub fn emit(&mut self, body: EventBody) {
        self.unsaved.push(NewEvent::new(body));
    }

    /// Returns what is denied for the first time. Fails if a program never started.
    pub fn take_in(&mut self, news: News) -> Result<Vec<Denied>, Ending> {
        let reached = &mut self.record.outcome.reached;
        for host in news.reached {
            if !reached.contains(&host) && reached.len() < MOST_REACHED {
                reached.push(host);
            }
        }
        for excess in news.excesses {
            self.warn(Warning::Exceeded(excess));
        }
        let first_time = self.note_denied(news.denied);
        news.hindrance.map_or(Ok(first_time), Err)
    }

    pub fn note_denied(&mut self, mut all: Vec<Denied>) -> Vec<Denied> {
        let known = &mut self.record.outcome.denied;
        all.retain(|denied| {
            if let Some(earlier) = known
                .iter_mut()
                .find(|earlier| earlier.subject == denied.subject)
            {
                earlier.count = earlier.count.saturating_add(denied.count);
                return false;
            }
            let has_room = known.len() < MOST_DENIED;
            known.extend(has_room.then(|| denied.clone()));
            has_room
        });
        for denied in &all {
            self.progress
                .untold_refusals
                .push(denied.phrase().to_string());
            self.notice(Remark::Denied(denied.clone()));
        }
        all
    }

    /// In the transcript, and on the run.
    pub fn warn(&mut self, warning: Warning) {
        if !self.record.outcome.warnings.contains(&warning) {
            self.record.outcome.warnings.push(warning.clone());
            self.notice(Remark::Warning(warning));
        }
    }

    pub fn notice(&mut self, remark: Remark) {
        self.unsaved.push(NewEvent::notice(remark));
    }

    /// Adds to the transcript and to the run's usage what an agent's signal has for them.
    pub fn write_down(&mut self, agent: &str, signal: Signal) {
        match signal {
            Signal::Event(body) => {
                if !matches!(body, EventBody::Output { .. }) {
                    self.clock.note_activity();
                }
                self.emit(body);
            }
            Signal::Warning(AgentWarning::PermissionDenied { action }) => {
                self.warn(Warning::PermissionDenied { action });
            }
            Signal::Warning(warning) => self.notice(Remark::Agent(warning)),
            Signal::Used(usage) => {
                self.spending.add(agent, usage);
                if usage.cost_usd.is_some() {
                    self.record
                        .outcome
                        .agents_with_cost
                        .insert(agent.to_owned());
                }
                if let Some(plan) = &mut self.record.plan {
                    plan.own_usage = plan.own_usage.plus(usage);
                }
                if let Some(set) = &mut self.record.attempt_set {
                    set.own_usage = set.own_usage.plus(usage);
                }
                let usage = self.record.outcome.usage.plus(usage);
                self.record.outcome.usage = usage;
                self.emit(EventBody::Usage { usage });
            }
            _ => {}
        }
    }

    /// An agent that is sent a turn counts among the spenders, whether it reports anything or not.
    pub fn write_down_turn(&mut self, agent: &str, text: String) {
        self.spending.add(agent, Usage::default());
        self.emit(EventBody::Prompt { text });
    }

    /// Fails with the wait for tomorrow, or with its plan's limit. Otherwise it gives what one session may spend.
    pub fn share_of_budget(&mut self) -> Result<Option<f64>, Ending> {
        let plan = self
            .plan
            .as_ref()
            .filter(|plan| plan.limits_cost())
            .cloned();
        if self.spending.has_budget() || plan.is_some() {
            self.save_events()?;
        }
        let store = &self.storage.store;
        let of_plan = plan.map(|plan| plan.share_of_cost(store)).transpose()?;
        let shares = of_plan
            .into_iter()
            .chain(self.spending.share_of_budget(store)?);
        Ok(shares.reduce(f64::min))
    }

    /// Counts one more round. For a task it fails if its plan has none left.
    pub fn claim_round(&mut self) -> Result<(), Ending> {
        match &self.plan {
            Some(plan) => plan.claim_round(&self.storage.store, &mut self.record)?,
            None => self.record.outcome.rounds += 1,
        }
        Ok(())
    }

    /// Brings the record's working time up to this moment.
    pub fn count_time(&mut self) {
        self.record.outcome.elapsed_ms = self.clock.elapsed_ms();
        self.record.start_running();
    }

    pub fn save_events(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        self.save_with(|_, _| Ok(()))
    }

    pub fn save_progress(&mut self) -> Result<()> {
        self.save_with(|journal, tables| parts::save(tables, &journal.record.id, &journal.progress))
    }

    pub fn save_changes(&mut self, changes: &Changes) -> Result<()> {
        self.save_with(|journal, tables| {
            parts::save(tables, &journal.record.id, &journal.progress)?;
            parts::remove::<Glance>(tables, &journal.record.id)?;
            parts::save(tables, &journal.record.id, changes)
        })
    }

    pub fn save_glance(&mut self, changes: &Changes) -> Result<()> {
        self.save_with(|journal, tables| {
            parts::save(tables, &journal.record.id, &Glance(changes.clone()))
        })
    }

    /// Stores the record, the new events and `more` in one transaction.
    pub fn save_with(
        &mut self,
        more: impl FnOnce(&Self, &Tables) -> StoreResult<()>,
    ) -> Result<()> {
        self.count_time();
        self.storage.store.write(|tables| {
            more(self, tables)?;
            runs::update(tables, &self.record)?;
            self.spending.store(tables)?;
            events::append(tables, &self.record.id, &self.unsaved)
        })?;
        self.spending.mark_stored();
        if !self.unsaved.is_empty() {
            self.unsaved.clear();
            self.storage.bell.ring(Topic::Output);
        }
        Ok(())
    }
}
