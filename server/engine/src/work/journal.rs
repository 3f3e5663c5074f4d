//! A running run as its worker holds it in memory, and the storing of what it adds.

use std::{path::Path, sync::Arc};

use goalpost_agents::protocol::Signal;
use goalpost_model::{event::EventBody, run::Usage, scope::Boundary};
use goalpost_support::Result;
use goalpost_workspace::Changes;

use super::{
    budget::{DailyBudget, RunSpending},
    work_clock::WorkClock,
};
use crate::{
    run::{Ending, Progress, Record, RefusedWrite, Remark},
    store::{
        StoreResult, Tables, bell::Topic, events, events::NewEvent, parts, parts::Glance, runs,
        storage::Storage,
    },
};

/// The first few tell the story.
const MOST_REFUSED_WRITES: usize = 3;

pub struct Journal {
    pub record: Record,
    pub progress: Progress,
    storage: Arc<Storage>,
    unsaved: Vec<NewEvent>,
    pub clock: WorkClock,
    spending: RunSpending,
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
        }
    }

    pub fn emit(&mut self, body: EventBody) {
        let refused = match &body {
            EventBody::ToolResult { output, .. }
            | EventBody::Check { output, .. }
            | EventBody::Output { text: output } => self.refused_writes_in(output),
            _ => Vec::new(),
        };
        self.unsaved.push(NewEvent::new(body));
        self.note_refused_writes(refused);
    }

    pub fn refused_writes_in(&self, output: &str) -> Vec<RefusedWrite> {
        match self.record.terms.boundary {
            Boundary::Enforced => {
                RefusedWrite::all_in(output, Path::new(&self.record.subject.project))
            }
            Boundary::Advisory => Vec::new(),
        }
    }

    pub fn note_refused_writes(&mut self, writes: Vec<RefusedWrite>) {
        for write in writes {
            let known = &mut self.record.outcome.refused_writes;
            if known.len() < MOST_REFUSED_WRITES
                && !known.iter().any(|other| other.has_remedy_of(&write))
            {
                known.push(write.clone());
                self.notice(Remark::WriteRefused(write));
            }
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
            Signal::Warning(warning) => self.notice(Remark::Agent(warning)),
            Signal::Used(usage) => {
                self.spending.add(agent, usage);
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

    /// Fails with the wait for tomorrow. Otherwise it gives what one session may spend of the day's budget.
    pub fn share_of_budget(&mut self) -> Result<Option<f64>, Ending> {
        if self.spending.has_budget() {
            self.save_events()?;
        }
        self.spending.share_of_budget(&self.storage.store)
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
    fn save_with(&mut self, more: impl FnOnce(&Self, &Tables) -> StoreResult<()>) -> Result<()> {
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
