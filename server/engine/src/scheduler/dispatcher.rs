//! The thread that looks at the queue whenever something has changed, and starts and ends runs.

use std::{
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender},
    },
    time::Duration,
};

use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Result, lock, now};

use super::{
    configs::RunConfigs, endings::EndingListeners, hold, order, orphans, owners::Owners,
    workers::Workers,
};
use crate::{
    bell::Topic,
    config::Config,
    run::{Reason, Record},
    settings::Settings,
    storage::Storage,
    store::{
        StoreResult, Tables, mailbox,
        queue::{self, Entry, OwnerId, State},
        runs,
    },
    transition,
    work::{Assignment, Halt},
};

/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const LONGEST_NAP: Duration = Duration::from_mins(1);
const RETRY_AFTER: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It adopts the queued runs of processes that have ended, and leaves its own to the next server.
    Server,
    /// Its runs end with it.
    Command,
}

/// Set when the process is closing. It is told once the work has ended.
pub type Closing = Arc<Mutex<Option<Sender<()>>>>;

pub struct Dispatcher {
    pub role: Role,
    pub own_id: OwnerId,
    pub storage: Arc<Storage>,
    pub settings: Arc<Settings>,
    pub owners: Arc<Owners>,
    pub configs: Arc<RunConfigs>,
    pub listeners: Arc<EndingListeners>,
    pub workers: Workers,
    pub watchdog: WatchdogCommand,
    pub closing: Closing,
}

impl Dispatcher {
    /// Runs for as long as the process does.
    pub fn serve(&self, rings: &Receiver<()>) {
        loop {
            let nap = self.look_at_queue().unwrap_or_else(|problem| {
                tracing::warn!(%problem, "cannot look after the queue");
                Some(RETRY_AFTER)
            });
            if let Some(closed) = &*lock(&self.closing)
                && self.workers.is_empty()
                && self.has_interrupted_all()
            {
                let _ = closed.send(());
            }
            let _ = rings.recv_timeout(nap.unwrap_or(Duration::MAX));
        }
    }

    /// Returns when to look again, if nothing rings before.
    fn look_at_queue(&self) -> Result<Option<Duration>> {
        let all_endings_are_stored = transition::store_late_endings(&self.storage);
        let all_holds_are_released = hold::release_late(&self.storage).is_ok();
        self.heed_cancels()?;
        if lock(&self.closing).is_some() {
            self.workers.halt_all(&Reason::Interrupted);
            return Ok(None);
        }
        for run in self.storage.store.read(mailbox::runs_with_mail)? {
            self.workers.announce_mail(&run);
        }
        self.see_to_other_owners()?;
        self.start_what_may_start()?;
        if !all_endings_are_stored || !all_holds_are_released {
            return Ok(Some(RETRY_AFTER));
        }
        self.time_to_next_resumption()
    }

    fn is_ours(&self, entry: &Entry) -> bool {
        let has_ended = self
            .storage
            .store
            .unstored_endings()
            .contains_key(&entry.run);
        entry.owner.as_ref() == Some(&self.own_id) && !has_ended
    }

    fn heed_cancels(&self) -> Result<()> {
        for entry in self.storage.store.read(queue::cancelled)? {
            if !self.is_ours(&entry) {
                continue;
            }
            if entry.state == State::Running {
                self.workers.halt(&entry.run, Reason::Cancelled);
            } else {
                self.end_without_work(&entry, Reason::Cancelled)?;
            }
        }
        Ok(())
    }

    /// Ends a command's runs that are queued or waiting.
    fn has_interrupted_all(&self) -> bool {
        if self.role == Role::Server {
            return true;
        }
        let own = self
            .storage
            .store
            .read(|tables| queue::owned_by(tables, Some(&self.own_id)));
        let mut idle = own.unwrap_or_default();
        idle.retain(|entry| self.is_ours(entry) && !entry.state.is_active());
        idle.iter()
            .all(|entry| self.end_without_work(entry, Reason::Interrupted).is_ok())
    }

    fn end_without_work(&self, entry: &Entry, reason: Reason) -> Result<()> {
        let _span = tracing::info_span!("run", id = %entry.run).entered();
        let mut record = self
            .storage
            .store
            .read(|tables| runs::load(tables, &entry.run))?;
        record.enter(reason.into());
        self.configs.forget(&record.id);
        transition::store_ending(&self.storage, &record);
        self.listeners.tell(&record);
        Ok(())
    }

