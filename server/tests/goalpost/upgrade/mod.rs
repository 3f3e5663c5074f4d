//! A data folder that the first release wrote opens whole, and its runs can be carried on.

mod fixture;

use std::{collections::BTreeSet, fs};

use goalpost_model::run::{Run, Status};
use serde_json::{Value, json};
use walkdir::WalkDir;

use self::fixture::{Fixture, ROOT, project_name, recorded_status};
use crate::harness::{
    Client, Folder, assert_contains, assert_ending, assert_in_order, assert_includes,
    changed_paths, wait_until,
};

const LANGUAGES: [&str; 2] = ["en-US", "zh-CN"];
/// What the user had added to `notes.txt` before undoing the run `forced` by force.
const OVERWRITTEN_EDIT: &str = "An edit of my own";

fn get(client: &Client, route: &str) -> Value {
    client.get(route).assert_status(200).json()
}

fn set_undone(client: &Client, id: &str, undone: bool) {
    let response = client.post(
        &format!("/api/runs/{id}/undo"),
        &json!({ "undone": undone }),
    );
    let run: Run = response.assert_status(200).json();
    assert_eq!(run.undone, undone, "{run:#?}");
}

fn wait_for_end(client: &Client, id: &str) -> Run {
    wait_until("the run ends", || client.run(id).status.is_final());
    client.run(id)
}

/// With limits that are wide enough for every run of the fixture.
fn follow_up(client: &Client, id: &str, message: &str) -> Run {
    let limits = json!({
        "maxRounds": 20,
        "timeoutSeconds": 3600,
        "silenceSeconds": 600,
        "checkSeconds": 600,
        "maxCostUsd": 100,
    });
    let body = json!({ "message": message, "limits": limits });
    let route = format!("/api/runs/{id}/continue");
    client.post(&route, &body).assert_status(200);
    wait_for_end(client, id)
}

/// The commit, the branch and what is staged.
fn git_state(project: &Folder) -> Option<String> {
    if !project.has(".git") {
        return None;
    }
    Some(project.shell("git rev-parse HEAD; git symbolic-ref HEAD; git ls-files --stage"))
}

#[track_caller]
fn assert_as_before(fixture: &Fixture, name: &str) {
    let project = fixture.project(name);
    let earlier = fixture.earlier_project(name);
    assert_eq!(project.listing(), earlier.listing(), "the files of {name}");
    assert_eq!(git_state(&project), git_state(&earlier), "git in {name}");
}

/// The text of all files that were rescued from the run `forced`.
fn rescued_text(fixture: &Fixture) -> String {
    let folder = format!("rescued/{}", fixture.id("forced"));
    let mut text = String::new();
    for entry in WalkDir::new(fixture.world.goalpost_home.at(folder)) {
        let entry = entry.unwrap();
        if entry.file_type().is_file() {
            text.push_str(&fs::read_to_string(entry.path()).unwrap());
        }
    }
    text
}

/// The item of a JSON list that has this value under this key.
fn item<'a>(list: &'a Value, key: &str, value: &str) -> &'a Value {
    let mut items = list.as_array().unwrap().iter();
    let found = items.find(|item| item[key] == value);
    found.unwrap_or_else(|| panic!("no {value} in {list:#}"))
}

#[test]
fn the_old_runs_are_in_the_inbox_and_their_changes_can_be_reviewed() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    for run in app.runs().into_iter().filter(|run| run.status.is_final()) {
        let on_its_shelf = get(&app, &format!("/api/runs?shelf={}", run.shelf.name()));
        item(&on_its_shelf["runs"], "id", &run.id);
        let changes = get(&app, &format!("/api/runs/{}/changes", run.id));
        let has_files = !changes["files"].as_array().unwrap().is_empty();
        assert_eq!(has_files, run.changed_count > 0, "{run:#?}");
    }
}

#[test]
fn every_run_reads_as_it_did_in_both_languages() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    assert_eq!(app.runs().len(), fixture.ids.len());

    let mut states = BTreeSet::new();
    for language in LANGUAGES {
        let client = app.with_header("accept-language", language);
        let recorded = fixture.recorded(language);
        for id in fixture.ids.values() {
            let run = format!("/api/runs/{id}");
            let request = format!("{run}/request");
            let diff = format!("{run}/diff");
            let transcript = format!("{run}/transcript?after=0");
            let status = recorded_status(&recorded[&run]);
            states.insert(status.name());

            assert_includes(&get(&client, &request), &recorded[&request]);
            if status.is_final() {
                for route in [&run, &diff, &transcript] {
                    assert_includes(&get(&client, route), &recorded[route]);
                }
                continue;
            }
            // It has gone on since, so its old events are only the first ones.
            let old_events = &recorded[&transcript]["events"];
            let mut events = get(&client, &transcript)["events"].take();
            let old_count = old_events.as_array().unwrap().len();
            events.as_array_mut().unwrap().truncate(old_count);
            assert_includes(&events, old_events);
        }
    }
    assert_eq!(states.len(), Status::ALL.len());
}

