//! Old schedules still fire, and unsent notifications still arrive.

use goalpost_model::{copy::Workspace, run::Status};
use rusqlite::Connection;
use serde_json::{Deserializer, Value};

use super::{
    fixture::Fixture,
    requests::{get, item, remove, wait_for_end},
};
use crate::harness::{assert_ending, assert_includes, wait_until};

/// The schedules fire on a leap day.
const EIGHT_YEARS_MS: i64 = 8 * 366 * 24 * 60 * 60 * 1000;

#[test]
fn the_schedules_are_listed_and_hold_no_recommended_defaults() {
    let fixture = Fixture::version_5();
    let app = fixture.serve();

    let mut recorded = fixture.recorded("en-US")["/api/schedules"].clone();
    for schedule in recorded["schedules"].as_array_mut().unwrap() {
        for depends_on_the_date in ["nextTimes", "lastRun", "lastTime"] {
            remove(schedule, depends_on_the_date);
        }
    }
    assert_includes(&get(&app, "/api/schedules"), &recorded);

    let database = Connection::open(fixture.world.goalpost_home.at("goalpost.db")).unwrap();
    let query = "SELECT group_concat(record) FROM schedules";
    let stored: String = database.query_row(query, [], |row| row.get(0)).unwrap();
    assert!(!stored.contains("recommendedDefaults"), "{stored}");
}

#[test]
fn a_schedule_fires_with_the_workspace_that_it_had() {
    let fixture = Fixture::version_5();
    let world = &fixture.world;
    world.root.write("lead", EIGHT_YEARS_MS.to_string());
    world.set_variable("GOALPOST_CLOCK_LEAD", &format!("{}/lead", fixture.root));
    let app = fixture.serve();

    for (name, workspace) in [
        ("schedule-plain", Workspace::InPlace),
        ("schedule-defaults", Workspace::Copy),
        ("schedule-defaults-no-git", Workspace::InPlace),
    ] {
        let schedule = || item(&get(&app, "/api/schedules")["schedules"], "name", name).clone();
        wait_until("its time has come", || !schedule()["lastTime"].is_null());
        let fired = schedule();
        assert!(fired["lastRun"].is_string(), "{fired:#}");

        let run = wait_for_end(&app, fired["lastRun"].as_str().unwrap());
        assert_ending(&run, Status::Done, "goal-met");
        assert_eq!(run.workspace, workspace, "{name}");
    }
}

#[test]
fn an_unsent_notification_arrives() {
    let fixture = Fixture::version_5();
    fixture.world.tmp.write("told/all", "");
    let _app = fixture.serve();

    let message = || {
        let told = fixture.world.tmp.read("told/all");
        let messages = Deserializer::from_str(&told).into_iter::<Value>();
        messages
            .map_while(Result::ok)
            .find(|message| message["id"] == fixture.id("unsent"))
    };
    wait_until("the notification arrives", || message().is_some());

    let message = message().unwrap();
    assert_eq!(message["title"], "Write a note for unsent");
    assert_eq!(message["status"], "done");
}
