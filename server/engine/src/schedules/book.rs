//! Adds, shows, changes and removes schedules.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem,
    message::Attachment,
    phrase,
    run::RunRequest,
    schedule::{NewSchedule, Schedule, ScheduleEdit, Schedules},
    submission::Submission,
};
use goalpost_support::{Result, RunId, remove_folder, text};

use super::rhythm::{Rhythm, bad_cron};
use crate::{
    clock,
    store::{
        StoreResult, Tables, bell::Topic, schedules, schedules::StoredSchedule, storage::Storage,
    },
    submit::{Planner, Splitter},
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
        if self
            .storage
            .store
            .read(|tables| schedules::find(tables, name))?
            .is_some()
        {
            return Err(exists(name));
        }
        let mut schedule = StoredSchedule {
            name: name.to_owned(),
            cron: new.cron.trim().to_owned(),
            time_zone: new.time_zone.clone(),
            ..StoredSchedule::default()
        };
        set_next_time(&mut schedule)?;
        self.set_submission(&mut schedule, &new.submission)?;
        self.storage
            .store
            .write(|tables| match schedules::find(tables, name)? {
                Some(_) => Err(exists(name).into()),
                None => schedules::save(tables, &schedule),
            })?;
        self.storage.bell.ring(Topic::Lists);
        Ok(describe(schedule, locale, &self.planner))
    }

    pub fn show(&self, name: &str, locale: Locale) -> Result<Schedule> {
        Ok(describe(
            self.storage.store.read(|tables| load(tables, name))?,
            locale,
            &self.planner,
        ))
    }

    /// After a refusal it is as it was.
    pub fn edit(&self, name: &str, edit: &ScheduleEdit, locale: Locale) -> Result<Schedule> {
        let mut edited = self.storage.store.read(|tables| load(tables, name))?;
        if let Some(cron) = &edit.cron {
            cron.trim().clone_into(&mut edited.cron);
        }
        edited.time_zone = edit.time_zone.clone().or(edited.time_zone);
        set_next_time(&mut edited)?;
        if let Some(submission) = &edit.submission {
            self.set_submission(&mut edited, submission)?;
        }
        let schedule = self.change(name, |stored| {
            // It may have fired meanwhile.
            let (last_run, last_time, is_paused) =
                (stored.last_run.take(), stored.last_time, stored.is_paused);
            *stored = StoredSchedule {
                last_run,
                last_time,
                is_paused,
                skipped: None,
                ..edited
            };
            set_next_time(stored)
        })?;
        self.free_attachments(name, &schedule.attachments);
        Ok(describe(schedule, locale, &self.planner))
    }

    /// The times that pass during a pause are not made up for.
    pub fn set_paused(&self, name: &str, is_paused: bool, locale: Locale) -> Result<Schedule> {
        let schedule = self.change(name, |stored| {
            if std::mem::replace(&mut stored.is_paused, is_paused) == is_paused {
                return Ok(());
            }
            stored.next_at = None;
            if is_paused {
                Ok(())
            } else {
                set_next_time(stored)
            }
        })?;
        Ok(describe(schedule, locale, &self.planner))
    }

    fn change(
        &self,
        name: &str,
        change: impl FnOnce(&mut StoredSchedule) -> Result<()>,
    ) -> Result<StoredSchedule> {
        let schedule = self.storage.store.write(|tables| {
            let mut schedule = load(tables, name)?;
            change(&mut schedule)?;
            schedules::save(tables, &schedule).map(|()| schedule)
        })?;
        self.storage.bell.ring(Topic::Lists);
        Ok(schedule)
    }

    /// The schedule gets its own copies of the attachments, since a browser's are kept for only a day.
    fn set_submission(&self, schedule: &mut StoredSchedule, submission: &Submission) -> Result<()> {
        let has_own_start = submission
            .after
            .as_deref()
            .is_some_and(|id| !id.trim().is_empty());
        let new_runs = Splitter(&self.planner).new_runs(submission)?;
        let first = new_runs
            .first()
            .ok_or_else(|| Problem::internal("a submission starts nothing"))?;
        if has_own_start || first.record.terms.start_at.is_some() {
            let message = phrase!("A schedule's runs start at its own times.");
            return Err(
                Problem::bad_input("schedule-invalid", message).hint(phrase!(
                    "Leave out the start time, and the run to start after."
                )),
            );
        }
        let subject = &first.record.subject;
        let folder = self.storage.home.attachments_of_schedule(&schedule.name);
        schedule.attachments = first.offered.store_in(&folder)?;
        schedule.title.clone_from(&subject.title);
        schedule.submission = Submission {
            preset: self.planner.preset_of(submission)?,
            project: subject.project.clone(),
            attachments: schedule
                .attachments
                .iter()
                .map(|file| file.path.clone())
                .collect(),
            ..submission.clone()
        };
        Ok(())
    }

    /// A failure only wastes room.
    fn free_attachments(&self, name: &str, needed: &[Attachment]) {
        let folder = self.storage.home.attachments_of_schedule(name);
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if needed
                .iter()
                .all(|file| entry.file_name() != file.id.as_str())
            {
                let _ = remove_folder(&entry.path());
            }
        }
        let _ = std::fs::remove_dir(folder);
    }

    pub fn list(&self, locale: Locale) -> Result<Schedules> {
        let stored = self.storage.store.read(schedules::all)?.into_iter();
        Ok(Schedules {
            schedules: stored
                .map(|schedule| describe(schedule, locale, &self.planner))
                .collect(),
        })
    }

    /// The runs that it has started stay.
    pub fn remove(&self, name: &str) -> Result<()> {
        if !self
            .storage
            .store
            .write_urgently(|tables| schedules::remove(tables, name))?
        {
            return Err(unknown(name));
        }
        self.free_attachments(name, &[]);
        self.storage.bell.ring(Topic::Lists);
        Ok(())
    }
}

