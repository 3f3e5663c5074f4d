//! A failed night can be explained.

use std::fs;

use goalpost_model::run::Status;
use serde_json::Value;

use crate::harness::{World, assert_contains, assert_ending, assert_in_order, cli};

#[test]
fn doctor_names_a_log_that_tells_how_a_run_ended() {
    let world = World::new();
    let agent = world.plain_agent("echo 'Not yet.'");
    let report: Value = cli::json(&world, &["doctor"]);
    let log = report["log"].as_str().unwrap();

    let run = cli::goal(
        &world,
        &agent.name,
        &world.repository("shop"),
        &["--max-rounds", "1"],
    );

    assert_ending(&run, Status::Stopped, "round-limit");
    assert_in_order(&fs::read_to_string(log).unwrap(), &[&run.id, "round-limit"]);
    assert_contains(&cli::exec(&world, &["doctor"]).stdout, log);
}
