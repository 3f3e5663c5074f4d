//! The calls about schedules and notifications.

use goalpost_model::{
    notification::Delivery,
    schedule::{NewSchedule, Schedules},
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

pub fn remove_schedule(name: &str) -> Call<Done> {
    Call::new("DELETE", &format!("/api/schedules/{}", segment(name)))
}

pub fn send_test_notification() -> Call<Vec<Delivery>> {
    Call::new("POST", "/api/notify/test")
}
