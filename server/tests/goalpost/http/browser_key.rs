//! A browser sends its cookies to every port of localhost, so it gets a key and no cookie.

use goalpost_model::run::Status;
use serde_json::json;

use crate::harness::{TestApp, World, goal_submission};

/// What a browser gets for the printed link.
fn key_of(app: &TestApp) -> String {
    let response = app
        .anonymous()
        .get(&format!("/runs?search=tea&token={}", app.token));
    assert_eq!(
        (response.status, response.header("set-cookie")),
        (303, None)
    );
    let location = response.header("location").unwrap();
    location
        .strip_prefix("/runs?search=tea&goalpostKey=")
        .unwrap()
        .to_owned()
}

#[test]
fn the_key_acts_in_a_header_and_only_reads_in_an_address() {
    let world = World::new();
    let agent = world.plain_agent("printenv; met");
    let submission = goal_submission(&agent.name, &world.repository("shop"));
    let app = TestApp::serve(&world);
    let key = key_of(&app);

    let run = app
        .anonymous()
        .with_header("authorization", &format!("Bearer {key}"))
        .start(&submission);
    app.reaches(&run.id, Status::Done);

    for path in [
        "/?",
        "/presets/goal?agent=a&",
        &format!("/runs/{}?", run.id),
        "/api/runs?limit=1&",
    ] {
        let response = app.anonymous().get(&format!("{path}goalpostKey={key}"));
        let whole = format!("{:?}", response.assert_status(200));
        assert!(
            !whole.contains(&key) && !whole.contains(&app.token) && !whole.contains("set-cookie"),
            "{path}"
        );
        app.anonymous()
            .get(&format!("{path}goalpostKey=guess"))
            .assert_status(401);
    }
    app.anonymous()
        .post(&format!("/api/runs?goalpostKey={key}"), &submission)
        .assert_status(401);
}

#[test]
fn no_cookie_signs_anybody_in() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let port = app.url.rsplit(':').next().unwrap();

    for secret in [&app.token, &key_of(&app)] {
        let neighbour = app.anonymous().with_header(
            "cookie",
            &format!("goalpost_{port}={secret}; goalpostKey={secret}"),
        );
        neighbour.get("/").assert_status(401);
        neighbour.get("/api/runs").assert_status(401);
        neighbour.post("/api/runs", &json!({})).assert_status(401);
    }
}

#[test]
fn a_wrong_key_in_a_link_never_reaches_a_page_that_is_signed_in() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let bearer = format!("Bearer {}", key_of(&app));
    let browser = app.anonymous().with_header("authorization", &bearer);

    let response = browser.get("/runs?goalpostKey=junk");

    assert_eq!(response.header("location"), Some("/runs"));
}
