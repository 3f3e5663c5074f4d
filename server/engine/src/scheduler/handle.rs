//! What the rest of Goalpost can ask of the scheduler.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock, mpsc},
    thread,
    time::{Duration, Instant},
};

use goalpost_sandbox::{RunOnCrash, WatchdogCommand};
use goalpost_support::{Result, RunId, lock};

use super::{
    closing::{Closing, Parting, Request},
    configs::RunConfigs,
    dispatcher::Dispatcher,
    endings::{EndingListeners, Endings},
    keepers::{Keepers, Role},
    orphans,
    owners::Owners,
    waiting::Lookout,
    workers::Workers,
};
use crate::{
    copies::clearing,
    notify::Courier,
    preview,
    run::{Reason, Record, Remark},
    settings::{Settings, config::Config},
    store::{
        StoreResult, Tables,
        bell::Topic,
        events,
        events::NewEvent,
        follows,
        hold::{self, Hold},
        notices, queue,
        queue::State,
        runs,
        storage::Storage,
        transition,
    },
};

const CLOSING_TIME: Duration = Duration::from_secs(20);
const LONGEST_LANDING: Duration = Duration::from_secs(10);
const NOTICE_TIME: Duration = Duration::from_secs(1);
const TRY_HOLD_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Scheduler {
    storage: Arc<Storage>,
    settings: Arc<Settings>,
    watchdog: WatchdogCommand,
    owners: Arc<Owners>,
    configs: Arc<RunConfigs>,
    listeners: Arc<EndingListeners>,
    closing: Closing,
    keepers: Arc<Keepers>,
    /// Set once it has started.
    role: Arc<OnceLock<Role>>,
}

impl Scheduler {
    pub(crate) fn new(
        storage: &Arc<Storage>,
        settings: &Arc<Settings>,
        watchdog: WatchdogCommand,
        background: Vec<String>,
    ) -> Self {
        let owners = Arc::new(Owners::new(storage.home.locks()));
        let home = storage.home.path().to_owned();
        Self {
            keepers: Arc::new(Keepers::new(
                &owners,
                home,
                background,
                &settings.environment,
            )),
            storage: Arc::clone(storage),
            settings: Arc::clone(settings),
            watchdog,
            owners,
            configs: Arc::new(RunConfigs::new(settings)),
            listeners: Arc::default(),
            closing: Closing::default(),
            role: Arc::default(),
        }
    }

    /// From now on this process works on its runs, and hears of other processes' changes.
    pub fn start(&self, role: Role) -> Result<()> {
        if let Err(error) = self.storage.home.clear_old_staging() {
            tracing::info!(%error, "cannot clear the staging folder");
        }
        let (wake, rings) = mpsc::sync_channel(1);
        self.storage.bell.wake_on(&[Topic::State], wake.clone());
        self.storage.bell.hear_others()?;
        self.keepers.enlist(&role)?;
        self.settle_orphans();
        let own = self.owners.own()?;
        let dispatcher = Dispatcher {
            role: role.clone(),
            keepers: Arc::clone(&self.keepers),
            courier: Courier::new(&self.storage, &self.settings),
            own_id: own.id.clone(),
            storage: Arc::clone(&self.storage),
            settings: Arc::clone(&self.settings),
            owners: Arc::clone(&self.owners),
            configs: Arc::clone(&self.configs),
            listeners: Arc::clone(&self.listeners),
            workers: Workers::new(&self.listeners, &self.configs, wake),
            watchdog: self.watchdog.clone().holding(&own.processes),
            closing: Arc::clone(&self.closing),
        };
        thread::spawn(move || dispatcher.serve(&rings));
        self.role.get_or_init(|| role);
        Ok(())
    }

    /// Ends the runs that were at work when their process crashed. A failure is only logged,
    /// since on a full disk runs must still be listed and deleted.
    pub fn settle_orphans(&self) {
        if let Err(problem) = self
            .try_settling_orphans()
            .and_then(|()| self.wait_for_landings())
        {
            tracing::warn!(%problem, "cannot end the runs of a Goalpost that is gone");
        }
        if let Err(problem) = clearing::clear_abandoned(&self.storage)
            .and_then(|()| preview::clear_abandoned(&self.storage))
        {
            tracing::warn!(%problem, "cannot free the copies that are no longer needed");
        }
    }

