//! Every ending is true.

use goalpost_model::run::Status;
use serde_json::{Value, json};

use crate::harness::{
    AcpAction::{self, Ask, Error, Say, Stop},
    TestApp, World, assert_contains, assert_ending, assert_includes, cli, goal_submission, reason,
    text_of,
};

#[test]
fn a_crash_fails_the_run_with_the_end_of_stderr() {
    let world = World::new();
    let agent = world.plain_agent("met; seq 5000 >&2; echo 'out of biscuits' >&2; exit 7");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_ending(&run, Status::Failed, "agent-crashed");
    assert_eq!(run.exit_code, Some(1));
    assert_contains(reason(&run), "out of biscuits");
}

#[test]
fn a_clean_exit_or_a_finished_turn_without_a_reply_is_not_done() {
    let world = World::new();
    let shop = world.repository("shop");

    for agent in [
        world.plain_agent("exit 0").name,
        world.acp_agent(&[&[]]).name,
    ] {
        let run = cli::goal(&world, &agent, &shop, &[]);

        assert_ending(&run, Status::Failed, "no-reply");
        assert_eq!(run.exit_code, Some(1));
    }
}

#[test]
fn a_refused_prompt_fails_the_run() {
    let world = World::new();
    let agent = world.acp_agent(&[&[Say("I will not."), Stop("refusal")]]);

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_eq!(run.status, Status::Failed);
    assert_contains(&reason(&run).to_lowercase(), "refus");
}

#[test]
fn a_protocol_error_fails_the_run() {
    let world = World::new();
    let agent = world.acp_agent(&[&[Error(-32603, "the context is full")]]);

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_ending(&run, Status::Failed, "agent-error");
    assert_contains(reason(&run), "the context is full");
}

#[test]
fn a_cli_that_is_gone_by_the_time_its_turn_comes_fails_the_run() {
    let world = World::new();
    let shop = world.repository("shop");
    let first = world.plain_agent("hold; met");
    world.install("fleeting", "echo Hello");
    world.profile("fleeting", "protocol = 'plain'\ncommand = ['fleeting']");
    let app = TestApp::serve(&world);
    app.start(&goal_submission(&first.name, &shop));
    let id = app.start(&goal_submission("fleeting", &shop)).id;

    world.uninstall("fleeting");
    first.release();

    let run = app.reaches(&id, Status::Failed);
    assert_ending(&run, Status::Failed, "agent-missing");
    assert_contains(reason(&run), "fleeting");
}

#[test]
fn a_reply_that_talks_of_rate_limits_or_authentication_errors_is_no_failure() {
    let world = World::new();
    let shop = world.repository("shop");
    let reply = r#"I handled "401 Unauthorized: invalid API key" and "429 rate limit exceeded"."#;
    let plain = world.plain_agent(&format!("echo '{reply}'; met"));
    let acp = world.acp_agent(&[&[Say(&format!("{reply}\nGOAL_STATUS: met"))]]);

    for agent in [plain.name, acp.name] {
        let run = cli::goal(&world, &agent, &shop, &[]);

        assert_eq!(run.status, Status::Done, "{run:#?}");
        assert_eq!(run.rounds, 1);
    }
}

fn ask_permission(title: &str, kinds: &[&str]) -> AcpAction<'static> {
    let mut options = Vec::new();
    for (index, kind) in kinds.iter().enumerate() {
        let id = format!("option-{index}");
        options.push(json!({ "optionId": id, "name": "Choose", "kind": kind }));
    }
    let params = json!({ "toolCall": { "toolCallId": title, "title": title }, "options": options });
    Ask("session/request_permission", params)
}

#[test]
fn a_run_never_waits_for_a_permission_or_an_answer() {
    let world = World::new();
    let agent = world.acp_agent(&[&[
        ask_permission("Edit a file", &["reject_once", "allow_once"]),
        ask_permission("Launch the rocket", &["reject_once"]),
        Ask("scripted/unknown", json!({})),
        Say("GOAL_STATUS: met"),
    ]]);
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);

    let id = app.start(&goal_submission(&agent.name, &shop)).id;

    app.reaches(&id, Status::Done);
    let mut answers = agent.received();
    answers.retain(|message| message.get("method").is_none());
    let expected = json!([
        { "result": { "outcome": { "outcome": "selected", "optionId": "option-1" } } },
        { "result": { "outcome": {} } },
        { "error": { "code": -32601 } },
    ]);
    assert_includes(&Value::Array(answers), &expected);
    assert_contains(&text_of(&app.events(&id), "notice"), "Launch the rocket");
}

#[test]
fn a_repository_that_is_deleted_in_mid_run_fails_the_run_and_the_server_goes_on() {
    let world = World::new();
    let agent = world.plain_agent("hold; echo 'Half way.'");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    let id = app.start(&goal_submission(&agent.name, &shop)).id;
    agent.wait_until_holding();

    world.projects.remove("shop");
    agent.release();

    let run = app.reaches(&id, Status::Failed);
    assert_ending(&run, Status::Failed, "folder-gone");
    assert_contains(reason(&run), shop.path_text());
    assert!(!world.projects.has("shop"));
}
