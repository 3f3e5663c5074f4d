//! Limits, and waiting out a rate limit.

use goalpost_model::run::Status;
use serde_json::json;

use crate::harness::{
    AcpAction, Signal, TestApp, World, assert_contains, assert_ending, cli, goal_submission, reason,
};

const RATE_LIMITED: &[AcpAction] = &[AcpAction::Error(429, "Rate limit exceeded")];
const MET: &[AcpAction] = &[AcpAction::Say("GOAL_STATUS: met")];

#[test]
fn rounds_count_over_the_whole_run_20_by_default() {
    let world = World::new();
    let agent = world.plain_agent("touch try-$round; echo 'Not there yet.'");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);
    let continued = cli::run(&world, &["runs", "continue", &run.id, "--max-rounds", "22"]);

    for stopped in [&run, &continued] {
        assert_ending(stopped, Status::Stopped, "round-limit");
        assert_eq!(stopped.exit_code, Some(1));
    }
    assert_eq!(run.rounds, 20);
    assert_contains(reason(&run), "20");
    assert_eq!(continued.rounds, 22);
    assert_eq!(agent.prompts().len(), 22);
}

#[test]
fn wall_time_stops_an_agent_in_mid_round_and_a_higher_limit_lets_it_go_on() {
    let world = World::new();
    let agent = world.plain_agent("hold; met");
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &["--timeout", "2s"]);

    assert_ending(&run, Status::Stopped, "time-limit");
    assert_eq!(run.exit_code, Some(1));
    world.wait_until_projects_are_quiet();
    agent.release();
    let continued = cli::run(&world, &["runs", "continue", &run.id, "--timeout", "10m"]);
    assert_eq!(continued.status, Status::Done, "{continued:#?}");
}

#[test]
fn silence_stops_a_run() {
    let world = World::new();
    let agent = world.plain_agent("hold");
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &["--silence", "1s"]);

    assert_ending(&run, Status::Stopped, "silence-limit");
}

#[test]
fn steady_output_is_no_silence() {
    let world = World::new();
    let agent = world.plain_agent("for n in $(seq 30); do echo Line $n; sleep 0.2; done; met");
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &["--silence", "4s"]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
}

#[test]
fn three_rounds_in_a_row_without_a_change_stop_the_run() {
    let world = World::new();
    let agent = world.plain_agent("[ $round = 3 ] && touch progress.txt; echo Thinking.");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_ending(&run, Status::Stopped, "no-progress");
    assert_eq!(run.exit_code, Some(1));
    assert_eq!(run.rounds, 6);
}

#[test]
fn waiting_for_a_rate_limit_counts_against_no_limit() {
    let world = World::new();
    world.configure("retry_seconds = 10");
    let agent = world.acp_agent(&[RATE_LIMITED, MET]);
    let mut submission = goal_submission(&agent.name, &world.repository("shop"));
    submission["limits"] = json!({ "maxRounds": 1, "timeoutSeconds": 9, "silenceSeconds": 9 });
    let app = TestApp::serve(&world);

    let started = app.start(&submission);

    let waiting = app.reaches(&started.id, Status::Waiting);
    assert_eq!(waiting.reason_code.as_deref(), Some("rate-limited"));
    assert!(waiting.waiting_until.unwrap() >= started.created_at + 10_000);
    let done = app.reaches(&started.id, Status::Done);
    assert_eq!(done.rounds, 1);
    assert_eq!(done.waiting_until, None);
}

#[test]
fn a_waiting_run_resumes_by_itself_after_a_restart() {
    let world = World::new();
    world.configure("retry_seconds = 5");
    let agent = world.acp_agent(&[RATE_LIMITED, MET]);
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    app.reaches(&id, Status::Waiting);

    let app = app.restart(&world, Signal::KILL);

    assert_ending(&app.reaches(&id, Status::Done), Status::Done, "goal-met");
}

#[test]
fn a_waiting_run_can_be_cancelled() {
    let world = World::new();
    let agent = world.acp_agent(&[RATE_LIMITED]);
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    app.reaches(&id, Status::Waiting);

    app.act_on(&id, "cancel").assert_success();

    app.reaches(&id, Status::Cancelled);
    assert_eq!(agent.prompts().len(), 1);
}