    /// So that no command shows a run as pending while another process writes its files.
    fn wait_for_landings(&self) -> Result<()> {
        let started = Instant::now();
        while started.elapsed() < LONGEST_LANDING && self.storage.store.read(has_landing)? {
            thread::sleep(TRY_HOLD_EVERY);
            self.try_settling_orphans()?;
        }
        Ok(())
    }

    fn try_settling_orphans(&self) -> Result<()> {
        let all_owners = self.storage.store.read(queue::owners)?;
        orphans::settle(&self.storage, &self.owners, &self.keepers, &all_owners)?;
        Ok(self.owners.clear_stale_locks()?)
    }

    /// Asks the run's owner to end it. Asking again, or after the end, does no harm.
    pub fn cancel(&self, id: &RunId) -> Result<()> {
        let id = &self.storage.leader_of(id)?;
        let is_unfinished = self.storage.store.write_urgently(|tables| {
            let mut record = runs::load(tables, id)?;
            if !record.awaits_its_turn() {
                return queue::request_cancel(tables, id);
            }
            record.enter(Reason::Cancelled.into());
            transition::store(tables, &record).map(|()| true)
        })?;
        if is_unfinished {
            tracing::info!(%id, "a cancel is requested");
            self.storage.bell.ring(Topic::State);
        }
        Ok(())
    }

    pub fn endings(&self) -> Endings {
        self.listeners.add()
    }

    /// Ends this process's agents, and waits until their runs are stored.
    pub fn shut_down(&self, parting: Parting) {
        self.keepers.resign();
        let (closed, is_closed) = mpsc::channel();
        *lock(&self.closing) = Some(Request { parting, closed });
        self.storage.bell.ring_here(Topic::State);
        if self.role.get().is_some() && is_closed.recv_timeout(CLOSING_TIME).is_err() {
            tracing::warn!("some runs did not end in time");
        }
    }

    /// Returns once no run and no notification is left. False if a shutdown came first.
    pub fn work_until_idle(&self) -> bool {
        let (closed, is_closed) = mpsc::channel();
        let parting = Parting::WhenIdle;
        lock(&self.closing).get_or_insert(Request { parting, closed });
        self.storage.bell.ring_here(Topic::State);
        is_closed.recv().is_ok()
    }

    /// Gives the runs that this process has submitted, and not started, to one in the background.
    pub fn detach(&self) -> Result<()> {
        let own = self.owners.own()?;
        let hand_over = |tables: &Tables| {
            if !queue::has_any_of(tables, Some(&own.id))? {
                return Ok(true);
            }
            let Some(keeper) = self.keepers.find_alike() else {
                return Ok(false);
            };
            for entry in queue::owned_by(tables, Some(&own.id))? {
                queue::set_owner(tables, &entry.run, &keeper)?;
                queue::detach(tables, &entry.run, self.keepers.own_mark())?;
            }
            Ok(true)
        };
        while !self.storage.store.write(hand_over)? {
            self.keepers.ensure_alike()?;
        }
        self.storage.bell.ring(Topic::State);
        Ok(())
    }

    /// Starts a keeper if the run has lost its process.
    pub fn revive(&self, run: &RunId) -> Result<()> {
        let run = &self.storage.leader_of(run)?;
        match self.storage.store.read(|tables| queue::find(tables, run))? {
            Some(entry) if !entry.state.is_active() => self.keepers.revive(&self.storage, &entry),
            _ => Ok(()),
        }
    }

    /// Starts a keeper if detached runs, followed pull requests or notifications have none, as after a reboot.
    pub fn revive_background(&self) -> Result<()> {
        let courier = Courier::new(&self.storage, &self.settings);
        let follows = self.storage.store.read(follows::all)?;
        if self.storage.store.read(queue::has_detached_orphan)?
            || follows.iter().any(|follow| follow.keeper_mark.is_some())
            || courier.address_new_notices().unwrap_or(false)
        {
            self.keepers.ensure_any()?;
        }
        Ok(())
    }

