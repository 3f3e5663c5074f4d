//! Carrying a run on, and reading it.

use goalpost_model::run::{Run, Status};
use serde_json::json;

use crate::harness::{
    AcpAction::{Say, ToolOutput},
    DEFAULT_GOAL, TestApp, World, assert_contains, assert_in_order, changed_paths, cli, goal_args,
    goal_submission, wait_until,
};

#[test]
fn an_agent_that_cannot_resume_is_continued_with_a_summary_and_the_message() {
    let world = World::new();
    let agent = world.acp_agent(&[&[Say("The header is in place.\nGOAL_STATUS: met")]]);
    let id = cli::goal(&world, &agent.name, &world.repository("shop"), &[])
        .run
        .id;

    let run = cli::run(
        &world,
        &["runs", "continue", &id, "--message", "Now the footer"],
    );

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(run.exit_code, Some(0));
    assert_eq!(run.id, id);
    assert_eq!(run.rounds, 2);
    for known in [DEFAULT_GOAL, "The header is in place.", "Now the footer"] {
        assert_contains(&agent.prompts()[1], known);
    }
}

#[test]
fn the_api_continues_a_stopped_run_with_a_higher_limit_but_not_one_that_is_running() {
    let world = World::new();
    let agent = world.plain_agent(
        "touch part-$round; if [ $round = 1 ]; then echo 'Half way.'; else hold; met; fi",
    );
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["limits"] = json!({ "maxRounds": 1 });
    let app = TestApp::serve(&world);
    let id = app.start(&submission).id;
    app.reaches(&id, Status::Stopped);

    let follow_up = json!({ "message": "Mind the tests", "limits": { "maxRounds": 2 } });
    app.post(&format!("/api/runs/{id}/continue"), &follow_up)
        .assert_success();
    agent.wait_until_holding();
    app.act_on(&id, "continue").assert_status(409);
    agent.release();

    let run = app.reaches(&id, Status::Done);
    assert_eq!(changed_paths(&run), ["part-1", "part-2"]);
    assert_contains(&agent.prompts()[1], "Mind the tests");
}

#[test]
fn the_terminal_shows_progress_before_the_run_ends() {
    let world = World::new();
    let agent =
        world.plain_agent("if [ $round = 1 ]; then echo 'Reading the cart.'; else hold; met; fi");
    let shop = world.repository("shop");

    let mut owner = cli::spawn(&world, &goal_args(&agent.name, &shop, &["--json"]));

    wait_until("the reply is shown", || {
        owner.stderr().contains("Reading the cart.")
    });
    assert_eq!(owner.stdout(), "");
    agent.release();
    assert_eq!(owner.wait().json::<Run>().status, Status::Done);
}

#[test]
fn the_transcript_has_each_round_in_order_with_its_tool_output() {
    let world = World::new();
    let agent = world.acp_agent(&[
        &[ToolOutput("12 tests passed"), Say("First **reply**")],
        &[Say("Second reply\nGOAL_STATUS: met")],
    ]);

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    let transcript = cli::transcript(&world, &run.id);
    assert!(transcript.starts_with('#'), "{transcript}");
    assert_in_order(
        &transcript,
        &["12 tests passed", "First **reply**", "Second reply"],
    );
}
