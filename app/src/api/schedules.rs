//! The calls about schedules and notifications.

use goalpost_model::{
    schedule::{NewSchedule, Schedule, ScheduleEdit, Schedules},
    share::segment,
};

use super::{Call, Done};
use crate::live::Topic;

pub fn schedules() -> Call<Schedules> {
    Call::get("/api/schedules").following(Topic::Runs)
}

pub fn add_schedule(new: &NewSchedule) -> Call<Done> {
    Call::new("POST", "/api/schedules").json(new)
}

fn schedule_path(name: &str, rest: &str) -> String {
    format!("/api/schedules/{}{rest}", segment(name))
}

pub fn schedule(name: &str) -> Call<Schedule> {
    Call::get(&schedule_path(name, "")).following(Topic::Nothing)
}

pub fn edit_schedule(name: &str, edit: &ScheduleEdit) -> Call<Done> {
    Call::new("PUT", &schedule_path(name, "")).json(edit)
}

pub fn pause_schedule(name: &str, is_paused: bool) -> Call<Done> {
    Call::new(
        "POST",
        &schedule_path(name, if is_paused { "/pause" } else { "/resume" }),
    )
}

pub fn remove_schedule(name: &str) -> Call<Done> {
    Call::new("DELETE", &schedule_path(name, ""))
}
