//! Schedules.

use goalpost_model::{
    run::Status,
    schedule::{Schedule, Schedules},
};

use super::support::{HOUR, Night, assert_refused};
use crate::harness::{Outcome, Signal, TestApp, assert_contains, cli, wait_until};

fn add(night: &Night, name: &str, cron: &str, words: &[&str]) -> Outcome {
    let start = ["schedule", "add", name, "--json", "--cron", cron, "--"];
    cli::exec(
        &night.world,
        &[&start, words, &["--project", night.project.path_text()]].concat(),
    )
}

fn listed(night: &Night) -> Vec<Schedule> {
    cli::json::<Schedules>(&night.world, &["schedule", "list"]).schedules
}

/// Gives the only schedule once a server has seen to that time.
fn at(night: &Night, time: i64) -> Schedule {
    night.skip_to(time);
    wait_until("its time has come", || {
        listed(night)[0].last_time >= Some(time)
    });
    listed(night).remove(0)
}

#[test]
fn missed_times_fire_once_also_with_two_servers_and_not_while_the_last_run_works() {
    let night = Night::new();
    night.world.set_variable("TZ", "Asia/Kolkata");
    let agent = night.world.plain_agent("hold; met");
    let added = add(
        &night,
        "nightly",
        "0 2 * * *",
        &["goal", "Tidy up", "--agent", &agent.name],
    );
    assert_contains(&added.stderr, "goalpost service install");
    let added: Schedule = added.json();
    assert_eq!(added.time_zone.as_deref(), Some("Asia/Kolkata"));
    assert_eq!(added.next_times[0] % (24 * HOUR), 20 * HOUR + HOUR / 2);
    night.world.set_variable("TZ", "UTC");
    let [app, _other] = [(); 2].map(|()| TestApp::serve(&night.world));

    let fired = at(&night, added.next_times[2] + HOUR);
    let first = fired.last_run.unwrap();
    assert_eq!(fired.next_times[0], added.next_times[2] + 24 * HOUR);

    let skipped = at(&night, fired.next_times[0]);
    assert_contains(&skipped.skipped.unwrap(), &first);
    assert_eq!(app.runs().len(), 1);

    agent.release();
    assert_eq!(app.reaches(&first, Status::Done).title, "Tidy up");
    assert_eq!(at(&night, skipped.next_times[0]).skipped, None);
    assert_eq!(app.runs().len(), 2);

    app.delete("/api/schedules/nightly").assert_status(204);
    assert!(listed(&night).is_empty());
}

#[test]
fn a_schedule_says_when_its_preset_or_project_has_gone() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let package = night.world.preset(
        "ask",
        &serde_json::json!([{ "id": "ask", "prompt": "Explain {topic}" }]),
    );
    cli::exec(
        &night.world,
        &["preset", "add", package.path_text(), "--yes"],
    )
    .assert_code(0);
    let words = [
        "run",
        "ask",
        "--agent",
        &agent.name,
        "--command",
        "ask",
        "--set",
        "topic=tea",
    ];
    let added: Schedule = add(&night, "hourly", "@hourly", &words).json();
    let app = TestApp::serve(&night.world);
    let first = at(&night, added.next_times[0]).last_run.unwrap();
    app.reaches(&first, Status::Done);

    std::fs::remove_dir_all(night.project.path()).unwrap();
    assert_contains(
        &at(&night, added.next_times[1]).skipped.unwrap(),
        "does not exist",
    );
    app.delete("/api/presets/ask").assert_success();
    assert_contains(&at(&night, added.next_times[2]).skipped.unwrap(), "“ask”");
    assert_eq!(app.runs().len(), 1);
}

