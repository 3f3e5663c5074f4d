//! The old runs read as the release showed them.

use std::collections::BTreeSet;

use goalpost_model::run::Status;
use rusqlite::Connection;
use serde_json::{Value, json};

use super::{
    fixture::Fixture,
    requests::{WHOLE_LIST, all_runs, get, item, remove},
};
use crate::harness::{Client, assert_includes};

const LANGUAGES: [&str; 2] = ["en-US", "zh-CN"];

#[track_caller]
fn assert_same_request(request: &Value, mut recorded: Value) {
    remove(&mut recorded["submission"], "recommendedDefaults");
    assert_includes(request, &recorded);
    let flag = request["submission"].get("recommendedDefaults");
    assert_eq!(flag, None, "{request:#}");
}

#[track_caller]
fn assert_same_run(name: &str, run: &Value, mut recorded: Value) {
    for list_that_may_grow in ["warnings", "rescuedEdits"] {
        let items = run[list_that_may_grow].as_array().unwrap();
        let old_items = remove(&mut recorded, list_that_may_grow).unwrap_or_default();
        for old_item in old_items.as_array().into_iter().flatten() {
            assert!(items.contains(old_item), "no {old_item} in {run:#}");
        }
    }
    // The release still called it proven after the edit.
    if name == "by-hand" {
        recorded["status"] = json!("done");
        recorded["reasonCode"] = json!("changed-by-hand");
        recorded["evidence"]["level"] = json!("none");
        remove(&mut recorded, "reason");
        remove(&mut recorded, "hint");
    }
    // The release could not read these changes, since the folder was away.
    if name == "folder-gone" && recorded["changedCount"] == 0 {
        recorded["changedCount"] = json!(1);
        recorded["changedFiles"] = json!([{ "repository": ".", "path": "notes.txt" }]);
    }
    assert_includes(run, &recorded);
}

/// A run that has gone on since has more events than these.
#[track_caller]
fn assert_begins_with(mut transcript: Value, recorded: &Value) {
    let old_events = &recorded["events"];
    let mut events = transcript["events"].take();
    let old_count = old_events.as_array().unwrap().len();
    events.as_array_mut().unwrap().truncate(old_count);
    assert_includes(&events, old_events);
}

fn assert_runs_read_as_recorded(fixture: &Fixture, app: &Client, language: &str) {
    let client = app.with_header("accept-language", language);
    let recorded = fixture.recorded(language);
    let mut states = BTreeSet::new();
    for (name, id) in &fixture.ids {
        let run = format!("/api/runs/{id}");
        let request = format!("{run}/request");
        let diff = format!("{run}/diff");
        let transcript = format!("{run}/transcript?after=0");
        let status = Status::parse(recorded[&run]["status"].as_str().unwrap()).unwrap();
        states.insert(status.name());

        assert_same_request(&get(&client, &request), recorded[&request].clone());
        let has_gone_on = !status.is_final() && client.run(id).status.is_final();
        if has_gone_on {
            assert_begins_with(get(&client, &transcript), &recorded[&transcript]);
            continue;
        }
        assert_same_run(name, &get(&client, &run), recorded[&run].clone());
        assert_includes(&get(&client, &transcript), &recorded[&transcript]);
        if name != "folder-gone" {
            assert_includes(&get(&client, &diff), &recorded[&diff]);
        }
    }
    assert_eq!(states.len(), Status::ALL.len());
}

#[test]
fn every_run_reads_as_it_did_in_both_languages() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        assert_eq!(all_runs(&app).len(), fixture.ids.len());
        for language in LANGUAGES {
            assert_runs_read_as_recorded(&fixture, &app, language);
        }
    }
}

#[test]
fn the_old_runs_are_in_the_inbox_and_their_changes_can_be_reviewed() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        for run in all_runs(&app) {
            let on_its_shelf = get(&app, &format!("{WHOLE_LIST}&shelf={}", run.shelf.name()));
            item(&on_its_shelf["runs"], "id", &run.id);
            let changes = get(&app, &format!("/api/runs/{}/changes", run.id));
            let has_files = !changes["files"].as_array().unwrap().is_empty();
            assert_eq!(has_files, run.changed_count > 0, "{run:#?}");
        }
    }
}

#[test]
fn an_idempotency_key_still_names_its_run() {
    for fixture in Fixture::each() {
        let app = fixture.serve();
        let id = fixture.id("goal-met");
        let request = get(&app, &format!("/api/runs/{id}/request"));

        let client = app.with_header("idempotency-key", "nightly-1");
        assert_eq!(client.start(&request["submission"]).id, id);
        assert_eq!(all_runs(&app).len(), fixture.ids.len());
    }
}

#[test]
fn the_old_database_is_copied_aside_with_all_its_runs() {
    for fixture in Fixture::each() {
        let _app = fixture.serve();
        let number_in = |file: &str, query: &str| -> u32 {
            let home = &fixture.world.goalpost_home;
            assert!(home.has(file), "no {file}");
            let database = Connection::open(home.at(file)).unwrap();
            database.query_row(query, [], |row| row.get(0)).unwrap()
        };
        let aside = format!("goalpost.db.schema-{}", fixture.version);

        assert!(number_in("goalpost.db", "PRAGMA user_version") > fixture.version);
        assert_eq!(number_in(&aside, "PRAGMA user_version"), fixture.version);
        // The release was killed, so its newest runs were only in the write-ahead log.
        let run_count = number_in(&aside, "SELECT count(*) FROM runs");
        assert_eq!(usize::try_from(run_count).unwrap(), fixture.ids.len());
    }
}
