//! A browser sends its cookies to every port of localhost, so the cookie must not start a run.

use goalpost_model::run::Status;
use serde_json::{Value, json};

use crate::harness::{Client, Response, TestApp, World, cli, goal_submission};

const PAGES: [&str; 6] = [
    "/",
    "/runs",
    "/runs/{id}",
    "/presets/{id}",
    "/agents",
    "/skills",
];
/// It never ends.
const STREAM_OF_ALL_RUNS: &str = "/api/events";

/// What a browser gets for the printed link.
struct SignIn {
    /// As `name=value`.
    cookie: String,
    key: String,
}

impl SignIn {
    fn to(app: &TestApp) -> Self {
        let response = app.anonymous().get(&format!("/?token={}", app.token));
        assert!((300..400).contains(&response.status), "{response:?}");
        let location = response.header("location").unwrap();
        let Some(key) = location.strip_prefix("/#key=") else {
            panic!("the link leads to {location}");
        };
        Self {
            cookie: cookie_set_by(&response),
            key: key.to_owned(),
        }
    }

    fn cookie_value(&self) -> &str {
        self.cookie.split_once('=').unwrap().1
    }
}

#[track_caller]
fn cookie_set_by(response: &Response) -> String {
    let header = response.header("set-cookie").unwrap();
    header.split(';').next().unwrap().to_owned()
}

fn with_cookie(app: &TestApp, cookie: &str) -> Client {
    app.anonymous().with_header("cookie", cookie)
}

fn with_bearer(app: &TestApp, token: &str) -> Client {
    app.anonymous()
        .with_header("authorization", &format!("Bearer {token}"))
}

/// The pages, and each route of the API that answers a GET.
fn readable_paths(app: &TestApp, run_id: &str) -> Vec<String> {
    let description: Value = app.get("/api/openapi.json").json();
    let mut patterns = PAGES.to_vec();
    for (pattern, operations) in description["paths"].as_object().unwrap() {
        if operations.get("get").is_some() && pattern != STREAM_OF_ALL_RUNS {
            patterns.push(pattern);
        }
    }
    let mut paths = Vec::new();
    for pattern in patterns {
        let id = if pattern.contains("/runs/") {
            run_id
        } else {
            "goal"
        };
        paths.push(pattern.replace("{id}", id));
    }
    paths
}

#[test]
fn the_cookie_can_read_and_only_the_key_can_act() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let submission = goal_submission(&agent.name, &world.repository("shop"));
    let app = TestApp::serve(&world);

    let sign_in = SignIn::to(&app);

    assert!(!sign_in.cookie.contains(&app.token));
    assert!(!sign_in.cookie.contains(&sign_in.key));
    let neighbour = with_cookie(&app, &sign_in.cookie).with_header("origin", &app.url);
    neighbour.get("/").assert_status(200);
    neighbour.get("/api/runs").assert_status(200);
    neighbour.post("/api/runs", &submission).assert_status(401);
    let as_bearer = with_bearer(&app, sign_in.cookie_value());
    as_bearer.get("/api/runs").assert_status(401);
    as_bearer.post("/api/runs", &submission).assert_status(401);
    assert!(app.runs().is_empty());

    let run = with_bearer(&app, &sign_in.key).start(&submission);
    app.reaches(&run.id, Status::Done);
    neighbour.act_on(&run.id, "continue").assert_status(401);
    neighbour
        .delete(&format!("/api/runs/{}", run.id))
        .assert_status(401);
    let profile = json!({ "protocol": "plain", "command": ["true"] });
    neighbour
        .put("/api/agents/other", &profile)
        .assert_status(401);
}

#[test]
fn nothing_that_the_cookie_can_read_holds_the_token_or_the_key() {
    let world = World::new();
    let agent = world.plain_agent("printenv; met");
    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);
    let app = TestApp::serve(&world);
    let sign_in = SignIn::to(&app);
    let neighbour = with_cookie(&app, &sign_in.cookie);
    let mut paths = readable_paths(&app, &run.id);
    paths.push(format!("/?token={}", sign_in.cookie_value()));

    for path in paths {
        // With its headers.
        let response = format!("{:?}", neighbour.get(&path));
        assert!(!response.contains(&app.token), "{path} tells the token");
        assert!(!response.contains(&sign_in.key), "{path} tells the key");
    }
}

#[test]
fn a_cookie_that_holds_the_token_signs_nobody_in() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let cookie = SignIn::to(&app).cookie;
    let (name, _value) = cookie.split_once('=').unwrap();

    let browser = with_cookie(&app, &format!("{name}={}", app.token));

    browser.get("/").assert_status(401);
    browser.get("/api/runs").assert_status(401);
    browser.post("/api/runs", &json!({})).assert_status(401);
}

#[test]
fn the_cookie_cannot_read_the_keys_in_a_profile() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let profile = json!({
        "protocol": "plain",
        "command": ["env", "KEY=sesame", "true"],
        "args": ["--key=sesame"],
        "env": { "API_KEY": "sesame" },
    });
    app.put("/api/agents/mine", &profile).assert_status(200);
    let sign_in = SignIn::to(&app);
    let neighbour = with_cookie(&app, &sign_in.cookie).with_header("authorization", "Bearer guess");

    for path in [
        "/",
        "/agents",
        "/presets/goal",
        "/api/agents",
        "/api/agents/mine",
    ] {
        let response = format!("{:?}", neighbour.get(path));
        assert!(!response.contains("sesame"), "{path} tells a key");
    }
    let page = with_bearer(&app, &sign_in.key);
    assert_eq!(page.get("/api/agents/mine").json::<Value>(), profile);
    let listed: Value = app.get("/api/agents").json();
    assert_eq!(
        listed.as_array().unwrap().last().unwrap()["profile"],
        profile
    );
}
