//! Whatever an agent prints, the run goes on or fails with the reason, and the server lives.

use goalpost_model::{event::Event, run::Status};
use serde_json::{Value, json};

use crate::harness::{
    AcpAction::{Raw, Say, Think, ToolOutput, Trickle},
    Folder, TestApp, World, assert_contains, assert_ending, assert_in_order, cli, goal_args,
    goal_submission, text_of,
};

const EVENT_LIMIT: usize = 256 * 1024;

/// Runs a goal on a server, and fails unless it is done.
#[track_caller]
fn events_of_done_run(world: &World, agent: &str) -> Vec<Event> {
    let shop = world.repository("shop");
    let app = TestApp::serve(world);
    let id = app.start(&goal_submission(agent, &shop)).id;
    let events = app.events(&id);
    let run = app.run(&id);
    assert_eq!(run.status, Status::Done, "{run:#?}");
    events
}

#[track_caller]
fn assert_within_limit(events: &[Event]) {
    for event in events {
        let json = serde_json::to_value(event).unwrap();
        for field in ["text", "output"] {
            let length = json[field].as_str().unwrap_or_default().len();
            assert!(length <= EVENT_LIMIT, "an event has {length} bytes");
        }
    }
}

/// What stands between `first-words` and `last-words`, apart from the filler.
#[track_caller]
fn cut_mark(text: &str, filler: char) -> String {
    let (_before, rest) = text.split_once("first-words").unwrap();
    let (middle, _after) = rest.split_once("last-words").unwrap();
    middle.replace(filler, "")
}

#[test]
fn a_line_that_is_not_json_is_kept_and_a_character_split_across_reads_is_whole() {
    let world = World::new();
    let agent = world.acp_agent(&[&[
        Raw("Update available! {"),
        Think("Pondering"),
        Trickle("你好 🎯"),
        Say("\nGOAL_STATUS: met"),
    ]]);

    let events = events_of_done_run(&world, &agent.name);

    assert_contains(&text_of(&events, "output"), "Update available! {");
    assert_contains(&text_of(&events, "thinking"), "Pondering");
    assert_contains(&text_of(&events, "message"), "你好 🎯");
}

#[test]
fn invalid_utf8_is_replaced_and_terminal_escapes_never_reach_the_terminal() {
    let world = World::new();
    let agent = world.plain_agent(
        r"printf 'caf\xff\x00 \033[31mred\033[0m \033]0;title\007 \033[2J end\n' | tee /dev/stderr
        met",
    );
    let shop = world.repository("shop");

    let outcome = cli::exec(&world, &goal_args(&agent.name, &shop, &[]));

    outcome.assert_code(0);
    let transcript = cli::transcript(&world, &cli::runs(&world)[0].id);
    let line = transcript.lines().find(|line| line.contains("caf"));
    assert_in_order(line.unwrap(), &["caf\u{fffd}", "red", "end"]);
    for printed in [&outcome.stdout, &outcome.stderr, &transcript] {
        assert!(!printed.contains('\u{1b}'), "{printed:?}");
    }
}

#[test]
fn one_line_of_200_mb_is_cut_in_the_middle_and_the_run_goes_on() {
    let world = World::new();
    let agent = world.plain_agent(
        r"printf first-words; head -c 200000000 /dev/zero | tr '\0' x; echo last-words; met",
    );

    let events = events_of_done_run(&world, &agent.name);

    assert_within_limit(&events);
    assert_ne!(cut_mark(&text_of(&events, "message"), 'x'), "");
}

#[test]
fn a_protocol_message_past_the_event_limit_is_cut_too() {
    let world = World::new();
    let output = format!("first-words{}last-words", "汉".repeat(EVENT_LIMIT));
    let agent = world.acp_agent(&[&[ToolOutput(&output), Say("GOAL_STATUS: met")]]);

    let events = events_of_done_run(&world, &agent.name);

    assert_within_limit(&events);
    let mark = cut_mark(&text_of(&events, "toolResult"), '汉');
    assert_ne!(mark, "");
    assert!(!mark.contains('\u{fffd}'), "a character was cut: {mark}");
}

#[test]
fn a_flood_on_stderr_does_not_stall_the_run() {
    let world = World::new();
    let agent =
        world.plain_agent("yes 'warning: something is deprecated' | head -c 30000000 >&2; met");

    events_of_done_run(&world, &agent.name);
}

/// Its prompt is more than a pipe holds.
fn long_submission(agent: &str, project: &Folder) -> Value {
    let mut submission = goal_submission(agent, project);
    submission["values"]["goalDescription"] = json!("word ".repeat(100_000));
    submission
}

#[test]
fn an_agent_that_replies_without_reading_a_long_prompt_is_heard() {
    let world = World::new();
    world.install("hasty", "seq 30000; echo 'GOAL_STATUS: met'");
    world.profile("hasty", "protocol = 'plain'\ncommand = ['hasty']");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);

    let id = app.start(&long_submission("hasty", &shop)).id;

    app.reaches(&id, Status::Done);
}

#[test]
fn an_agent_that_never_reads_a_long_prompt_is_stopped_for_its_silence() {
    let world = World::new();
    world.install("asleep", "sleep 600");
    world.profile("deaf", "protocol = 'plain'\ncommand = ['asleep']");
    world.profile("mute", "protocol = 'acp'\ncommand = ['asleep']");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);

    for agent in ["deaf", "mute"] {
        let mut submission = long_submission(agent, &shop);
        submission["limits"] = json!({ "silenceSeconds": 1 });

        let id = app.start(&submission).id;

        let run = app.reaches(&id, Status::Stopped);
        assert_ending(&run, Status::Stopped, "silence-limit");
    }
}
