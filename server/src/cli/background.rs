//! The Goalpost that works without a terminal or a server, and leaves when all is done.

use std::{
    io,
    sync::{Arc, mpsc},
    thread,
};

use clap::Args;
use goalpost_engine::scheduler::{Role, Scheduler};
use goalpost_sandbox::{RunOnCrash, leave_terminal};
use goalpost_support::Result;

use super::{
    common::{BACKGROUND, Common, Exit, this_program},
    signals,
};

/// Each run has a bound of its own. This one is for a crash that no run causes.
const MOST_RESTARTS: u32 = 20;

#[derive(Args)]
pub struct Background {
    mark: String,
    #[arg(default_value_t = 0)]
    restarts: u32,
}

impl Background {
    pub fn carry_out(self, common: &Common) -> Result<Exit> {
        leave_terminal();
        let engine = common.engine()?;
        let (finish, finished) = mpsc::channel();
        let (scheduler, finish_early) = (engine.scheduler.clone(), finish.clone());
        signals::when_asked_to_stop(move |asker| {
            scheduler.shut_down(asker.parting());
            let _ = finish_early.send(());
        })?;
        let _on_crash = self.restart_on_crash(&engine.scheduler)?;
        tracing::info!(self.restarts, "Goalpost starts in the background");
        engine
            .scheduler
            .start(Role::Background { mark: self.mark })?;

        engine.follower.start();
        let engine = Arc::clone(&engine);
        thread::spawn(move || {
            // Whoever started it may hand it runs until they leave, which closes this.
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            if engine.scheduler.work_until_idle() {
                let _ = finish.send(());
            }
        });
        let _ = finished.recv();
        tracing::info!("Goalpost leaves the background");
        Ok(Exit::Success)
    }

    /// It starts another if this one is killed.
    fn restart_on_crash(&self, scheduler: &Scheduler) -> Result<Option<RunOnCrash>> {
        if self.restarts >= MOST_RESTARTS {
            return Ok(None);
        }
        let restarts = (self.restarts + 1).to_string();
        let words = [
            this_program()?,
            BACKGROUND.to_owned(),
            self.mark.clone(),
            restarts,
        ];
        scheduler.restart_on_crash(&words, &self.mark).map(Some)
    }
}