    /// Has this command start a keeper of this mark again if this process dies.
    pub fn restart_on_crash(&self, words: &[String], mark: &str) -> Result<RunOnCrash> {
        Ok(RunOnCrash::arm_holding(
            words,
            self.keepers.lock_for_restart(mark)?,
        )?)
    }

    /// Whose environment serves what this process leaves to a keeper. None in a server, which stays.
    pub(crate) fn mark_for_keeper(&self) -> Option<String> {
        (self.role.get() != Some(&Role::Server)).then(|| self.keepers.own_mark().to_owned())
    }

    pub(crate) fn ensure_keeper(&self) -> Result<()> {
        self.mark_for_keeper()
            .map_or(Ok(()), |_| self.keepers.ensure_alike())
    }

    pub(crate) fn looks_after(&self, mark: Option<&str>) -> bool {
        self.role
            .get()
            .is_some_and(|role| self.keepers.looks_after(role, mark))
    }

    pub fn has_server(&self) -> bool {
        self.keepers.has_server()
    }

    /// For a command that is about to leave: it gives a keeper a moment to send word of its runs.
    pub fn see_notices_off(&self) -> Result<()> {
        if !Courier::new(&self.storage, &self.settings).address_new_notices()? {
            return Ok(());
        }
        self.keepers.ensure_any()?;
        self.storage.bell.ring(Topic::State);
        let started = Instant::now();
        while started.elapsed() < NOTICE_TIME && self.storage.store.read(notices::has_untried)? {
            thread::sleep(TRY_HOLD_EVERY);
        }
        Ok(())
    }

    /// Puts a run whose record says `queued` at the end of the queue. The caller rings the bell
    /// once the transaction is committed.
    pub(crate) fn enqueue(
        &self,
        tables: &Tables,
        record: &Record,
        folders: &[PathBuf],
        config: &Arc<Config>,
    ) -> StoreResult<()> {
        let id = &record.id;
        let folders = if record.state.is_scheduled() {
            &[]
        } else {
            folders
        };
        queue::add(tables, id, &self.owners.own()?.id, State::Queued, folders)?;
        if let Some(role) = self.role.get() {
            queue::set_origin(tables, id, role.origin())?;
        }
        if record.is_parent() {
            queue::mark_as_parent(tables, id)?;
        }
        transition::store(tables, record)?;
        let titles = Lookout::new(tables, config.places())?
            .runs_ahead_of(id)?
            .titles;
        if !titles.is_empty() {
            events::append(
                tables,
                id,
                &[NewEvent::notice(Remark::QueuedBehind { titles })],
            )?;
        }
        self.configs
            .remember(id, &record.agents.current, Arc::clone(config));
        Ok(())
    }

    /// Until the hold is dropped, the ended run cannot be continued, and none starts in `folders`.
    pub(crate) fn hold(&self, run: &RunId, folders: &[PathBuf]) -> Result<Hold> {
        self.hold_as(State::Restoring, run, folders)
    }

    /// The same, for keeping or discarding it.
    pub(crate) fn hold_to_decide(&self, run: &RunId, folders: &[PathBuf]) -> Result<Hold> {
        self.hold_as(State::Deciding, run, folders)
    }

    fn hold_as(&self, state: State, run: &RunId, folders: &[PathBuf]) -> Result<Hold> {
        let owner = &self.owners.own()?.id;
        loop {
            hold::release_late(&self.storage)?;
            self.try_settling_orphans()?;
            if let Some(hold) = Hold::try_take(&self.storage, owner, run, folders, state)? {
                return Ok(hold);
            }
            thread::sleep(TRY_HOLD_EVERY);
        }
    }
}

fn has_landing(tables: &Tables) -> StoreResult<bool> {
    for entry in queue::active(tables)? {
        if runs::load(tables, &entry.run)?.decision.is_landing() {
            return Ok(true);
        }
    }
    Ok(false)
}
