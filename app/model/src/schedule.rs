//! Runs that start again and again. Times are milliseconds since 1970.

use macro_rules_attribute::apply;

use crate::{run::RunRequest, submission::Submission};

#[apply(wire)]
#[serde(deny_unknown_fields)]
pub struct NewSchedule {
    pub name: String,
    /// Five fields, such as `0 2 * * 1-5`, or a word such as `@daily`.
    pub cron: String,
    /// Such as `Europe/Berlin`. The machine's by default.
    pub time_zone: Option<String>,
    pub submission: Submission,
}

/// What is left out stays as it is.
#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleEdit {
    pub cron: Option<String>,
    pub time_zone: Option<String>,
    pub submission: Option<Submission>,
}

#[apply(wire)]
pub struct Schedule {
    pub name: String,
    pub cron: String,
    /// Null where the machine's zone has no name.
    pub time_zone: Option<String>,
    /// That of its runs.
    pub title: String,
    pub preset: String,
    pub project: String,
    pub next_times: Vec<i64>,
    /// The newest run that it started.
    pub last_run: Option<String>,
    /// When its time last came.
    pub last_time: Option<i64>,
    /// Why no run was started then. Null if one was.
    pub skipped: Option<String>,
    /// While it is, it has no next times.
    pub paused: bool,
    /// All that it starts.
    pub request: RunRequest,
}

#[apply(wire)]
pub struct Schedules {
    pub schedules: Vec<Schedule>,
}
