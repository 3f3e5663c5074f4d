//! Sees to it that every run reaches a final state, also after a crash.

use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread,
    time::Duration,
};

use goalpost_model::{phrase, run::Status};

use super::{owned::OwnedRun, reason::Outcome};
use crate::{Engine, Result, bell::Topic, store::Tables};

const CLOSING_TIME: Duration = Duration::from_secs(20);

impl Engine {
    /// Keeps watch over other processes' runs. With `adopts`, takes over those left queued or waiting.
    pub fn supervise(self: &Arc<Self>, adopts: bool) -> Result<()> {
        self.ownership.adopts.store(adopts, Ordering::SeqCst);
        self.home.clear_old_staging();
        self.bell.hear_others()?;
        let (sender, rings) = mpsc::sync_channel(1);
        self.bell.wake_on_state(sender, || ());
        self.settle_orphans()?;
        let engine = Arc::downgrade(self);
        thread::spawn(move || {
            for engine in rings.iter().map_while(|()| engine.upgrade()) {
                if let Err(problem) = engine.settle_orphans() {
                    tracing::warn!("cannot look after unfinished runs: {problem}");
                }
            }
        });
        Ok(())
    }

    /// Deals with each unfinished run whose owner is gone, and leaves the others alone.
    pub fn settle_orphans(self: &Arc<Self>) -> Result<()> {
        let mut adopted = Vec::new();
        for listed in self.store.read(Tables::unfinished_runs)? {
            if self.ownership.is_closing() || self.ownership.is_ours(&listed.id) {
                continue;
            }
            let is_cancelled = self
                .store
                .read(|tables| tables.is_cancel_requested(&listed.id))?;
            let is_our_business = is_cancelled
                || listed.status == Status::Running
                || self.ownership.adopts.load(Ordering::SeqCst);
            let has_owner = self.ownership.has_owner(&listed.id);
            if !has_owner && !is_our_business {
                continue;
            }
            let Some(claim) = (!has_owner)
                .then(|| self.ownership.claim(&listed.id))
                .transpose()?
                .flatten()
            else {
                let bell = Arc::clone(&self.bell);
                self.ownership
                    .when_free(&listed.id, move || bell.ring_here(Topic::State));
                continue;
            };
            let mut run = OwnedRun::load(self, &listed.id, claim)?;
            match run.record.status {
                status if status.is_final() => {}
                _ if is_cancelled => run.settle(Outcome::cancelled()),
                Status::Running => {
                    run.notice(
                        phrase!("The changes were read after the crash, so they include any edits made since."),
                        true,
                    );
                    run.settle(Outcome::interrupted());
                }
                _ => adopted.push(run),
            }
        }
        // Only now, so that each finds the ones queued before it owned.
        for run in adopted {
            run.start();
        }
        Ok(())
    }

    /// Ends this process's agents, and waits until their runs are stored as interrupted.
    pub fn shut_down(&self) {
        self.ownership.closing.store(true, Ordering::SeqCst);
        self.bell.ring_here(Topic::State);
        self.ownership.wait_for_all(CLOSING_TIME);
        self.staged_presets.clear();
        self.staged_skills.clear();
    }
}
