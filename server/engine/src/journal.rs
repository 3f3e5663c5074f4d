//! A running run as its worker holds it in memory, and the storing of what it adds.

use std::{path::Path, sync::Arc};

use goalpost_agents::protocol::Signal;
use goalpost_model::{
    event::EventBody,
    run::{Boundary, Usage},
};
use goalpost_sandbox::AwakeInstant;
use goalpost_support::{Result, now};
use goalpost_workspace::Changes;

use crate::{
    bell::Topic,
    budget::DailyBudget,
    clock,
    run::{Outcome, Progress, Record, RefusedWrite, Remark},
    storage::Storage,
    store::{
        StoreResult, Tables,
        events::{self, NewEvent},
        mailbox,
        parts::{self, Glance},
        runs,
        spending::{self, Spent},
    },
};

/// The first few tell the story.
const MOST_REFUSED_WRITES: usize = 3;

pub struct Journal {
    pub record: Record,
    pub progress: Progress,
    storage: Arc<Storage>,
    unsaved: Vec<NewEvent>,
    opened_at: AwakeInstant,
    earlier_work_ms: u64,
    /// The working time when the agent was last asked for something, or did something.
    last_activity_ms: u64,
    /// Time that does not count as work after all.
    refunded_ms: u64,
    budget: Option<DailyBudget>,
    unsaved_spending: Vec<Spent>,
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
            last_activity_ms: record.elapsed_ms,
            refunded_ms: 0,
            budget,
            unsaved_spending: Vec::new(),
            earlier_work_ms: record.elapsed_ms,
            record,
            progress,
            storage: Arc::clone(storage),
            unsaved: Vec::new(),
            opened_at: AwakeInstant::now(),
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
        match self.record.boundary {
            Boundary::Enforced => RefusedWrite::all_in(output, Path::new(&self.record.project)),
            Boundary::Advisory => Vec::new(),
        }
    }

    pub fn note_refused_writes(&mut self, writes: Vec<RefusedWrite>) {
        for write in writes {
            let known = &mut self.record.refused_writes;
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
                    self.note_activity();
                }
                self.emit(body);
            }
            Signal::Warning(warning) => self.notice(Remark::Agent(warning)),
            Signal::Used(usage) => {
                self.spend(agent, usage);
                let usage = self.record.usage.plus(usage);
                self.record.usage = usage;
                self.emit(EventBody::Usage { usage });
            }
            _ => {}
        }
    }

    /// An agent that is sent a turn counts among the spenders, whether it reports anything or not.
    pub fn write_down_turn(&mut self, agent: &str, text: String) {
        self.spend(agent, Usage::default());
        self.emit(EventBody::Prompt { text });
    }

    fn spend(&mut self, agent: &str, usage: Usage) {
        self.unsaved_spending.push(Spent {
            agent: agent.to_owned(),
            project: self.record.project.clone(),
            usage,
        });
    }

    /// Fails with the wait for tomorrow. Otherwise it gives what one session may spend of the day's budget.
    pub fn share_of_budget(&mut self) -> Result<Option<f64>, Outcome> {
        let Some(budget) = self.budget else {
            return Ok(None);
        };
        self.save_events()?;
        let left = self.storage.store.read(|tables| budget.left(tables))?;
        if left <= 0.0 {
            return Err(budget.wait_for_tomorrow());
        }
        Ok(Some(budget.share_of(left)))
    }

    pub fn note_activity(&mut self) {
        self.count_time();
        self.last_activity_ms = self.record.elapsed_ms;
    }

    /// The time in which a CLI tried in vain to reach its model is a part of the wait.
    pub fn refund_time_since_activity(&mut self) {
        self.count_time();
        self.refunded_ms += self.record.elapsed_ms.saturating_sub(self.last_activity_ms);
        self.count_time();
    }

    /// Brings the record's working time up to this moment.
    pub fn count_time(&mut self) {
        let milliseconds = self.opened_at.elapsed().as_millis();
        let milliseconds = u64::try_from(milliseconds).unwrap_or(u64::MAX);
        self.record.elapsed_ms = self
            .earlier_work_ms
            .saturating_add(milliseconds)
            .saturating_sub(self.refunded_ms);
        self.record.running_since = Some(now());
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

    /// Adds what the user has said meanwhile to what is unheard.
    pub fn collect_mail(&mut self) -> Result<()> {
        let id = &self.record.id;
        if self
            .storage
            .store
            .read(|tables| mailbox::read(tables, id))?
            .is_empty()
        {
            return Ok(());
        }
        let mut progress = self.progress.clone();
        self.storage.store.write(|tables| {
            progress.unheard.extend(mailbox::read(tables, id)?);
            mailbox::empty(tables, id)?;
            parts::save(tables, id, &progress)
        })?;
        self.progress = progress;
        Ok(())
    }

    /// Refuses further messages, unless one is still unheard. Returns whether it did.
    pub fn close_mailbox(&mut self) -> Result<bool> {
        let id = &self.record.id;
        self.storage.store.write_urgently(|tables| {
            let is_empty =
                self.progress.unheard.is_empty() && mailbox::read(tables, id)?.is_empty();
            if is_empty {
                mailbox::close(tables, id)?;
            }
            Ok(is_empty)
        })
    }

    /// Stores the record, the new events and `more` in one transaction.
    fn save_with(&mut self, more: impl FnOnce(&Self, &Tables) -> StoreResult<()>) -> Result<()> {
        self.count_time();
        self.storage.store.write(|tables| {
            more(self, tables)?;
            runs::update(tables, &self.record)?;
            for spent in &self.unsaved_spending {
                spending::add(tables, clock::now(), spent)?;
            }
            events::append(tables, &self.record.id, &self.unsaved)
        })?;
        self.unsaved_spending.clear();
        if !self.unsaved.is_empty() {
            self.unsaved.clear();
            self.storage.bell.ring(Topic::Output);
        }
        Ok(())
    }
}