fn set_next_time(schedule: &mut StoredSchedule) -> Result<()> {
    let rhythm = Rhythm::new(&schedule.cron, schedule.time_zone.as_deref())?;
    let Some(next_at) = rhythm.next_after(clock::now()) else {
        return Err(bad_cron(phrase!(
            "“%{expression}” names no time that will ever come.",
            expression = schedule.cron
        )));
    };
    schedule.time_zone = rhythm.zone_name();
    schedule.next_at = (!schedule.is_paused).then_some(next_at);
    Ok(())
}

fn load(tables: &Tables, name: &str) -> StoreResult<StoredSchedule> {
    schedules::find(tables, name)?.ok_or_else(|| unknown(name).into())
}

fn unknown(name: &str) -> Problem {
    let message = phrase!("No schedule is called “%{name}”.", name);
    Problem::not_found("schedule-unknown", message).hint(phrase!(
        "`goalpost schedule list` and the Schedules page show them all."
    ))
}

fn exists(name: &str) -> Problem {
    let message = phrase!("There is a schedule called “%{name}” already.", name);
    let hint = phrase!("Choose another name, or remove that one first.");
    Problem::conflict("schedule-exists", message)
        .hint(hint)
        .at("name")
}

fn describe(schedule: StoredSchedule, locale: Locale, planner: &Planner) -> Schedule {
    let mut next_times = Vec::new();
    if let Ok(rhythm) = Rhythm::new(&schedule.cron, schedule.time_zone.as_deref())
        && !schedule.is_paused
    {
        next_times.extend(
            rhythm
                .times_from(rhythm.next_after(clock::now()))
                .take(TIMES_SHOWN),
        );
    }
    Schedule {
        name: schedule.name,
        cron: schedule.cron,
        time_zone: schedule.time_zone,
        title: schedule.title,
        preset: schedule.submission.preset.clone(),
        project: schedule.submission.project.clone(),
        paused: schedule.is_paused,
        request: RunRequest {
            goal: planner.written_goal(&schedule.submission),
            submission: schedule.submission,
            attachments: schedule.attachments,
        },
        next_times,
        last_run: schedule.last_run.as_ref().map(RunId::to_string),
        last_time: schedule.last_time,
        skipped: schedule
            .skipped
            .map(|skip| text::printable(&skip.phrase().text(locale))),
    }
}
