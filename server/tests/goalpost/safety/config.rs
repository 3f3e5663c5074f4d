//! `goalpost config`.

use goalpost_model::ApiError;
use serde_json::{Value, json};

use crate::harness::{World, assert_contains, cli};

#[test]
fn a_key_below_a_profile_is_refused_by_name_until_it_is_set_anew() {
    let world = World::new();
    let file = "# Mine.\r\n[agents.cheap]\r\nprotocol = 'plain'\r\ncommand = 'true'\r\ndaily_cost_usd = 1\r\n";
    world.goalpost_home.write("config.toml", file);
    let config = |words: &[&str]| cli::exec_json(&world, &[&["config"], words].concat());

    let error: ApiError = config(&["get"]).assert_code(2).json();
    assert_contains(&error.message, "line 5: `daily_cost_usd` belongs above");
    config(&["set", "daily_cost_usd", "1"]).assert_code(0);

    assert_eq!(config(&["get", "daily_cost_usd"]).json::<Value>(), json!(1));
    assert_contains(
        &world.goalpost_home.read("config.toml"),
        "daily_cost_usd = 1\n# Mine.\n[agents.cheap]",
    );
}

#[test]
fn a_value_is_read_as_its_key_needs_and_a_bad_one_changes_nothing() {
    let world = World::new();
    let config = |words: &[&str]| cli::exec_json(&world, &[&["config"], words].concat());
    for (key, typed, value) in [
        ("max_parallel_runs", "2", json!(2)),
        ("hidden", "~/taxes", json!(["~/taxes"])),
        (
            r#"projects."~/a.b".reachable"#,
            r#"["localhost:5432"]"#,
            json!(["localhost:5432"]),
        ),
        ("agents.cheap.family", "claude", json!("claude")),
        ("agents.cheap.model", "4.5", json!("4.5")),
    ] {
        config(&["set", key, typed]).assert_code(0);
        assert_eq!(config(&["get", key]).json::<Value>(), value);
    }
    let file = world.goalpost_home.read("config.toml");

    for (key, typed, cause) in [
        ("max_parallel_runs", "0", "a whole number above 0"),
        ("daily_cost_usd", "five", "It must be a number."),
        ("daily_cost", "1", "The nearest is `daily_cost_usd`"),
        ("agents.cheap.family", "clod", "clod"),
        ("hidden", "taxes", "starts with / or ~/"),
    ] {
        assert_contains(
            &config(&["set", key, typed])
                .assert_code(2)
                .json::<ApiError>()
                .message,
            cause,
        );
    }

    assert_eq!(world.goalpost_home.read("config.toml"), file);
    config(&["unset", "max_parallel_runs"]).assert_code(0);
    assert_eq!(
        config(&["get", "max_parallel_runs"]).json::<Value>(),
        json!(4)
    );
}
