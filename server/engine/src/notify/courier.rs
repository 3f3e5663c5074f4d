//! Delivers the stored notices. Each target has a thread of its own while some are due, so a dead
//! one holds up nothing else.

use std::{
    collections::HashSet,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use goalpost_support::{Result, lock, now};

use super::sending::Sender;
use crate::{
    clock,
    run::Remark,
    settings::{Settings, notify_target::Target},
    store::{
        bell::Topic, events, events::NewEvent, notices, notices::Notice, runs, storage::Storage,
    },
};

const FIRST_RETRY_MS: i64 = 2000;
const LONGEST_RETRY_MS: i64 = 5 * 60 * 1000;
/// About a day's worth.
const MOST_TRIES: u32 = 300;
const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const PAUSE_AFTER_FAULT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Courier {
    storage: Arc<Storage>,
    settings: Arc<Settings>,
    busy_targets: Arc<Mutex<HashSet<String>>>,
}

impl Courier {
    pub fn new(storage: &Arc<Storage>, settings: &Arc<Settings>) -> Self {
        Self {
            storage: Arc::clone(storage),
            settings: Arc::clone(settings),
            busy_targets: Arc::default(),
        }
    }

    /// Returns whether any notice waits to be sent.
    pub fn address_new_notices(&self) -> Result<bool> {
        let store = &self.storage.store;
        if store.read(notices::has_unaddressed)? {
            let config = self
                .settings
                .read()
                .inspect_err(|_| self.drop_stale_notices())?;
            let mut targets: Vec<String> = config.notify.iter().map(Target::key).collect();
            targets.sort();
            targets.dedup();
            store.write(|tables| notices::address(tables, &targets))?;
        }
        store.read(notices::has_any)
    }

    /// They wait for `config.toml` to be mended, but not for ever.
    fn drop_stale_notices(&self) {
        let store = &self.storage.store;
        let _ = store.write(|tables| notices::drop_unaddressed(tables, now() - DAY_MS));
    }

    /// Returns when the next is due, of those that no thread sees to.
    pub fn send_what_is_due(&self) -> Result<Option<i64>> {
        if !self.address_new_notices()? {
            return Ok(None);
        }
        let mut later = Vec::new();
        for (target, due_at) in self.storage.store.read(notices::soonest_by_target)? {
            if due_at > clock::now() {
                later.push(due_at);
            } else if lock(&self.busy_targets).insert(target.clone()) {
                let courier = self.clone();
                thread::spawn(move || courier.work_through(&target));
            }
        }
        Ok(later.into_iter().min())
    }

    fn work_through(&self, target: &str) {
        if let Err(problem) = self.send_all_due(target) {
            tracing::info!(%problem, "cannot send the notifications");
            thread::sleep(PAUSE_AFTER_FAULT);
        }
        lock(&self.busy_targets).remove(target);
        self.storage.bell.ring(Topic::State);
    }

    fn send_all_due(&self, key: &str) -> Result<()> {
        // So that two keepers never send the same notice.
        let turn = fs_err::File::create(self.storage.home.notify_lock(key))?;
        turn.file().lock()?;
        let store = &self.storage.store;
        while let Some(notice) =
            store.read(|tables| notices::next_due(tables, key, clock::now()))?
        {
            self.send(key, &notice)?;
        }
        Ok(())
    }

    fn send(&self, key: &str, notice: &Notice) -> Result<()> {
        let store = &self.storage.store;
        let remove = || store.write_urgently(|tables| notices::remove(tables, notice.number));
        let config = self.settings.read()?;
        let target = config.notify.iter().find(|target| target.key() == key);
        let Some(record) = &notice.record else {
            return remove();
        };
        let Some(target) = target else {
            // The user may have mended its address.
            for other in &config.notify {
                if store.write(|tables| notices::redirect(tables, notice.number, &other.key()))? {
                    return Ok(());
                }
            }
            tracing::info!(id = %record.id, "a notification is dropped, since its target is gone");
            return remove();
        };
        let sender = Sender {
            home: &self.storage.home,
            config: &config,
            environment: &self.settings.environment,
        };
        let Err(error) = sender.send(target, record) else {
            return remove();
        };
        let target = target.name().to_owned();
        tracing::info!(id = %record.id, target, error, notice.failures, "a notification did not arrive");
        if notice.failures + 1 >= MOST_TRIES {
            return remove();
        }
        let doubled = FIRST_RETRY_MS.saturating_mul(2_i64.saturating_pow(notice.failures));
        store.write_urgently(|tables| {
            if notice.failures == 0 && runs::find(tables, &record.id)?.is_some() {
                let (target, error) = (target.clone(), error.clone());
                let remark = NewEvent::notice(Remark::NotNotified { target, error });
                events::append(tables, &record.id, &[remark])?;
            }
            notices::postpone(
                tables,
                notice.number,
                clock::now() + doubled.min(LONGEST_RETRY_MS),
            )
        })
    }
}
