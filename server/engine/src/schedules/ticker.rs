//! The server's thread that starts a run when a schedule's time has come.

use std::{
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use goalpost_model::Problem;
use goalpost_sandbox::KeepAwake;
use goalpost_support::Result;

use super::rhythm::Rhythm;
use crate::{
    clock,
    run::Skip,
    store::{
        StoreResult, Tables, bell::Topic, runs, schedules, schedules::StoredSchedule,
        storage::Storage,
    },
    submit::{Planner, Splitter, Submitter},
};

const RETRY_AFTER: Duration = Duration::from_secs(30);
/// The machine stays awake for a time that is this near. Any longer, and a nightly schedule would
/// never let it sleep.
const AWAKE_FOR_MS: i64 = 30 * 60 * 1000;

const SMALL_STEP_MS: i64 = 10 * 60 * 1000;

#[derive(Clone)]
pub struct Ticker {
    pub(crate) storage: Arc<Storage>,
    pub(crate) planner: Planner,
    pub(crate) submitter: Submitter,
}

impl Ticker {
    /// It runs for as long as the process does. The scheduler must have started.
    pub fn start(&self) {
        let (wake, rings) = mpsc::sync_channel(1);
        self.storage.bell.wake_on(&[Topic::Lists], wake);
        let ticker = self.clone();
        thread::spawn(move || {
            let mut awake = KeepAwake::default();
            loop {
                let nap = match ticker.fire_what_is_due() {
                    Ok(next) => {
                        awake.keep(next.is_some_and(|time| time - clock::now() <= AWAKE_FOR_MS));
                        next.map_or(Duration::MAX, clock::nap_before)
                    }
                    Err(problem) => {
                        tracing::warn!(%problem, "cannot look after the schedules");
                        RETRY_AFTER
                    }
                };
                let _ = rings.recv_timeout(nap);
            }
        });
    }

    /// Returns the next time of any schedule.
    fn fire_what_is_due(&self) -> Result<Option<i64>> {
        let now = clock::now();
        let store = &self.storage.store;
        for schedule in store.read(schedules::all)? {
            self.pull_back(&schedule, now)?;
        }
        for schedule in store.read(|tables| schedules::due(tables, now))? {
            self.fire(&schedule, now)?;
            self.storage.bell.ring(Topic::Lists);
        }
        store.read(|tables| schedules::next_time_after(tables, now))
    }

    /// A next time that was set while the clock was ahead would keep the schedule silent until then.
    fn pull_back(&self, schedule: &StoredSchedule, now: i64) -> Result<()> {
        let Ok(rhythm) = Rhythm::new(&schedule.cron, schedule.time_zone.as_deref()) else {
            return Ok(());
        };
        // After a small step back of the clock, a time that has fired must not fire again.
        let is_too_late = rhythm
            .next_after(now + SMALL_STEP_MS)
            .is_some_and(|due| Some(due) < schedule.next_at);
        if !is_too_late {
            return Ok(());
        }
        let next_at = rhythm.next_after(now);
        self.storage
            .store
            .write(|tables| match schedules::find(tables, &schedule.name)? {
                Some(stored) if stored == *schedule => {
                    schedules::save(tables, &StoredSchedule { next_at, ..stored })
                }
                _ => Ok(()),
            })
    }

    /// However many of its times have passed, it fires once.
    fn fire(&self, due: &StoredSchedule, now: i64) -> Result<()> {
        let rhythm = Rhythm::new(&due.cron, due.time_zone.as_deref());
        let mut fired = StoredSchedule {
            next_at: rhythm
                .as_ref()
                .ok()
                .and_then(|rhythm| rhythm.next_after(now)),
            last_time: Some(now),
            skipped: None,
            ..due.clone()
        };
        let planned = rhythm.and_then(|_| Splitter(&self.planner).new_runs(&due.submission));
        let accepted = self.storage.store.write(|tables| {
            if schedules::find(tables, &due.name)?.as_ref() != Some(due) {
                // Another server was quicker, or the user has removed it.
                return Ok(Vec::new());
            }
            let mut accepted = Vec::new();
            match (unfinished_run(tables, due)?, planned) {
                (Some(skip), _) => fired.skipped = Some(skip),
                (None, Err(problem)) => fired.skipped = Some(refusal(problem)),
                (None, Ok(new_runs)) => {
                    for mut new_run in new_runs {
                        new_run.record.subject.schedule = Some(due.name.clone());
                        accepted.push(self.submitter.insert(tables, new_run, None)?);
                    }
                    fired.last_run = accepted.last().map(|run| run.id().clone());
                }
            }
            schedules::save(tables, &fired)?;
            Ok(accepted)
        })?;
        if let Some(skip) = &fired.skipped {
            tracing::info!(schedule = due.name, "{}", skip.phrase());
        }
        for run in &accepted {
            self.submitter.announce(run);
        }
        Ok(())
    }
}

fn unfinished_run(tables: &Tables, schedule: &StoredSchedule) -> StoreResult<Option<Skip>> {
    if let Some(run) = runs::unfinished_of_schedule(tables, &schedule.name)? {
        return Ok(Some(Skip::StillAtWork { run }));
    }
    let Some(id) = &schedule.last_run else {
        return Ok(None);
    };
    let unfinished = runs::find(tables, id)?.filter(|last| !last.status().is_final());
    Ok(unfinished.map(|last| Skip::StillAtWork { run: last.id }))
}

fn refusal(problem: Problem) -> Skip {
    Skip::Refused {
        code: problem.code.to_owned(),
        message: problem.message,
    }
}
