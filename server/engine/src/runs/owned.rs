//! A run in the hands of its owner: its state in memory, and the storing of it.

use std::{
    mem,
    sync::Arc,
    time::{Duration, Instant},
};

use goalpost_model::{Phrase, event::EventBody, run::Status};

use super::{
    ownership::Claim,
    reason::Outcome,
    record::{Plan, Progress, Record},
};
use crate::{
    Engine, Result,
    bell::Topic,
    changes::Changes,
    config::Config,
    now,
    store::{NewEvent, Tables},
};

pub struct OwnedRun {
    pub engine: Arc<Engine>,
    pub record: Record,
    pub plan: Plan,
    pub progress: Progress,
    pub changes: Changes,
    /// The last whole settings, or why there have been none.
    config: Result<Config>,
    unsaved: Vec<NewEvent>,
    /// Up to when this process has counted the run's working time.
    pub clock: Option<Instant>,
    rings_seen: u64,
    _claim: Claim,
}

impl OwnedRun {
    pub fn load(engine: &Arc<Engine>, id: &str, claim: Claim) -> Result<Self> {
        let record = engine.record(id)?;
        let (plan, progress, changes) = engine
            .store
            .read(|tables| Ok((tables.part(id)?, tables.part(id)?, tables.part(id)?)))?;
        Ok(Self {
            engine: Arc::clone(engine),
            record,
            plan,
            progress,
            changes,
            config: engine.home.read_config(),
            unsaved: Vec::new(),
            clock: None,
            rings_seen: 0,
            _claim: claim,
        })
    }

    pub fn config(&self) -> Result<&Config> {
        self.config.as_ref().map_err(Clone::clone)
    }

    /// Takes up edits to `config.toml`, but not a half-saved file.
    pub fn reread_config(&mut self) {
        if let Some(fresh) = self.engine.home.read_saved_config()
            && self
                .config
                .as_ref()
                .ok()
                .is_none_or(|earlier| fresh.can_follow(earlier, &self.record.agent))
        {
            self.config = Ok(fresh);
        }
    }

    pub fn emit(&mut self, body: EventBody) {
        self.unsaved.push(NewEvent::new(body));
    }

    pub fn notice(&mut self, phrase: Phrase, warning: bool) {
        self.unsaved
            .push(NewEvent::saying(phrase, |text| EventBody::Notice {
                text,
                warning,
            }));
    }

    /// Tells readers of the run's state.
    pub fn announce(&mut self, phrase: Phrase) {
        let status = self.record.status;
        self.unsaved
            .push(NewEvent::saying(phrase, |text| EventBody::Status {
                status,
                text,
            }));
    }

    pub fn enter(&mut self, outcome: Outcome) {
        self.count_time();
        self.clock = None;
        let record = &mut self.record;
        (record.status, record.running_since) = (outcome.status, None);
        record.waiting_until = record
            .waiting_until
            .filter(|_| outcome.status == Status::Waiting);
        record.ended_at = outcome.status.is_final().then(now);
        record.waits_for.clear();
        let text = outcome.reason.text.clone();
        record.reason = Some(*outcome.reason);
        self.announce(text);
    }

    fn count_time(&mut self) {
        if let Some(counted) = self.clock.as_mut() {
            let milliseconds = u64::try_from(counted.elapsed().as_millis()).unwrap_or(u64::MAX);
            *counted += Duration::from_millis(milliseconds);
            self.record.elapsed_ms += milliseconds;
            self.record.running_since = Some(now());
        }
    }

    /// Stores new events, if there are any, with the record.
    pub fn save_events(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            Ok(())
        } else {
            self.save_with(Topic::Output, |_, _| Ok(()))
        }
    }

    pub fn save_progress(&mut self) -> Result<()> {
        self.save_with(Topic::Output, |run, tables| {
            tables.save_part(&run.record.id, &run.progress)
        })
    }

    /// Stores everything, and tells all processes that the state changed.
    pub fn save_state(&mut self) -> Result<()> {
        self.save_with(Topic::State, |run, tables| {
            tables.save_part(&run.record.id, &run.progress)?;
            tables.save_part(&run.record.id, &run.changes)
        })
    }

    /// `first` may change the run, within the transaction that stores it.
    pub fn save_with(
        &mut self,
        topic: Topic,
        first: impl FnOnce(&mut Self, &Tables) -> rusqlite::Result<()>,
    ) -> Result<()> {
        self.count_time();
        let engine = Arc::clone(&self.engine);
        let has_news = engine.store.write(|tables| {
            first(self, tables)?;
            let events = mem::take(&mut self.unsaved);
            tables.update_run(&self.record)?;
            tables.append_events(&self.record.id, &events)?;
            Ok(!events.is_empty())
        })?;
        if has_news {
            engine.bell.ring(topic);
        }
        Ok(())
    }

    /// Fails if the user cancelled the run or Goalpost is closing.
    pub fn heed_requests(&mut self) -> Result<(), Outcome> {
        let rings = self.engine.bell.state_rings();
        if mem::replace(&mut self.rings_seen, rings) == rings {
            Ok(())
        } else if self
            .engine
            .store
            .read(|tables| tables.is_cancel_requested(&self.record.id))?
        {
            Err(Outcome::cancelled())
        } else if self.engine.ownership.is_closing() {
            Err(Outcome::interrupted())
        } else {
            Ok(())
        }
    }

    /// Leaves the present state for good or for a while. This must work whatever has gone wrong.
    pub fn settle(&mut self, mut outcome: Outcome) {
        if outcome.reason.code == "storage-failed" {
            self.engine.home.give_up_reserve();
        }
        if self.changes.is_open {
            outcome.reason.warnings = self.close_changes();
        }
        let text = outcome.reason.text.clone();
        self.enter(outcome);
        if self.save_state().is_err() {
            self.engine.home.give_up_reserve();
            self.unsaved.clear();
            self.announce(text);
            if let Err(problem) = self.save_with(Topic::State, |_, _| Ok(())) {
                tracing::error!("cannot store the end of run {}: {problem}", self.record.id);
            }
        }
    }
}
