//! `goalpost service`, with a stand-in for systemd's command.
#![cfg(target_os = "linux")]

use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use super::support::assert_refused;
use crate::harness::{TestApp, World, assert_contains, assert_includes, cli};

const UNIT: &str = ".config/systemd/user/goalpost.service";

#[test]
fn the_service_gets_the_path_the_proxy_and_no_key_and_can_be_removed() {
    let world = World::new();
    world.install("systemctl", r#"echo "$*" >> ~/calls"#);
    world.set_variable("ANTHROPIC_API_KEY", "a-secret");
    world.set_variable("AWS_SECRET_ACCESS_KEY", "a-secret");
    let of_company = [
        "HTTPS_PROXY",
        "no_proxy",
        "NODE_EXTRA_CA_CERTS",
        "AWS_PROFILE",
        "CLAUDE_CODE_USE_BEDROCK",
    ];
    for name in of_company {
        world.set_variable(name, "/company");
    }
    let app = TestApp::serve(&world);

    let installed = cli::exec_json(&world, &["service", "install", "--port", "7900"]);

    let url = format!("{}/?token={}", app.url, app.token);
    assert_includes(
        &installed.json(),
        &json!({ "installed": true, "running": true, "url": url }),
    );
    assert_contains(&installed.stderr, "does not get ANTHROPIC_API_KEY");
    let unit = world.home.read(UNIT);
    assert_contains(
        &unit,
        &format!("Environment=\"PATH={}\"", world.bin.path_text()),
    );
    assert_contains(&unit, r#""serve" "--no-open" "--port" "7900""#);
    assert!(!unit.contains("a-secret"));
    for name in of_company {
        assert_contains(&unit, &format!("{name}=/company"));
    }
    assert_eq!(world.home.at(UNIT).metadata().unwrap().mode() & 0o077, 0);
    assert_contains(&world.home.read("calls"), "--user enable goalpost.service");

    for _ in 0..2 {
        assert_eq!(
            cli::json::<Value>(&world, &["service", "remove"])["installed"],
            false
        );
    }
    assert!(!world.home.has(UNIT));
    assert_contains(
        &world.home.read("calls"),
        "--user disable --now goalpost.service",
    );
}

#[test]
fn a_manager_that_refuses_is_quoted() {
    let world = World::new();
    world.install("systemctl", "echo 'Failed to connect to bus' >&2; exit 1");

    let outcome = cli::exec_json(&world, &["service", "install"]);

    assert_refused(
        outcome.assert_code(3),
        "service-failed",
        "Failed to connect to bus",
    );
    assert_eq!(
        cli::json::<Value>(&world, &["service", "status"])["installed"],
        false
    );
}
