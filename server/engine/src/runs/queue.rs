//! A run's life outside its work: in the queue, and waiting out a rate limit.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{atomic::Ordering, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use goalpost_model::{Problem, phrase, run::Status};

use super::{owned::OwnedRun, reason::Outcome, record::Record};
use crate::{Result, bell::Topic, now};

const LONGEST_BACKOFF_SECONDS: u64 = 1800;
/// A timer stands still while the machine sleeps, so a long wait looks at the clock this often.
const LONGEST_NAP: Duration = Duration::from_mins(1);

impl OwnedRun {
    /// Carries the run to its end on a thread of its own, which outlives every process that it starts.
    pub fn start(mut self) -> JoinHandle<Record> {
        thread::spawn(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| self.live()));
            let outcome = outcome
                .unwrap_or_else(|_| Problem::internal("Goalpost met a fault of its own").into());
            let stays_for_next_start = outcome.status == Status::Interrupted
                && self.record.status != Status::Running
                && self.engine.ownership.adopts.load(Ordering::SeqCst);
            if !stays_for_next_start {
                self.settle(outcome);
            }
            self.record.clone()
        })
    }

    fn live(&mut self) -> Outcome {
        loop {
            let Err(outcome) = self.wait_for_turn().and_then(|()| self.work());
            if outcome.status != Status::Waiting {
                return outcome;
            }
            let first = self
                .config()
                .map_or(1, |config| config.retry_seconds.max(1));
            let backoff = first
                .saturating_mul(1 << self.progress.waits_in_a_row.min(16))
                .min(LONGEST_BACKOFF_SECONDS.max(first));
            let after_backoff = now().saturating_add_unsigned(backoff.saturating_mul(1000));
            self.record.waiting_until = Some(
                outcome
                    .resets_at
                    .filter(|at| *at > now())
                    .unwrap_or(after_backoff),
            );
            self.progress.waits_in_a_row += 1;
            self.settle(outcome);
        }
    }

    fn wait_for_turn(&mut self) -> Result<(), Outcome> {
        let (sender, rings) = mpsc::sync_channel(1);
        self.engine.bell.wake_on_state(sender, || ());
        loop {
            self.heed_requests()?;
            if let Some(left) = self
                .record
                .waiting_until
                .and_then(|until| u64::try_from(until - now()).ok())
            {
                let _ = rings.recv_timeout(Duration::from_millis(left).min(LONGEST_NAP));
            } else if self.try_to_leave_queue()? {
                return Ok(());
            } else {
                let _ = rings.recv();
            }
        }
    }

    /// One transaction decides, so that two processes never both start on one folder.
    fn try_to_leave_queue(&mut self) -> Result<bool> {
        self.reread_config();
        let most_at_once = self.config()?.max_parallel_runs.get();
        self.save_with(Topic::State, |run, tables| {
            let mut others = tables.unfinished_runs()?;
            // One that was running blocks until its changes are recorded, also if its owner is gone.
            others.retain(|other| {
                other.status == Status::Running || run.engine.ownership.has_owner(&other.id)
            });
            let blockers = blockers(&run.record, &others, most_at_once);
            let ids: Vec<String> = blockers.iter().map(|blocker| blocker.id.clone()).collect();
            if blockers.is_empty() {
                let record = &mut run.record;
                (
                    record.status,
                    record.reason,
                    record.waiting_until,
                    record.running_since,
                ) = (Status::Running, None, None, Some(now()));
                record.waits_for.clear();
                run.clock = Some(Instant::now());
                run.announce(phrase!("Started."));
            } else if ids != run.record.waits_for {
                let queued = Outcome::queued(
                    &blockers
                        .iter()
                        .map(|blocker| format!("“{}”", blocker.title))
                        .collect::<Vec<_>>(),
                );
                run.notice(queued.reason.text.clone(), false);
                run.enter(queued);
                run.record.waits_for = ids;
            }
            Ok(())
        })?;
        Ok(self.record.status == Status::Running)
    }
}

/// The runs that must end before `run` may start. A waiting run keeps its folders, but not its place among
/// those that run at once.
fn blockers<'a>(run: &Record, unfinished: &'a [Record], most_at_once: usize) -> Vec<&'a Record> {
    let mut running: Vec<&Record> = unfinished
        .iter()
        .filter(|other| other.status == Status::Running && other.id != run.id)
        .collect();
    let mut holders = running.clone();
    for earlier in unfinished
        .iter()
        .take_while(|other| other.id != run.id)
        .filter(|other| other.status != Status::Running)
    {
        if earlier.status == Status::Queued
            && !holders.iter().any(|holder| holder.overlaps(earlier))
        {
            running.push(earlier);
        }
        holders.push(earlier);
    }
    holders.retain(|holder| holder.overlaps(run));
    if holders.is_empty() && running.len() >= most_at_once {
        running
    } else {
        holders
    }
}
