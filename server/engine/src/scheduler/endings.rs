//! Tells a command that follows a run how it ended, even if the disk did not take that.

use std::sync::{
    Mutex,
    mpsc::{self, Receiver, Sender},
};

use goalpost_model::{Locale, Problem, run::Run};
use goalpost_support::{Result, RunId, lock};

use crate::run::Record;

/// The runs that this process ends from now on.
pub struct Endings(Receiver<Record>);

impl Endings {
    pub fn wait_for(&self, id: &RunId, locale: Locale) -> Result<Run> {
        let ended = self.0.iter().find(|record| record.id == *id);
        let ended = ended.ok_or_else(|| Problem::internal("the scheduler has stopped"))?;
        Ok(ended.into_run(locale))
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
