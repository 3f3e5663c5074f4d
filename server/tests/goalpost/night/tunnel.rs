//! `allowed_hosts`.

use serde_json::json;

use crate::harness::{TestApp, World, assert_contains};

#[test]
fn an_allowed_host_is_served_over_https_and_still_needs_the_token() {
    let world = World::new();
    let app = TestApp::serve(&world);
    let tunnelled = app.with_header("host", "Desk.example:8443");
    tunnelled.get("/api/runs").assert_refusal("allowed_hosts");

    world.configure("allowed_hosts = ['desk.example']");

    tunnelled.get("/api/runs").assert_status(200);
    let stranger = app.anonymous().with_header("host", "desk.example");
    stranger.get("/api/runs").assert_status(401);
    let signed_in = stranger.get(&format!("/?token={}", app.token));
    assert_contains(signed_in.header("location").unwrap(), "goalpostKey=");
    for (host, origin, status) in [
        ("desk.example", "https://desk.example", 200),
        ("127.0.0.1", "https://desk.example", 200),
        ("desk.example", "http://desk.example", 403),
        ("desk.example", "https://other.example", 403),
        ("desk.example", "https://desk.example.other.example", 403),
        ("other.example", "https://desk.example", 403),
    ] {
        let client = app.with_header("host", host).with_header("origin", origin);
        let answer = client.post("/api/backlog/preview", &json!({ "text": "- Tea" }));
        assert_eq!(answer.status, status, "{host} from {origin}");
    }
}
