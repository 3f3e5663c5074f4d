//! Another agent takes over.

use goalpost_model::run::{Run, Status};
use serde_json::json;

use super::support::{LIMITED, MET, NO_CREDIT, Night, OVERLOADED, assert_refused};
use crate::harness::{AcpAction, assert_contains, assert_ending, assert_in_order, cli};

#[test]
fn each_kind_of_setback_hands_the_run_on() {
    let night = Night::new();
    let signed_out = AcpAction::Error(401, "Unauthorized");
    let agents =
        [LIMITED, OVERLOADED, NO_CREDIT, signed_out].map(|failure| night.agent_after(&[failure]));
    let last = night.world.plain_agent("echo hello > hello.txt; met");
    let mut names: Vec<&str> = agents.iter().map(|agent| agent.name.as_str()).collect();
    names.push(&last.name);
    night
        .project
        .write("goalpost.toml", format!("fallbacks = {:?}", &names[1..]));

    let run: Run = night
        .goal(
            names[0],
            &["--done-when", "test -e hello.txt", "--max-rounds", "1"],
        )
        .json();

    assert!(run.is_proven_and_pending(), "{run:#?}");
    assert_eq!((run.agent.as_str(), run.rounds), (names[4], 1));
    assert_eq!(run.agents, names);
    let causes = [
        "rate limit",
        "cannot reach",
        "out of credit",
        "not signed in",
    ];
    assert_in_order(&cli::transcript(&night.world, &run.id), &causes);
}

#[test]
fn the_next_agent_is_told_the_goal_the_work_and_the_failing_check() {
    let night = Night::new();
    let first = night.world.acp_agent(&[
        &[
            AcpAction::ToolOutput("ok"),
            AcpAction::Say("I chose French.\n"),
            MET,
        ],
        &[NO_CREDIT],
    ]);
    let second = night.world.plain_agent("echo hello > hello.txt; met");
    let check = "test -e hello.txt || { echo no-greeting-$((6*7)); false; }";

    let flags = [
        "--fallback",
        &second.name,
        "--done-when",
        check,
        "--proof",
        "basic",
    ];
    let run: Run = night.goal(&first.name, &flags).json();

    assert_ending(&run, Status::Verified, "check-passed");
    assert_eq!(run.rounds, 2);
    let told = [
        "I chose French.",
        "Write the greeting",
        "you take it over",
        "Scripted tool",
        "no-greeting-42",
        "GOAL_STATUS",
    ];
    assert_in_order(&second.prompts()[0], &told);
}

#[test]
fn with_every_fallback_spent_the_run_waits_for_the_first_agent() {
    let night = Night::new();
    let first = night.agent_after(&[LIMITED]);
    let second = night.agent_after(&[NO_CREDIT]);
    let run = night.detach(&first.name, &["--fallback", &second.name]);

    let waiting = night.shows(&run.id, |run| run.status == Status::Waiting);
    assert_eq!(waiting.agent, first.name);
    night.skip_to(waiting.waiting_until.unwrap());

    assert_ending(&night.act(&["wait", &run.id]), Status::Done, "goal-met");
    assert_eq!(second.prompts().len(), 1);
}

#[test]
fn a_run_is_handed_over_by_hand() {
    let night = Night::new();
    let limited = night.agent_after(&[LIMITED]);
    let broke = night.agent_after(&[NO_CREDIT]);
    let able = night.world.plain_agent("met");
    let id = night.detach(&limited.name, &[]).id;
    night.shows(&id, |run| run.status == Status::Waiting);

    assert_refused(
        &night.exec(&["runs", "retry", &id, "--agent", "nobody"]),
        "agent-unknown",
        "nobody",
    );
    night.act(&["retry", &id, "--agent", &broke.name]);
    assert_ending(&night.act(&["wait", &id]), Status::Failed, "out-of-credit");
    assert_refused(
        &night.exec(&["runs", "retry", &id, "--agent", &able.name]),
        "run-not-waiting",
        &id,
    );

    let run = night.act(&["continue", &id, "In French", "--agent", &able.name]);
    assert_ending(&run, Status::Done, "goal-met");
    assert_eq!(run.agents, [limited.name, broke.name, able.name.clone()]);
    assert_in_order(&able.prompts()[0], &["Write the greeting", "In French"]);
}

#[test]
fn a_fallback_that_lacks_a_skill_is_refused_at_submission() {
    let night = Night::new();
    let world = &night.world;
    world.skill("polish", "Polish it.");
    world.home.remove(".claude/skills/polish/SKILL.md");
    world.install("claude", "echo 1.0.0");
    let package = world.preset(
        "shine",
        &json!([{ "id": "polish", "prompt": "/polish", "skill": "polish" }]),
    );
    let requirements = json!({ "requirements": [{ "type": "skill", "name": "polish" }] });
    package.write("task-preset.json", requirements.to_string());
    let agent = world.plain_agent("met");

    let run = [
        "run",
        package.path_text(),
        "--agent",
        &agent.name,
        "--command",
        "polish",
        "--set",
        "topic=it",
    ];
    let outcome = night.exec(&[&run[..], &["--fallback", "claude"]].concat());

    assert_refused(
        outcome.assert_code(3),
        "requirement-unmet",
        "The fallback “claude”",
    );
    assert_contains(&outcome.stderr, "polish");
    assert!(cli::runs(world).is_empty());
}

#[test]
fn after_a_follow_up_the_first_agent_can_take_the_run_back() {
    let night = Night::new();
    let first = night.agent_after(&[OVERLOADED]);
    let second = night.world.acp_agent(&[&[MET], &[NO_CREDIT]]);
    let run: Run = night
        .goal(&first.name, &["--fallback", &second.name])
        .json();

    let run = night.act(&["continue", &run.id]);

    assert_eq!((run.status, run.agent), (Status::Done, first.name));
}