#[test]
fn the_running_run_is_interrupted_and_the_queued_and_waiting_ones_finish() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    let run = |name: &str| app.run(fixture.id(name));

    assert_ending(&run("running"), Status::Interrupted, "interrupted");
    assert_eq!(changed_paths(&run("running")), ["notes.txt"]);
    assert_ending(&run("behind"), Status::Verified, "check-passed");
    assert_eq!(changed_paths(&run("behind")), ["check.sh", "later.txt"]);

    for name in ["waiting", "follow-up", "queued-claude", "queued-acp"] {
        assert_ending(&run(name), Status::Done, "goal-met");
        assert_contains(&fixture.heard_in(name), &format!("Write a note for {name}"));
    }
    assert_contains(&fixture.heard_in("follow-up"), "Mention the kingfisher");
    assert_contains(&fixture.heard_in("queued-acp"), "GOAL_STATUS: met");
    assert_in_order(
        &fixture.heard_in("queued-claude"),
        &["--model opus", "/goal Achieve this: Write a note"],
    );

    assert_ending(&run("queued-steps"), Status::Done, "finished");
    assert_in_order(
        &fixture.heard_in("queued-steps"),
        &["Survey the marsh", "\"/herons\"", "Sum up the marsh"],
    );
}

#[test]
fn every_run_can_be_undone_to_the_exact_earlier_files() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();

    // The changes of these two are read only now. Unpacking has just touched their files, and
    // Goalpost takes a file that was touched long after the run for the user's.
    for name in ["running", "folder-gone"] {
        app.act_on(fixture.id(name), "undo").assert_status(409);
        app.act_on(fixture.id(name), "undo?force=true")
            .assert_status(200);
    }
    let runs = app.runs();
    for run in &runs {
        if run.can_undo && !run.undone {
            set_undone(&app, &run.id, true);
        }
    }
    for run in &runs {
        assert_as_before(&fixture, project_name(run));
    }
}

#[test]
fn a_run_that_was_undone_can_be_put_back() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    let work = "First note\nWritten by the agent\n";

    set_undone(&app, fixture.id("undone"), false);
    assert_eq!(fixture.project("undone").read("notes.txt"), work);

    set_undone(&app, fixture.id("forced"), false);
    let notes = fixture.project("forced").read("notes.txt");
    assert_eq!(notes, format!("{work}{OVERWRITTEN_EDIT}\n"));
}

#[test]
fn every_run_can_be_continued() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();

    for (name, id) in &fixture.ids {
        let message = format!("A last word for {name}");
        let run = follow_up(&app, id, &message);
        assert!(run.status.is_success(), "{name}: {run:#?}");
        assert_contains(&fixture.heard_in(project_name(&run)), &message);
    }

    assert_contains(
        &fixture.heard_in("native-goal"),
        "--resume session-native-goal",
    );
    assert_contains(&fixture.heard_in("half-way"), "Sum up the marsh");
    assert_contains(&fixture.heard_in("continued"), "Add a second note");
    assert_contains(
        &fixture.heard_in("undone"),
        "has undone your earlier changes",
    );
    assert_contains(&rescued_text(&fixture), OVERWRITTEN_EDIT);

    let heard = fixture.heard_in("withdrawn");
    assert!(
        !heard.contains("Delete everything"),
        "a follow-up that was cancelled in the queue was sent:\n{heard}"
    );

    // One undo takes back the work from before and after the upgrade.
    for name in ["verified", "committed", "crashed", "undone"] {
        set_undone(&app, fixture.id(name), true);
        assert_as_before(&fixture, name);
    }
}

#[test]
fn deleting_a_run_that_was_undone_by_force_keeps_the_overwritten_edits() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();

    let route = format!("/api/runs/{}", fixture.id("forced"));
    app.delete(&route).assert_success();

    app.get(&route).assert_status(404);
    assert_contains(&rescued_text(&fixture), OVERWRITTEN_EDIT);
    assert_as_before(&fixture, "forced");
}

#[test]
fn settings_folders_presets_and_skills_read_as_they_did() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    let recorded = fixture.recorded("en-US");

    assert_includes(&get(&app, "/api/folders"), &recorded["/api/folders"]);
    for (route, key, value) in [
        ("/api/agents", "name", "plain"),
        ("/api/agents", "name", "acp"),
        ("/api/agents", "name", "thorough"),
        ("/api/presets", "id", "survey"),
        ("/api/presets", "id", "resting"),
    ] {
        let list = get(&app, route);
        assert_includes(item(&list, key, value), item(&recorded[route], key, value));
    }
    let mut skill = item(&get(&app, "/api/skills"), "name", "herons").clone();
    let earlier = item(&recorded["/api/skills"], "name", "herons");
    // More families find it by now.
    let agents = skill["agents"].as_array_mut().unwrap();
    agents.retain(|agent| earlier["agents"].as_array().unwrap().contains(agent));
    assert_includes(&skill, earlier);
}

#[test]
fn an_installed_preset_runs_with_its_skill_and_the_skill_can_be_removed() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    let mut submission = json!({
        "preset": "survey",
        "agent": "plain",
        "project": format!("{ROOT}/projects/finished"),
        "commands": ["survey"],
        "values": { "topic": "the lake" },
    });

    let run = app.start(&submission);
    assert_ending(&wait_for_end(&app, &run.id), Status::Done, "finished");
    assert_contains(&fixture.heard_in("finished"), "Count the herons twice.");

    submission["preset"] = json!("resting");
    app.post("/api/runs", &submission).assert_refusal("resting");

    // Only its receipt lets Goalpost remove a skill.
    app.delete("/api/skills/herons").assert_success();
    assert!(!fixture.world.home.has(".agents/skills/herons"));
    assert!(!fixture.world.home.has(".claude/skills/herons"));
}

#[test]
fn an_idempotency_key_still_names_its_run() {
    let fixture = Fixture::unpack();
    let app = fixture.serve();
    let id = fixture.id("goal-met");
    let request = get(&app, &format!("/api/runs/{id}/request"));

    let client = app.with_header("idempotency-key", "nightly-1");
    assert_eq!(client.start(&request["submission"]).id, id);
    assert_eq!(app.runs().len(), fixture.ids.len());
}