#[test]
fn a_schedule_that_could_not_work_is_refused() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let goal = ["goal", "Tidy up", "--agent", &agent.name];
    add(&night, "first", "@daily", &goal).assert_code(0);
    let later = [&goal[..], &["--at", "23:00"]].concat();
    for (name, cron, words, code, cause) in [
        ("first", "@daily", &goal[..], "schedule-exists", "first"),
        ("a/b", "@daily", &goal, "schedule-invalid", "a/b"),
        ("second", "0 25 * * *", &goal, "cron-invalid", "0 25 * * *"),
        ("second", "0 0 31 2 *", &goal, "cron-invalid", "ever come"),
        (
            "second",
            "@daily",
            &later,
            "schedule-invalid",
            "its own times",
        ),
        ("second", "@daily", &["serve"], "schedule-invalid", "serve"),
        (
            "second",
            "@daily",
            &["run", "nothing"],
            "preset-unknown",
            "nothing",
        ),
    ] {
        assert_refused(&add(&night, name, cron, words), code, cause);
    }
    assert_eq!(listed(&night).len(), 1);
    assert_refused(
        &cli::exec_json(&night.world, &["schedule", "remove", "second"]),
        "schedule-unknown",
        "second",
    );
}

#[test]
fn a_paused_schedule_starts_nothing_and_an_edit_changes_only_what_it_names() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let goal = ["goal", "Tidy up", "--agent", &agent.name, "--max-cost", "2"];
    let added: Schedule = add(&night, "nightly", "@daily", &goal).json();
    let change = |args: &[&str]| cli::exec_json(&night.world, &[&["schedule"], args].concat());
    let paused: Schedule = change(&["pause", "nightly"]).json();
    assert!(paused.paused && paused.next_times.is_empty());

    let app = TestApp::serve(&night.world);
    night.skip_to(added.next_times[2] + HOUR);
    assert_refused(
        &change(&["edit", "nightly", "--cron", "never"]),
        "cron-invalid",
        "never",
    );
    let edited: Schedule = change(&["edit", "nightly", "--time-zone", "Asia/Kolkata"]).json();
    assert_eq!(
        (edited.paused, &edited.cron, &edited.request),
        (true, &added.cron, &added.request)
    );
    assert_eq!(edited.request.submission.limits.max_cost_usd, Some(2.0));

    let resumed: Schedule = change(&["resume", "nightly"]).json();
    assert_eq!(resumed.next_times[0] % (24 * HOUR), 18 * HOUR + HOUR / 2);
    at(&night, resumed.next_times[0]);
    assert_eq!(app.runs().len(), 1);
}

#[test]
fn a_schedule_keeps_its_attachment_and_its_list_and_leaves_the_composer_alone() {
    let night = Night::new();
    let agent = night
        .world
        .plain_agent(r#"cat "$(grep -o '/[^ ]*notes.txt' "$prompt" | head -1)" > seen; met"#);
    night.world.root.write("notes.txt", "Use cents.");
    let notes = night.world.root.at("notes.txt");
    let goal = [
        "goal",
        "--agent",
        &agent.name,
        "--split",
        "runs",
        "--attach",
        notes.to_str().unwrap(),
        "1. Tax\n2. Postage",
    ];
    let added: Schedule = add(&night, "nightly", "@daily", &goal).json();
    night.world.root.remove("notes.txt");

    let app = TestApp::serve(&night.world);
    let last = at(&night, added.next_times[0]).last_run.unwrap();
    app.reaches(&last, Status::Done);
    assert_contains(
        &app.get(&format!("/api/runs/{last}/diff")).text,
        "Use cents.",
    );
    assert_eq!(app.runs().len(), 2);
    assert_contains(&app.get("/api/runs?byHand=true").text, r#""runs":[]"#);
}

#[test]
fn a_clock_that_was_a_year_ahead_for_a_moment_silences_no_schedule() {
    let night = Night::new();
    let agent = night.world.plain_agent("met");
    let added: Schedule = add(
        &night,
        "nightly",
        "@daily",
        &["goal", "Tidy up", "--agent", &agent.name],
    )
    .json();
    let app = TestApp::serve(&night.world);
    let year = 365 * 24 * HOUR;
    let early = at(&night, night.now() + year).last_run.unwrap();
    app.reaches(&early, Status::Done);

    night.move_clock(-year);
    app.end_with(Signal::TERM);
    let app = TestApp::serve(&night.world);
    // The server may look for the first time only after a step of the clock, so there are several.
    let mut times = (0..)
        .map(|day| added.next_times[0] + day * 24 * HOUR)
        .take(300);
    wait_until("it fires again", || {
        night.skip_to(times.next().unwrap());
        listed(&night)[0].last_run.as_ref() != Some(&early)
    });
    assert!(app.runs().len() > 1);
}
