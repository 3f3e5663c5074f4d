//! How the scheduler tells a worker to end its run, or that the user has said something.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use goalpost_sandbox::Stop;

use crate::run::{Ending, Reason};

#[derive(Clone, Default)]
pub struct Halt {
    reason: Arc<OnceLock<Reason>>,
    stop: Stop,
    has_mail: Arc<AtomicBool>,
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

    /// Work that is stopped fails, and that failure is not the reason.
    pub fn reason_or(&self, ending: Ending) -> Ending {
        self.reason().map_or(ending, Ending::from)
    }

    pub fn announce_mail(&self) {
        self.has_mail.store(true, Ordering::SeqCst);
    }

    /// True once for each announcement.
    pub fn has_new_mail(&self) -> bool {
        self.has_mail.swap(false, Ordering::SeqCst)
    }

    /// For work that need not know the reason.
    pub fn stop(&self) -> &Stop {
        &self.stop
    }
}
