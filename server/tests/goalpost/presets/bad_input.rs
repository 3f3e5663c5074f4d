//! Bad input gets its cause and the next step, and starts nothing.

use goalpost_model::ApiError;
use serde_json::{Value, json};

use super::support::text;
use crate::harness::{
    TestApp, World, assert_contains, assert_in_order, cli, goal_args, goal_submission,
};

const MIB: usize = 1024 * 1024;

#[test]
fn the_command_line_names_what_is_wrong() {
    let world = World::new();
    let agent = world.plain_agent("met").name;
    let shop = world.repository("shop");
    let gone = world.projects.folder("no-such-folder");
    world.projects.remove("no-such-folder");
    let unanswered = |preset| {
        let project = shop.path_text();
        vec![
            "run",
            preset,
            "--agent",
            agent.as_str(),
            "--project",
            project,
        ]
    };
    let cases = [
        ("goalDescription", unanswered("goal")),
        ("no-such-preset", unanswered("no-such-preset")),
        (
            "no-such-command",
            goal_args(&agent, &shop, &["--command", "no-such-command"]),
        ),
        (
            "noSuchField",
            goal_args(&agent, &shop, &["--set", "noSuchField=1"]),
        ),
        (
            "no-such-repository",
            goal_args(&agent, &shop, &["--write", "no-such-repository"]),
        ),
        ("no-such-folder", goal_args(&agent, &gone, &[])),
        ("no-such-agent", goal_args("no-such-agent", &shop, &[])),
        ("no-such-run", vec!["runs", "show", "no-such-run"]),
    ];

    for (cause, args) in cases {
        let outcome = cli::exec(&world, &args);
        outcome.assert_code(2);
        assert_in_order(&outcome.stderr, &[cause, "hint:"]);
    }
    assert!(cli::runs(&world).is_empty());
}

#[test]
fn an_agent_that_is_not_installed_is_an_unmet_requirement_with_how_to_get_it() {
    let world = World::new();
    let shop = world.repository("shop");

    let outcome = cli::exec(&world, &goal_args("claude", &shop, &[]));

    outcome.assert_code(3);
    assert_in_order(
        &outcome.stderr.to_lowercase(),
        &["claude", "hint:", "install"],
    );
}

#[test]
fn a_port_in_use_is_named_with_the_way_to_choose_another() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let (_host, port) = app.url.rsplit_once(':').unwrap();

    let outcome = cli::exec(&world, &["serve", "--port", port, "--no-open"]);

    assert_ne!(outcome.code, Some(0));
    assert_in_order(&outcome.stderr, &[port, "--port"]);
}

#[test]
fn the_api_names_what_is_wrong() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let submit_with = |key: &str, value: Value| {
        let mut submission = goal_submission(&agent.name, &shop);
        submission[key] = value;
        app.post("/api/runs", &submission)
    };
    let submit_goal = |goal: &str| submit_with("values", json!({ "goalDescription": goal }));

    let unanswered = submit_goal("  ");
    unanswered.assert_refusal("goalDescription");
    let error: ApiError = unanswered.json();
    assert!(error.fields.contains_key("goalDescription"), "{error:?}");

    submit_with("preset", json!("no-such-preset")).assert_refusal("no-such-preset");
    submit_with("commands", json!(["no-such-command"])).assert_refusal("no-such-command");
    let values = json!({ "goalDescription": "x", "noSuchField": "y" });
    submit_with("values", values).assert_refusal("noSuchField");
    submit_with("project", json!(shop.at("no-such-folder"))).assert_refusal("no-such-folder");
    submit_with("agent", json!("no-such-agent")).assert_refusal("no-such-agent");
    submit_with("agent", json!("claude")).assert_refusal("claude");
    submit_goal(&"x".repeat(MIB + 1)).assert_refusal("1 MiB");
    submit_goal(&"x".repeat(4 * MIB)).assert_refusal("4 MiB");
    app.send("POST", "/api/runs", br#"{"preset": "#)
        .assert_refusal("JSON");

    let unknown: ApiError = app.get("/api/runs/no-such-run").assert_status(404).json();
    assert_eq!(unknown.code, "run-unknown");
    assert!(app.runs().is_empty());
}

#[test]
fn with_no_agent_on_the_machine_the_pages_and_the_preview_still_work() {
    let world = World::new();
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);

    app.get("/").assert_status(200);

    let form = app.get("/presets/goal");
    form.assert_status(200);
    assert_contains(&form.text.to_lowercase(), "install");

    let rendered = app.post("/api/render", &goal_submission("claude", &shop));
    let preview: Value = rendered.assert_status(200).json();
    assert!(text(&preview["prelude"]).starts_with("/goal "), "{preview}");
}
