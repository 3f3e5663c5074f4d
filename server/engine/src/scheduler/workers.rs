//! The threads of the runs that are at work in this process.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, mpsc::SyncSender},
    thread,
};

use goalpost_support::{RunId, lock, release_freed_memory};

use super::{configs::RunConfigs, endings::EndingListeners};
use crate::{
    run::{Reason, Record},
    work,
    work::{Assignment, Halt},
};

pub struct Workers {
    halts: Arc<Mutex<HashMap<RunId, Halt>>>,
    listeners: Arc<EndingListeners>,
    configs: Arc<RunConfigs>,
    wake_dispatcher: SyncSender<()>,
}

impl Workers {
    pub fn new(
        listeners: &Arc<EndingListeners>,
        configs: &Arc<RunConfigs>,
        wake_dispatcher: SyncSender<()>,
    ) -> Self {
        Self {
            halts: Arc::default(),
            listeners: Arc::clone(listeners),
            configs: Arc::clone(configs),
            wake_dispatcher,
        }
    }

    /// The thread outlives every process that it starts, which bubblewrap relies on.
    pub fn start(&self, assignment: Assignment, record: Record) {
        lock(&self.halts).insert(record.id.clone(), assignment.halt.clone());
        let halts = Arc::clone(&self.halts);
        let listeners = Arc::clone(&self.listeners);
        let configs = Arc::clone(&self.configs);
        let wake_dispatcher = self.wake_dispatcher.clone();
        thread::spawn(move || {
            let _span = tracing::info_span!("run", id = %record.id).entered();
            tracing::info!(project = record.subject.project, boundary = ?record.terms.boundary, "the work begins");
            let record = work::carry_out(&assignment, record);
            if record.status().is_final() {
                configs.forget(&record.id);
                listeners.tell(&record);
            }
            lock(&halts).remove(&record.id);
            let _ = wake_dispatcher.try_send(());
            release_freed_memory();
        });
    }

    pub fn has(&self, run: &RunId) -> bool {
        lock(&self.halts).contains_key(run)
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.halts).is_empty()
    }

    pub fn halt(&self, run: &RunId, reason: Reason) {
        if let Some(halt) = lock(&self.halts).get(run) {
            halt.request(reason);
        }
    }

    pub fn announce_mail(&self, run: &RunId) {
        if let Some(halt) = lock(&self.halts).get(run) {
            halt.announce_mail();
        }
    }

    pub fn halt_all(&self, reason: &Reason) {
        for halt in lock(&self.halts).values() {
            halt.request(reason.clone());
        }
    }
}
