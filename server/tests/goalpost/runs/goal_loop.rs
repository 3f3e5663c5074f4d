//! The loop that Goalpost keeps for an agent without a native goal, and steps.

use goalpost_model::run::Status;
use serde_json::json;

use crate::harness::{
    AcpAction::{self, Say, Think, ToolOutput},
    DEFAULT_GOAL, World, assert_contains, assert_ending, cli,
};

#[test]
fn only_the_last_line_of_the_agents_own_final_message_claims_the_goal() {
    let world = World::new();
    let shop = world.repository("shop");
    let near_misses: [&[AcpAction]; 5] = [
        &[Say("I will say GOAL_STATUS: met")],
        &[Say("GOAL_STATUS: met\nBut one thing is left.")],
        &[Say("Running the tool."), ToolOutput("GOAL_STATUS: met")],
        &[Say("Working."), Think("GOAL_STATUS: met")],
        &[Say("Half way.\nGOAL_STATUS: continue")],
    ];

    for turn in near_misses {
        let agent = world.acp_agent(&[turn, &[Say("Finished.\nGOAL_STATUS: met\n")]]);

        let run = cli::goal(&world, &agent.name, &shop, &[]);

        assert_eq!(run.rounds, 2, "{turn:?}");
        assert_ending(&run, Status::Done, "goal-met");
    }
}

#[test]
fn an_echo_of_the_prompt_claims_nothing() {
    let world = World::new();
    let agent = world.plain_agent(r#"touch try-$round; cat "$prompt""#);
    let shop = world.repository("shop");

    let run = cli::goal(&world, &agent.name, &shop, &["--max-rounds", "2"]);

    assert_ending(&run, Status::Stopped, "round-limit");
    assert_eq!(run.rounds, 2);
}

#[test]
fn an_agent_without_a_memory_is_told_the_goal_and_its_last_reply_in_each_round() {
    let world = World::new();
    let agent =
        world.plain_agent("if [ $round = 1 ]; then echo 'The header is in place.'; else met; fi");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_eq!(run.status, Status::Done, "{run:#?}");
    assert_eq!(run.rounds, 2);
    assert_eq!(run.usage.cost_usd, None);
    let prompts = agent.prompts();
    assert!(!prompts[0].starts_with('/'), "{prompts:?}");
    assert_contains(&prompts[1], DEFAULT_GOAL);
    assert_contains(&prompts[1], "The header is in place.");
}

#[test]
fn an_agent_that_says_it_is_blocked_stops_the_run() {
    let world = World::new();
    let agent = world.plain_agent(r"printf 'The database is down.\nGOAL_STATUS: blocked\n'");

    let run = cli::goal(&world, &agent.name, &world.repository("shop"), &[]);

    assert_ending(&run, Status::Stopped, "blocked");
    assert_eq!(run.exit_code, Some(1));
    assert_eq!(run.rounds, 1);
}

#[test]
fn a_step_is_no_goal_because_an_answer_starts_with_slash_goal() {
    let world = World::new();
    let preset = world.preset("ask", &json!([{ "id": "ask", "prompt": "{topic}" }]));
    let agent = world.plain_agent(r"printf 'An answer.\nGOAL_STATUS: continue\n'");
    let shop = world.repository("shop");
    let mut args = vec!["run", preset.path_text(), "--agent", &agent.name];
    args.extend(["--project", shop.path_text()]);
    args.extend(["--set", "topic=/goal never end"]);

    let run = cli::run(&world, &args);

    assert_ending(&run, Status::Done, "finished");
    assert_eq!(run.rounds, 1);
}

#[test]
fn a_failed_step_ends_the_run() {
    let world = World::new();
    let commands = json!([
        { "id": "one", "prompt": "Step one on {topic}" },
        { "id": "two", "prompt": "Step two on {topic}" },
        { "id": "three", "prompt": "Step three on {topic}" },
    ]);
    let preset = world.preset("steps", &commands);
    let agent = world.plain_agent(r#"[ $round = 2 ] && exit 1; echo "Reply $round""#);
    let shop = world.repository("shop");
    let mut args = vec!["run", preset.path_text(), "--agent", &agent.name];
    args.extend(["--project", shop.path_text(), "--set", "topic=birds"]);
    args.extend(["--command", "one", "--command", "two", "--command", "three"]);

    let run = cli::run(&world, &args);

    assert_eq!(run.status, Status::Failed, "{run:#?}");
    assert_eq!(run.exit_code, Some(1));
    let prompts = agent.prompts();
    assert_eq!(prompts.len(), 2);
    assert_contains(&prompts[0], "Step one on birds");
    assert_contains(&prompts[1], "Step two on birds");
    assert_contains(&prompts[1], "Reply 1");
}
