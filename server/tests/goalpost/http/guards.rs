//! The token, the cookie, and the Host and Origin guards.

use goalpost_model::run::Status;
use serde_json::json;

use crate::harness::{Signal, TestApp, World, goal_submission};

#[test]
fn everything_but_the_health_check_needs_the_token() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let paths = [
        "/",
        "/?token=wrong",
        "/presets/goal",
        "/api/presets",
        "/api/runs",
        "/api/events",
        "/api/openapi.json",
    ];

    app.anonymous().get("/healthz").assert_status(200);
    for client in [
        app.anonymous(),
        app.with_header("authorization", "Bearer wrong"),
    ] {
        for path in paths {
            assert_eq!(client.get(path).status, 401, "{path}");
        }
        client.post("/api/runs", &json!({})).assert_status(401);
    }
}

#[test]
fn the_token_outlives_a_restart_and_the_variable_replaces_it() {
    let world = World::new();
    let first = TestApp::serve(&world);
    let stored = first.token.clone();

    let second = first.restart(&world, Signal::INT);
    assert_eq!(second.token, stored);

    world.set_variable("GOALPOST_TOKEN", "a-token-chosen-by-the-user");
    let third = second.restart(&world, Signal::INT);
    assert_eq!(third.token, "a-token-chosen-by-the-user");
    third.get("/api/runs").assert_status(200);
    let outdated = third.with_header("authorization", &format!("Bearer {stored}"));
    outdated.get("/api/runs").assert_status(401);
}

#[test]
fn a_foreign_host_is_refused_even_with_the_token() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let (_address, port) = app.url.rsplit_once(':').unwrap();
    let status_as = |host: &str| {
        let client = app.with_header("host", &format!("{host}:{port}"));
        client.get("/api/runs").status
    };

    assert_eq!(status_as("localhost"), 200);
    assert_eq!(status_as("shop.example"), 403);
    assert_eq!(status_as("localhost.shop.example"), 403);
}

#[test]
fn a_foreign_origin_changes_nothing_and_neither_does_a_get() {
    let world = World::new();
    let agent = world.plain_agent("hold; met");
    let shop = world.repository("shop");
    let submission = goal_submission(&agent.name, &shop);
    let app = TestApp::serve(&world);

    for origin in ["https://shop.example", "http://127.0.0.1:1", "null"] {
        let response = app
            .with_header("origin", origin)
            .post("/api/runs", &submission);
        assert_eq!(response.status, 403, "{origin}");
    }
    let filled_in = form_urlencoded::Serializer::new(String::new())
        .append_pair("agent", &agent.name)
        .append_pair("project", shop.path_text())
        .append_pair("goalDescription", "Start nothing")
        .finish();
    app.get(&format!("/presets/goal?{filled_in}"))
        .assert_status(200);
    assert_eq!(app.runs(), []);

    let id = app.with_header("origin", &app.url).start(&submission).id;
    assert!(app.get(&format!("/api/runs/{id}/cancel")).status >= 400);
    agent.release();
    app.reaches(&id, Status::Done);
}

#[test]
fn the_description_of_the_api_declares_each_placeholder_and_no_id_twice() {
    let world = World::new();
    let description: serde_json::Value = TestApp::serve(&world).get("/api/openapi.json").json();

    let mut ids = std::collections::BTreeSet::new();
    for (address, path) in description["paths"].as_object().unwrap() {
        let declared = path["parameters"].as_array().map_or(0, Vec::len);
        assert_eq!(declared, address.matches('{').count(), "{address}");
        for operation in path.as_object().unwrap().values() {
            if let Some(id) = operation["operationId"].as_str() {
                assert!(ids.insert(id), "{id}");
            }
        }
    }
}
