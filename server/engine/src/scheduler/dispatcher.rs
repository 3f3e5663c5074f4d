//! The thread that looks at the queue whenever something has changed, and starts and ends runs.

use std::{
    sync::{Arc, mpsc::Receiver},
    time::Duration,
};

use goalpost_sandbox::{KeepAwake, WatchdogCommand};
use goalpost_support::{Result, RunId, lock};

use super::{
    advance::Advance,
    closing::{Closing, Parting},
    configs::RunConfigs,
    endings::EndingListeners,
    keepers::{Keepers, Role},
    order, orphans,
    owners::Owners,
    workers::Workers,
};
use crate::{
    clock,
    keep::at_end,
    notify::Courier,
    run::{Reason, Record, Remark, quote},
    settings::{Settings, config::Config},
    store::{
        StoreResult, Tables,
        bell::Topic,
        events,
        events::NewEvent,
        follows, hold, mailbox, notices, queue,
        queue::{Entry, OwnerId, State},
        runs,
        storage::Storage,
        transition, waits,
    },
    work::{Assignment, Halt, budget::DailyBudget},
};

const RETRY_AFTER: Duration = Duration::from_secs(2);
/// The machine stays awake for a run that is due this soon, which covers a night.
const AWAKE_FOR_MS: i64 = 10 * 60 * 60 * 1000;

pub struct Dispatcher {
    pub role: Role,
    pub own_id: OwnerId,
    pub storage: Arc<Storage>,
    pub settings: Arc<Settings>,
    pub owners: Arc<Owners>,
    pub keepers: Arc<Keepers>,
    pub configs: Arc<RunConfigs>,
    pub listeners: Arc<EndingListeners>,
    pub workers: Workers,
    pub courier: Courier,
    pub watchdog: WatchdogCommand,
    pub closing: Closing,
}

impl Dispatcher {
    /// Runs until the process closes.
    pub fn serve(&self, rings: &Receiver<()>) {
        let mut awake = KeepAwake::default();
        loop {
            let nap = self.look_at_queue(&mut awake).unwrap_or_else(|problem| {
                tracing::warn!(%problem, "cannot look after the queue");
                Some(RETRY_AFTER)
            });
            if let Some(request) = &*lock(&self.closing)
                && self.workers.is_empty()
                && self.may_close(request.parting)
            {
                let _ = request.closed.send(());
                if request.parting == Parting::WhenIdle {
                    return;
                }
            }
            let _ = rings.recv_timeout(nap.unwrap_or(Duration::MAX));
        }
    }

    /// Returns when to look again, if nothing rings before.
    fn look_at_queue(&self, awake: &mut KeepAwake) -> Result<Option<Duration>> {
        let all_endings_are_stored = transition::store_late_endings(&self.storage);
        let all_holds_are_released = hold::release_late(&self.storage).is_ok();
        self.heed_cancels()?;
        let parting = lock(&self.closing).as_ref().map(|request| request.parting);
        if let Some(parting @ (Parting::Interrupt | Parting::Suspend)) = parting {
            self.workers.halt_all(&match parting {
                Parting::Suspend => Reason::Restarting,
                _ => Reason::Interrupted,
            });
            return Ok(None);
        }
        for run in self.storage.store.read(mailbox::runs_with_mail)? {
            self.workers.announce_mail(&run);
        }
        let awaits_restarted_keeper = self.see_to_other_owners()?;
        self.heed_raised_budget()?;
        self.start_what_may_start()?;
        let next_notice = self.see_to_notices();

        let store = &self.storage.store;
        let next_run = store.read(|tables| waits::soonest(tables, &self.own_id))?;
        let is_due_soon = next_run.is_some_and(|time| time - clock::now() <= AWAKE_FOR_MS);
        if let Some(error) = awake.keep(is_due_soon || !self.workers.is_empty()) {
            self.warn_of_sleep(&error)?;
        }
        if !all_endings_are_stored || !all_holds_are_released || awaits_restarted_keeper {
            return Ok(Some(RETRY_AFTER));
        }
        Ok(next_run
            .into_iter()
            .chain(next_notice)
            .min()
            .map(clock::nap_before))
    }

    fn warn_of_sleep(&self, error: &str) -> Result<()> {
        let news = [NewEvent::notice(Remark::MaySleep {
            error: quote(error),
        })];
        self.storage.store.write(|tables| {
            let own = queue::owned_by(tables, Some(&self.own_id))?;
            own.iter()
                .try_for_each(|entry| events::append(tables, &entry.run, &news))
        })?;
        self.storage.bell.ring(Topic::Output);
        Ok(())
    }

    /// Returns when the next one is due. Nothing that goes wrong here holds up a run.
    fn see_to_notices(&self) -> Option<i64> {
        let next = if self.role.is_keeper() {
            self.courier.send_what_is_due()
        } else {
            // A command would leave in the middle of a delivery.
            self.courier.address_new_notices().and_then(|has_any| {
                if has_any {
                    self.keepers.ensure_any()?;
                }
                Ok(None)
            })
        };
        next.unwrap_or_else(|problem| {
            tracing::info!(%problem, "cannot see to the notifications");
            Some(clock::now() + 60_000)
        })
    }

