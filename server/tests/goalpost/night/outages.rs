//! Outages and limits: what is waited for, how long, and by whom.

use goalpost_model::run::{Run, Status};

use super::support::{HOUR, LIMITED, NO_CREDIT, Night, OVERLOADED};
use crate::harness::{AcpAction, TestApp, assert_contains, assert_ending, reason, wait_until};

/// Skips the wait, and gives the run once it has tried again.
fn after_its_wait(night: &Night, app: &TestApp, waiting: &Run) -> Run {
    night.skip_to(waiting.waiting_until.unwrap());
    wait_until("it has tried again", || {
        let run = app.run(&waiting.id);
        run.status.is_final() || run.waiting_until > waiting.waiting_until
    });
    app.run(&waiting.id)
}

#[test]
fn an_outage_is_waited_out_within_one_round() {
    let night = Night::new();
    let agent = night.agent_after(&[OVERLOADED, AcpAction::Error(-32603, "fetch failed")]);
    let app = TestApp::serve(&night.world);
    let mut submission = night.submission(&agent.name);
    submission["limits"] = serde_json::json!({ "maxRounds": 1, "timeoutSeconds": 50 });

    let first = app.reaches(&app.start(&submission).id, Status::Waiting);
    assert_ending(&first, Status::Waiting, "provider-unavailable");
    let second = after_its_wait(&night, &app, &first);
    assert!(second.waiting_until.unwrap() - first.waiting_until.unwrap() >= 120_000);

    let ended = after_its_wait(&night, &app, &second);
    assert_ending(&ended, Status::Done, "goal-met");
    assert_eq!(ended.rounds, 1);
}

#[test]
fn an_outage_that_outlasts_the_patience_fails_the_run() {
    let night = Night::new();
    night.world.configure("outage_seconds = 400");
    let agent = night.world.acp_agent(&[&[OVERLOADED]]);
    let app = TestApp::serve(&night.world);

    let mut run = app.reaches(
        &app.start(&night.submission(&agent.name)).id,
        Status::Waiting,
    );
    while !run.status.is_final() {
        run = after_its_wait(&night, &app, &run);
    }

    assert_ending(&run, Status::Failed, "provider-unavailable");
    // After waits of 60, 120 and the remaining 220 seconds.
    assert_eq!(agent.prompts().len(), 4);
    assert_eq!(run.detail.as_deref(), Some("Overloaded"));
}

#[test]
fn what_no_wait_cures_ends_the_run() {
    let night = Night::new();
    let broke = night.agent_after(&[NO_CREDIT]);
    assert_ending(
        &night.goal(&broke.name, &[]).json(),
        Status::Failed,
        "out-of-credit",
    );

    let confused = night.agent_after(&[AcpAction::Error(404, "model_not_found")]);
    let run: Run = night.goal(&confused.name, &[]).json();
    assert_ending(&run, Status::Failed, "agent-error");
    assert_contains(reason(&run), "model_not_found");
}

#[test]
fn one_run_learns_of_a_limit_for_all_and_a_retry_that_succeeds_frees_all() {
    let night = Night::new();
    let agent = night.agent_after(&[LIMITED]);
    let first = night.detach(&agent.name, &[]);
    let first = night.shows(&first.id, |run| run.status == Status::Waiting);
    assert!(first.waiting_until.unwrap() > night.now() + 4 * HOUR);

    let second = night.detach(&agent.name, &[]);
    let second = night.shows(&second.id, |run| run.status == Status::Waiting);
    assert_ending(&second, Status::Waiting, "rate-limited");
    assert_eq!(second.waiting_until, first.waiting_until);
    assert_eq!(agent.prompts().len(), 1);

    for _ in 0..2 {
        night.exec(&["runs", "retry", &first.id]).assert_code(0);
    }
    for id in [&first.id, &second.id] {
        assert_ending(&night.act(&["wait", id]), Status::Done, "goal-met");
    }
    assert_eq!(agent.prompts().len(), 3);
}

#[test]
fn a_reviewers_outage_is_waited_out_without_asking_for_the_work_again() {
    let night = Night::new();
    let agent = night.world.plain_agent("echo hello > hello.txt; met");
    let reviewer = night.agent_after(&[OVERLOADED]);
    let spare = night.world.plain_agent("met");
    let flags = ["--reviewer", &reviewer.name, "--fallback", &spare.name];
    let run = night.detach(&agent.name, &flags);

    let waiting = night.shows(&run.id, |run| run.status == Status::Waiting);
    night.skip_to(waiting.waiting_until.unwrap());

    assert_ending(
        &night.act(&["wait", &run.id]),
        Status::Verified,
        "check-passed",
    );
    assert_eq!((agent.prompts().len(), spare.prompts().len()), (1, 0));
}
