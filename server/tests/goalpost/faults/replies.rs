//! What an agent says, and how its turn ends, is read for what it is.

use goalpost_model::run::{Run, Status};
use serde_json::json;

use crate::harness::{
    AcpAction, TestApp, World, assert_contains, assert_ending, cli, goal_submission, reason,
};

const CLAIM: &str = "Finished.\nGOAL_STATUS: met";
const CUT_SHORT: [&str; 2] = ["max_tokens", "max_turn_requests"];

/// One round of an agent whose reply ends with this line.
fn run_ending_with(last_line: &str) -> Run {
    let world = World::new();
    world
        .tmp
        .write("reply", format!("I have worked on it.\n\n{last_line}\n"));
    let agent = world.plain_agent(r#"cat "$TMPDIR/reply""#);
    let shop = world.repository("shop");
    cli::goal(&world, &agent.name, &shop, &["--max-rounds", "1"]).run
}

#[test]
fn a_claim_counts_however_markdown_dresses_it() {
    let cases = [
        ("**GOAL_STATUS:** met", "goal-met"),
        ("**GOAL_STATUS**: `met`", "goal-met"),
        ("GOAL_STATUS: **met**", "goal-met"),
        ("## GOAL_STATUS: met", "goal-met"),
        ("**GOAL_STATUS:** blocked", "blocked"),
    ];

    for (line, reason_code) in cases {
        let run = run_ending_with(line);
        assert_eq!(run.reason_code.as_deref(), Some(reason_code), "{line}");
    }
}

#[test]
fn talk_about_the_marker_is_no_claim() {
    for line in [
        "Once the tests pass, I will end with **GOAL_STATUS:** met",
        "**GOAL_STATUS:** not met",
    ] {
        let run = run_ending_with(line);
        assert_eq!(run.reason_code.as_deref(), Some("round-limit"), "{line}");
    }
}

#[test]
fn an_acp_turn_that_was_cut_short_goes_on_whatever_it_claims() {
    for stop_reason in CUT_SHORT {
        let world = World::new();
        let agent = world.acp_agent(&[
            &[AcpAction::Say(CLAIM), AcpAction::Stop(stop_reason)],
            &[AcpAction::Say(CLAIM)],
        ]);

        let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

        assert_ending(&run, Status::Done, "goal-met");
        assert_eq!(run.rounds, 2, "{stop_reason}");
        assert_eq!(agent.prompts().len(), 2, "{stop_reason}");
    }
}

#[test]
fn an_acp_turn_that_was_cut_short_does_not_finish_a_step_that_is_no_goal() {
    for stop_reason in CUT_SHORT {
        let world = World::new();
        let agent =
            world.acp_agent(&[&[AcpAction::Say("First I will"), AcpAction::Stop(stop_reason)]]);
        let preset = world.preset("survey", &json!([{ "id": "look", "prompt": "{topic}" }]));
        let shop = world.repository("shop");
        let mut args = vec![
            "run",
            preset.path_text(),
            "--command",
            "look",
            "--set",
            "topic=birds",
        ];
        args.extend([
            "--agent",
            agent.name.as_str(),
            "--project",
            shop.path_text(),
            "--max-rounds",
            "2",
        ]);

        assert_ending(&cli::run(&world, &args), Status::Stopped, "round-limit");
    }
}

#[test]
fn an_error_that_only_resembles_a_rate_limit_fails_the_run_with_its_text() {
    for error in [
        "write failed: Disk quota exceeded",
        "TypeError: x is undefined at cli.js:429:17",
    ] {
        let world = World::new();
        let agent = world.acp_agent(&[&[AcpAction::Error(-32603, error)]]);

        let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

        assert_ending(&run, Status::Failed, "agent-error");
        assert_contains(reason(&run), error);
    }
}

#[test]
fn a_queued_run_whose_profile_changes_family_hears_the_new_agent_say_blocked() {
    let world = World::new();
    let holder = world.plain_agent("hold; met");
    let blocked = world.plain_agent(r"printf 'I have no key.\nGOAL_STATUS: blocked\n'");
    world.install("claude", "echo 2.0.0");
    world.profile("changing", "family = 'claude'");
    let shop = world.repository("shop");
    let app = TestApp::serve(&world);
    app.start(&goal_submission(&holder.name, &shop));
    holder.wait_until_holding();
    let queued = app.start(&goal_submission("changing", &shop));

    world.profile("changing", &blocked.profile);
    holder.release();

    let run = app.reaches(&queued.id, Status::Stopped);
    assert_ending(&run, Status::Stopped, "blocked");
    assert_contains(&blocked.prompts()[0], "GOAL_STATUS: blocked");
}
