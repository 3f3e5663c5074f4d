//! Adds, lists and removes schedules.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem, phrase,
    schedule::{NewSchedule, Schedule, Schedules},
    submission::Submission,
};
use goalpost_support::{Result, RunId, text};

use super::rhythm::{Rhythm, bad_cron};
use crate::{
    clock,
    store::{bell::Topic, schedules, schedules::StoredSchedule, storage::Storage},
    submit::Planner,
};

const TIMES_SHOWN: usize = 3;

pub struct ScheduleBook {
    pub(crate) storage: Arc<Storage>,
    pub(crate) planner: Planner,
}

impl ScheduleBook {
    /// Refuses what could not be started now.
    pub fn add(&self, new: &NewSchedule, locale: Locale) -> Result<Schedule> {
        let name = new.name.trim();
        if !text::is_plain_name(name) {
            let message = phrase!("“%{name}” is not a plain name.", name);
            return Err(Problem::bad_input("schedule-invalid", message)
                .hint(phrase!("Use letters, digits and hyphens."))
                .at("name"));
        }
        let rhythm = Rhythm::new(&new.cron, new.time_zone.as_deref())?;
        let Some(next_at) = rhythm.next_after(clock::now()) else {
            let message = phrase!(
                "“%{expression}” names no time that will ever come.",
                expression = new.cron
            );
            return Err(bad_cron(message));
        };
        let planned = self.planner.plan(&new.submission)?.record;
        if planned.terms.start_at.is_some() || planned.subject.after.is_some() {
            let message = phrase!("A schedule's runs start at its own times.");
            return Err(
                Problem::bad_input("schedule-invalid", message).hint(phrase!(
                    "Leave out the start time, and the run to start after."
                )),
            );
        }
        let schedule = StoredSchedule {
            name: name.to_owned(),
            cron: new.cron.trim().to_owned(),
            time_zone: rhythm.zone_name(),
            title: planned.subject.title,
            submission: Submission {
                preset: planned.subject.preset,
                project: planned.subject.project,
                ..new.submission.clone()
            },
            next_at: Some(next_at),
            last_run: None,
            last_time: None,
            skipped: None,
        };
        self.storage.store.write(|tables| {
            if schedules::find(tables, name)?.is_some() {
                let message = phrase!("There is a schedule called “%{name}” already.", name);
                let hint = phrase!("Choose another name, or remove that one first.");
                return Err(Problem::conflict("schedule-exists", message)
                    .hint(hint)
                    .at("name")
                    .into());
            }
            schedules::save(tables, &schedule)
        })?;
        self.storage.bell.ring(Topic::Lists);
        Ok(describe(schedule, locale))
    }

    pub fn list(&self, locale: Locale) -> Result<Schedules> {
        let stored = self.storage.store.read(schedules::all)?.into_iter();
        Ok(Schedules {
            schedules: stored.map(|schedule| describe(schedule, locale)).collect(),
        })
    }

    /// The runs that it has started stay.
    pub fn remove(&self, name: &str) -> Result<()> {
        if !self
            .storage
            .store
            .write_urgently(|tables| schedules::remove(tables, name))?
        {
            let message = phrase!("No schedule is called “%{name}”.", name);
            return Err(
                Problem::not_found("schedule-unknown", message).hint(phrase!(
                    "`goalpost schedule list` and the Schedules page show them all."
                )),
            );
        }
        self.storage.bell.ring(Topic::Lists);
        Ok(())
    }
}

fn describe(schedule: StoredSchedule, locale: Locale) -> Schedule {
    let mut next_times = Vec::new();
    if let Ok(rhythm) = Rhythm::new(&schedule.cron, schedule.time_zone.as_deref()) {
        let now = clock::now();
        let first = schedule
            .next_at
            .filter(|time| *time > now)
            .or_else(|| rhythm.next_after(now));
        next_times.extend(rhythm.times_from(first).take(TIMES_SHOWN));
    }
    Schedule {
        name: schedule.name,
        cron: schedule.cron,
        time_zone: schedule.time_zone,
        title: schedule.title,
        preset: schedule.submission.preset,
        project: schedule.submission.project,
        next_times,
        last_run: schedule.last_run.as_ref().map(RunId::to_string),
        last_time: schedule.last_time,
        skipped: schedule
            .skipped
            .map(|skip| text::printable(&skip.phrase().text(locale))),
    }
}
