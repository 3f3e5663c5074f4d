//! How the scheduler tells a worker to end its run.

use std::sync::{Arc, OnceLock};

use goalpost_sandbox::Stop;

use crate::run::Reason;

#[derive(Clone, Default)]
pub struct Halt {
    reason: Arc<OnceLock<Reason>>,
    stop: Stop,
}

impl Halt {
    /// The first reason stands.
    pub fn request(&self, reason: Reason) {
        self.reason.get_or_init(|| reason);
        self.stop.request();
    }

    pub fn reason(&self) -> Option<Reason> {
        self.reason.get().cloned()
    }

    /// For work that need not know the reason.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }
}
