//! A running run as its worker holds it in memory, and the storing of what it adds.

use std::sync::Arc;

use goalpost_agents::protocol::Signal;
use goalpost_model::event::EventBody;
use goalpost_sandbox::AwakeInstant;
use goalpost_support::{Result, now};
use goalpost_workspace::Changes;

use crate::{
    bell::Topic,
    run::{Progress, Record, Remark},
    storage::Storage,
    store::{
        StoreResult, Tables,
        events::{self, NewEvent},
        mailbox,
        parts::{self, Glance},
        runs,
    },
};

pub struct Journal {
    pub record: Record,
    pub progress: Progress,
    storage: Arc<Storage>,
    unsaved: Vec<NewEvent>,
    opened_at: AwakeInstant,
    earlier_work_ms: u64,
}

impl Journal {
    /// From now on, time counts as working time.
    pub fn open(storage: &Arc<Storage>, record: Record, progress: Progress) -> Self {
        Self {
            earlier_work_ms: record.elapsed_ms,
            record,
            progress,
            storage: Arc::clone(storage),
            unsaved: Vec::new(),
            opened_at: AwakeInstant::now(),
        }
    }

    pub fn emit(&mut self, body: EventBody) {
        self.unsaved.push(NewEvent::new(body));
    }

    pub fn notice(&mut self, remark: Remark) {
        self.unsaved.push(NewEvent::notice(remark));
    }

    /// Adds to the transcript and to the run's usage what an agent's signal has for them.
    pub fn write_down(&mut self, signal: Signal) {
        match signal {
            Signal::Event(body) => self.emit(body),
            Signal::Warning(warning) => self.notice(Remark::Agent(warning)),
            Signal::Used(usage) => {
                let usage = self.record.usage.plus(usage);
                self.record.usage = usage;
                self.emit(EventBody::Usage { usage });
            }
            _ => {}
        }
    }

    /// Brings the record's working time up to this moment.
    pub fn count_time(&mut self) {
        let milliseconds = self.opened_at.elapsed().as_millis();
        let milliseconds = u64::try_from(milliseconds).unwrap_or(u64::MAX);
        self.record.elapsed_ms = self.earlier_work_ms.saturating_add(milliseconds);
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
            events::append(tables, &self.record.id, &self.unsaved)
        })?;
        if !self.unsaved.is_empty() {
            self.unsaved.clear();
            self.storage.bell.ring(Topic::Output);
        }
        Ok(())
    }
}