    /// Wakes one run. Once that has started, the next is looked at.
    fn heed_raised_budget(&self) -> Result<()> {
        let store = &self.storage.store;
        if let Some(entry) = store.read(|tables| waits::first_for_budget(tables, &self.own_id))?
            && let Ok(config) = self.configs.latest_for(&entry.run)
        {
            store.write(|tables| match DailyBudget::of(&config) {
                Some(budget) if budget.left(tables)? <= 0.0 => Ok(()),
                _ if queue::find(tables, &entry.run)?.as_ref() != Some(&entry) => Ok(()),
                _ => queue::set_state(tables, &entry.run, State::Waiting(0)),
            })?;
        }
        Ok(())
    }

    fn may_close(&self, parting: Parting) -> bool {
        if parting != Parting::WhenIdle {
            return self.role.is_keeper() || self.has_interrupted_all();
        }
        // In a transaction, so that nobody hands it a run as it leaves.
        let has_resigned = self.storage.store.write_urgently(|tables| {
            // After a crash, another process may hold one of its runs for a moment.
            let is_awaited = match &self.role {
                Role::Background { mark } => queue::has_any_marked(tables, mark)?,
                Role::Server | Role::Command => false,
            };
            let has_work = is_awaited
                || queue::has_any_of(tables, Some(&self.own_id))?
                || queue::has_detached_orphan(tables)?
                || notices::has_any(tables)?
                || follows::all(tables)?.iter().any(|follow| {
                    self.keepers
                        .looks_after(&self.role, follow.keeper_mark.as_deref())
                });
            if !has_work {
                self.keepers.resign();
            }
            Ok(!has_work)
        });
        has_resigned.unwrap_or(false)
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
        at_end::enter(&self.storage, &mut record, reason.into(), None);
        self.configs.forget(&record.id);
        transition::store_ending(&self.storage, &record);
        self.listeners.tell(&record);
        Ok(())
    }

    /// Returns whether a detached run is still without an owner.
    fn see_to_other_owners(&self) -> Result<bool> {
        let mut others = self
            .storage
            .store
            .read(|tables| self.owners_that_matter(tables))?;
        others.retain(|owner| *owner != self.own_id);
        orphans::settle(&self.storage, &self.owners, &self.keepers, &others)?;
        for owner in &others {
            let bell = Arc::clone(&self.storage.bell);
            self.owners
                .watch(owner, move || bell.ring_here(Topic::State));
        }
        let store = &self.storage.store;
        if self.role != Role::Server {
            for predecessor in store.read(|tables| waits::predecessors_for(tables, &self.own_id))? {
                self.keepers.revive(&self.storage, &predecessor)?;
            }
        }
        if !self.role.is_keeper() {
            return Ok(false);
        }
        self.adopt_orphans()?;
        store.read(queue::has_detached_orphan)
    }

    /// Many commands in one queue must not each watch all the others.
    fn owners_that_matter(&self, tables: &Tables) -> StoreResult<Vec<OwnerId>> {
        if self.role.is_keeper() {
            return queue::owners(tables);
        }
        let front = queue::front(tables, 1)?;
        let mut entries = [
            queue::active(tables)?,
            queue::cancelled(tables)?,
            waits::predecessors_for(tables, &self.own_id)?,
        ]
        .concat();
        for own in queue::owned_by(tables, Some(&self.own_id))? {
            if own.state == State::Queued {
                let blockers = order::blockers(&own, &front, self.places_for(&own.run));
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
        let adoptable = |tables: &Tables| {
            let mut orphans = queue::owned_by(tables, None)?;
            orphans.retain(|orphan| {
                !orphan.state.is_active() && self.keepers.may_adopt(&self.role, orphan)
            });
            Ok(orphans)
        };
        if store.read(adoptable)?.is_empty() {
            return Ok(());
        }
        let config = self.settings.read().map(Arc::new);
        store.write_urgently(|tables| {
            for entry in adoptable(tables)? {
                queue::set_owner(tables, &entry.run, &self.own_id)?;
                if let Ok(config) = &config {
                    let agent = runs::load(tables, &entry.run)?.agents.current;
                    self.configs
                        .remember(&entry.run, &agent, Arc::clone(config));
                }
            }
            Ok(())
        })?;
        self.storage.bell.ring(Topic::State);
        Ok(())
    }

    fn places_for(&self, run: &RunId) -> usize {
        let config = self.configs.latest_for(run);
        // A run whose settings cannot be read starts, and fails with that reason.
        config.map_or(Config::default().places(), |config| config.places())
    }

    fn start_what_may_start(&self) -> Result<()> {
        let advance = Advance {
            owner: &self.own_id,
            // A run that is continued at once may be queued before its last worker has left.
            is_free: &|entry| self.is_ours(entry) && !self.workers.has(&entry.run),
            places_for: &|run| self.places_for(run),
        };
        // One transaction decides, so that two processes never both start in one folder.
        let changed = self
            .storage
            .store
            .write_urgently(|tables| advance.carry_out(tables))?;
        if !changed.is_empty() {
            self.storage.bell.ring(Topic::State);
        }
        for record in changed {
            if record.state.running_since().is_some() {
                self.start_worker(record);
            } else if record.status().is_final() {
                self.configs.forget(&record.id);
                self.listeners.tell(&record);
            }
        }
        Ok(())
    }

    fn start_worker(&self, record: Record) {
        let owner_of_config = record
            .parent()
            .filter(|_| !self.configs.has(&record.id))
            .unwrap_or(&record.id);
        let assignment = Assignment {
            storage: Arc::clone(&self.storage),
            environment: self.settings.environment.clone(),
            config: self.configs.latest_for(owner_of_config),
            watchdog: self.watchdog.clone(),
            halt: Halt::default(),
        };
        self.workers.start(assignment, record);
    }
}