    fn see_to_other_owners(&self) -> Result<()> {
        let mut others = self
            .storage
            .store
            .read(|tables| self.owners_that_matter(tables))?;
        others.retain(|owner| *owner != self.own_id);
        orphans::settle(&self.storage, &self.owners, &others)?;
        for owner in &others {
            let bell = Arc::clone(&self.storage.bell);
            self.owners
                .watch(owner, move || bell.ring_here(Topic::State));
        }
        if self.role == Role::Server {
            self.adopt_orphans()?;
        }
        Ok(())
    }

    /// Many commands in one queue must not each watch all the others.
    fn owners_that_matter(&self, tables: &Tables) -> StoreResult<Vec<OwnerId>> {
        if self.role == Role::Server {
            return queue::owners(tables);
        }
        let front = queue::front(tables, 1)?;
        let mut entries = [queue::active(tables)?, queue::cancelled(tables)?].concat();
        for own in queue::owned_by(tables, Some(&self.own_id))? {
            if own.state == State::Queued {
                let blockers = order::blockers(&own, &front, self.places_for(&own));
                entries.extend(blockers.into_iter().cloned());
            }
        }
        Ok(entries
            .into_iter()
            .filter_map(|entry| entry.owner)
            .collect())
    }

    fn adopt_orphans(&self) -> Result<()> {
        let store = &self.storage.store;
        if store
            .read(|tables| queue::owned_by(tables, None))?
            .is_empty()
        {
            return Ok(());
        }
        let config = self.settings.read().map(Arc::new);
        store.write_urgently(|tables| {
            for entry in queue::owned_by(tables, None)? {
                if entry.state.is_active() {
                    continue;
                }
                queue::set_owner(tables, &entry.run, &self.own_id)?;
                if let Ok(config) = &config {
                    let agent = runs::load(tables, &entry.run)?.agent;
                    self.configs
                        .remember(&entry.run, &agent, Arc::clone(config));
                }
            }
            Ok(())
        })?;
        self.storage.bell.ring(Topic::State);
        Ok(())
    }

    fn places_for(&self, entry: &Entry) -> usize {
        let config = self.configs.latest_for(&entry.run);
        // A run whose settings cannot be read starts, and fails with that reason.
        config.map_or(Config::default().places(), |config| config.places())
    }

    fn start_what_may_start(&self) -> Result<()> {
        // One transaction decides, so that two processes never both start in one folder.
        let changed = self
            .storage
            .store
            .write_urgently(|tables| self.advance_queue(tables))?;
        if !changed.is_empty() {
            self.storage.bell.ring(Topic::State);
        }
        for record in changed {
            if record.reason.is_none() {
                self.start_worker(record);
            } else if record.is_damaged() {
                self.listeners.tell(&record);
            }
        }
        Ok(())
    }

    /// Returns the runs whose state has changed.
    fn advance_queue(&self, tables: &Tables) -> StoreResult<Vec<Record>> {
        let mut due = queue::waiting(tables)?;
        due.retain(|entry| self.is_ours(entry) && entry.state.resumes_at() <= Some(now()));
        for entry in &due {
            queue::set_state(tables, &entry.run, State::Queued)?;
        }

        let front = queue::front(tables, 1)?;
        let is_candidate = |entry: &&Entry| entry.state == State::Queued && self.is_ours(entry);
        let places = front
            .iter()
            .find(is_candidate)
            .map_or(0, |first| self.places_for(first));
        let mut changed = Vec::new();
        for entry in order::startable(&front, places) {
            // A run that is continued at once may be queued before its last worker has left.
            if self.is_ours(entry) && !self.workers.has(&entry.run) {
                let mut record = runs::load(tables, &entry.run)?;
                record.start_running();
                changed.push(record);
                due.retain(|other| other.run != entry.run);
            }
        }
        for entry in &due {
            let mut record = runs::load(tables, &entry.run)?;
            record.enter(Reason::Queued.into());
            changed.push(record);
        }
        for record in &changed {
            transition::store(tables, record)?;
        }
        Ok(changed)
    }

    fn start_worker(&self, record: Record) {
        let assignment = Assignment {
            storage: Arc::clone(&self.storage),
            environment: self.settings.environment.clone(),
            config: self.configs.latest_for(&record.id),
            watchdog: self.watchdog.clone(),
            halt: Halt::default(),
        };
        self.workers.start(assignment, record);
    }

    fn time_to_next_resumption(&self) -> Result<Option<Duration>> {
        let waiting = self.storage.store.read(queue::waiting)?;
        let own = waiting.iter().filter(|entry| self.is_ours(entry));
        let Some(soonest) = own.filter_map(|entry| entry.state.resumes_at()).min() else {
            return Ok(None);
        };
        let milliseconds = u64::try_from(soonest.saturating_sub(now())).unwrap_or(0);
        Ok(Some(Duration::from_millis(milliseconds).min(LONGEST_NAP)))
    }
}
