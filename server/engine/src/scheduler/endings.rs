//! Tells a command that follows a run how it ended, even if the disk did not take that.

use std::{
    collections::HashMap,
    sync::{
        Mutex,
        mpsc::{self, Receiver, Sender},
    },
};

use goalpost_model::{Locale, Problem, run::Run};
use goalpost_support::{Result, RunId, lock};

use crate::run::{Record, describe};

/// The runs that this process ends from now on.
pub struct Endings(Receiver<Record>);

impl Endings {
    /// Gives the runs in the order of their ids.
    pub fn wait_for(&self, ids: &[RunId], locale: Locale) -> Result<Vec<Run>> {
        let mut ended = HashMap::new();
        while ended.len() < ids.len() {
            let record = self.0.recv().map_err(Problem::internal)?;
            if ids.contains(&record.id) {
                ended.insert(record.id.clone(), describe(record, locale));
            }
        }
        Ok(ids.iter().filter_map(|id| ended.remove(id)).collect())
    }
}

#[derive(Default)]
pub struct EndingListeners(Mutex<Vec<Sender<Record>>>);

impl EndingListeners {
    pub fn add(&self) -> Endings {
        let (sender, receiver) = mpsc::channel();
        lock(&self.0).push(sender);
        Endings(receiver)
    }

    pub fn tell(&self, ended: &Record) {
        lock(&self.0).retain(|listener| listener.send(ended.clone()).is_ok());
    }
}
