//! Submitting, listing and describing runs over HTTP.

use std::thread;

use goalpost_model::{
    ApiError,
    run::{Run, Status},
};
use serde_json::{Value, json};

use crate::harness::{
    DEFAULT_GOAL, Signal, TestApp, World, assert_contains, assert_includes, cli, goal_submission,
    text_of,
};

#[test]
fn a_repeated_idempotency_key_returns_the_first_run_also_when_the_repeats_race() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let submission = goal_submission(&agent.name, &world.repository("shop"));
    let app = TestApp::serve(&world);
    let submit = |key: &str| {
        let client = app.with_header("idempotency-key", key);
        client.post("/api/runs", &submission).json::<Run>().id
    };

    let [first, second, third] = thread::scope(|scope| {
        let racers = ["one"; 3].map(|key| scope.spawn(move || submit(key)));
        racers.map(|racer| racer.join().unwrap())
    });
    app.reaches(&first, Status::Done);

    assert_eq!(second, first);
    assert_eq!(third, first);
    assert_eq!(submit("one"), first);
    assert_ne!(submit("two"), first);
    assert_eq!(app.runs().len(), 2);
}

#[test]
fn the_command_line_and_the_server_share_one_list_which_outlives_a_restart() {
    let world = World::new();
    let agent = world.plain_agent(r#"echo "Reply $round"; met"#);
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let older = cli::goal(&world, &agent.name, &shop, &[]).run;
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    let newer = app.reaches(&id, Status::Done);

    let app = app.restart(&world, Signal::INT);

    let listed: Value = app.get("/api/runs").json();
    let expected = json!({ "runs": [{ "id": newer.id }, { "id": older.id }], "next": null });
    assert_includes(&listed, &expected);
    assert_eq!(cli::json::<Value>(&world, &["runs", "list"]), listed);
    assert_eq!(cli::json::<Run>(&world, &["runs", "show", &id]), newer);
    assert_contains(&text_of(&app.events(&older.id), "message"), "Reply 1");
    let page = app.get(&format!("/runs/{id}"));
    assert_contains(&page.assert_status(200).text, DEFAULT_GOAL);
}

/// The other tests read replies with the server's own types, so they would miss a renamed field.
#[test]
fn a_run_and_its_diff_have_their_documented_names() {
    let world = World::new();
    let agent = world.plain_agent("touch hello.txt; met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    app.reaches(&id, Status::Done);

    let run: Value = app.get(&format!("/api/runs/{id}")).json();
    let diff: Value = app.get(&format!("/api/runs/{id}/diff")).json();

    let expected = json!({
        "id": id,
        "preset": "goal",
        "agent": agent.name,
        "status": "done",
        "reasonCode": "goal-met",
        "rounds": 1,
        "boundary": "enforced",
        "changedFiles": [{ "repository": ".", "path": "hello.txt" }],
        "changedCount": 1,
        "usage": { "inputTokens": 0, "outputTokens": 0, "costUsd": null },
        "warnings": [],
        "trespasses": [],
        "workspace": "in-place",
        "review": null,
        "copyBytes": null,
        "untrackedFolders": [],
        "canUndo": true,
        "undone": false,
        "waitingUntil": null,
        "waitsFor": [],
    });
    assert_includes(&run, &expected);
    assert!(run["reason"].is_string());
    let file = json!({ "repository": ".", "path": "hello.txt", "change": "added" });
    assert_includes(&diff, &json!({ "files": [file] }));
    assert!(diff["files"][0]["patch"].is_string());
}

#[test]
fn a_list_counts_all_the_files_of_a_run_and_names_the_first_hundred() {
    let world = World::new();
    let agent = world.plain_agent("for n in $(seq 150); do echo > $n.txt; done; met");
    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    let listed = cli::runs(&world).remove(0);

    assert_eq!(run.changed_count, 150);
    assert_eq!(run.changed_files.len(), 150);
    assert_eq!(listed.changed_count, 150);
    assert_eq!(listed.changed_files, run.changed_files[..100]);
}

#[test]
fn the_openapi_document_has_every_public_route() {
    let world = World::new();
    let app = TestApp::serve(&world);

    let document: Value = app.get("/api/openapi.json").json();

    for route in [
        "/api/presets",
        "/api/presets/{id}",
        "/api/render",
        "/api/events",
        "/api/runs",
        "/api/runs/{id}",
        "/api/runs/{id}/events",
        "/api/runs/{id}/cancel",
        "/api/runs/{id}/continue",
        "/api/runs/{id}/undo",
        "/api/runs/{id}/redo",
        "/api/runs/{id}/diff",
    ] {
        assert!(document["paths"].get(route).is_some(), "{route}");
    }
}

#[test]
fn recommended_defaults_are_refused_with_what_to_send_instead() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["recommendedDefaults"] = json!(true);
    let app = TestApp::serve(&world);

    let refusal: ApiError = app.post("/api/runs", &submission).assert_status(400).json();

    assert_eq!(refusal.code, "request-invalid");
    assert_contains(&refusal.hint.unwrap(), r#""workspace": "copy""#);
    assert!(app.runs().is_empty());
}
