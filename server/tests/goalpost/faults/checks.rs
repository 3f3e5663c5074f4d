//! A run is `verified` only if its check really passed.

use goalpost_model::{
    ApiError,
    run::{Run, Status},
};
use serde_json::json;

use crate::harness::{TestApp, World, assert_ending, cli, goal_args, goal_submission};

const IGNORING_SIGCHLD: [&str; 4] = ["bash", "-c", r#"trap '' CHLD; exec "$@""#, "bash"];

/// One round of an agent that writes a file and claims the goal, then the check.
fn run_with_check(wrapper: &[&str], check: &str) -> Run {
    let world = World::new();
    let agent = world.plain_agent("touch work.txt; met");
    let shop = world.repository("shop");
    shop.write("settings.sh", "greeting=hello\n");
    let flags = ["--done-when", check, "--max-rounds", "1", "--json"];
    let args = goal_args(&agent.name, &shop, &flags);
    cli::spawn_wrapped(&world, wrapper, &args).wait().json()
}

#[track_caller]
fn assert_invalid_check(error: &ApiError) {
    assert_eq!(error.code, "check-invalid", "{error:?}");
    assert!(error.fields.contains_key("doneWhen"), "{error:?}");
}

#[test]
fn a_failing_check_that_redirects_both_streams_does_not_pass() {
    // To dash, this puts `false` in the background and then creates a file.
    let run = run_with_check(&[], "false &> out.log");

    assert_ending(&run, Status::Stopped, "round-limit");
}

#[test]
fn a_check_may_use_the_syntax_of_bash() {
    let run = run_with_check(&[], "source settings.sh && [[ $greeting == hel* ]]");

    assert_ending(&run, Status::Verified, "check-passed");
}

#[test]
fn a_check_that_is_killed_does_not_pass() {
    let run = run_with_check(&[], "kill -9 $$");

    assert_ending(&run, Status::Stopped, "round-limit");
}

#[test]
fn a_checks_exit_status_is_read_also_where_the_parent_ignores_sigchld() {
    let failing = run_with_check(&IGNORING_SIGCHLD, "false");
    let passing = run_with_check(&IGNORING_SIGCHLD, "true");

    assert_ending(&failing, Status::Stopped, "round-limit");
    assert_ending(&passing, Status::Verified, "check-passed");
}

#[test]
fn a_check_that_is_no_command_is_refused_at_submission() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);

    for check in [
        "grep 'hello README.md",
        "if true; then",
        "true &&",
        "# make test",
        "# one\n\n  # two",
    ] {
        let args = goal_args(&agent.name, &shop, &["--done-when", check]);
        assert_invalid_check(&cli::exec_json(&world, &args).assert_code(2).json());

        let mut submission = goal_submission(&agent.name, &shop);
        submission["doneWhen"] = json!(check);
        assert_invalid_check(&app.post("/api/runs", &submission).assert_status(400).json());
    }
    assert!(app.runs().is_empty());
    assert!(agent.prompts().is_empty());
}

#[test]
fn reading_a_check_at_submission_does_not_run_it() {
    let world = World::new();
    let agent = world.plain_agent("echo 'GOAL_STATUS: blocked'");
    let shop = world.repository("shop");

    let run = cli::goal(
        &world,
        &agent.name,
        &shop,
        // A strict proof would run it before the work.
        &["--proof", "basic", "--done-when", r#"touch "$TMPDIR/ran""#],
    );

    assert_ending(&run, Status::Stopped, "blocked");
    assert!(!world.tmp.has("ran"));
}
