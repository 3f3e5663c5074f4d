//! Shares what one run learns of an agent's rate limit with all the others.

use goalpost_support::{Result, RunId};

use crate::{
    clock,
    run::{Ending, Reason},
    store::{bell::Topic, pauses, pauses::Pause, storage::Storage, waits},
};

#[derive(Clone, Copy)]
pub struct Pauses<'a>(pub &'a Storage);

impl Pauses<'_> {
    /// Fails with the wait, if another run has learnt of a limit that still holds.
    pub fn ensure_none(self, name: &str, label: &str) -> Result<(), Ending> {
        let store = &self.0.store;
        let Some(pause) = store.read(|tables| pauses::find(tables, name, clock::now()))? else {
            return Ok(());
        };
        let reason = Reason::AgentPaused {
            agent: label.to_owned(),
        };
        Err(Ending::with_detail(reason, &pause.detail.unwrap_or_default()).until(pause.ends_at))
    }

    pub fn learn(self, agent: &str, ending: &Ending) -> Result<()> {
        let (Reason::RateLimited { .. }, Some(ends_at)) = (&*ending.reason, ending.resumes_at)
        else {
            return Ok(());
        };
        let pause = Pause {
            ends_at,
            detail: ending.detail.clone(),
        };
        self.0
            .store
            .write(|tables| pauses::set(tables, agent, &pause))
    }

    /// From now on, a wait of this run is news again.
    pub fn note_recovery(self, run: &RunId) -> Result<()> {
        self.0
            .store
            .write(|tables| waits::replace_code(tables, run, None))
            .map(drop)
    }

    /// The agent's model has answered. Unless a limit was met meanwhile, nobody need wait for it.
    pub fn note_answer(self, agent: &str) -> Result<()> {
        let has_woken_any = self.0.store.write(|tables| {
            if pauses::find(tables, agent, clock::now())?.is_some() {
                return Ok(false);
            }
            waits::end_for_agent(tables, agent)
        })?;
        if has_woken_any {
            self.0.bell.ring(Topic::State);
        }
        Ok(())
    }
}
