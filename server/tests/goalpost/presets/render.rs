//! From answers to a prompt, with no agent, skill or server.

use std::collections::BTreeSet;

use goalpost_model::run::Status;
use serde_json::{Value, json};

use super::support::{preset_requiring, text};
use crate::harness::{TestApp, World, assert_contains, assert_includes, cli, goal_submission};

const GOAL: &str = "Fix <b>a</b> & {{b}}";

#[track_caller]
fn render_goal(world: &World, agent: &str, flags: &[&str]) -> Value {
    let answer = format!("goalDescription={GOAL}");
    let mut args = vec!["render", "goal", "--agent", agent, "--set", &answer];
    args.extend_from_slice(flags);
    cli::exec_json(world, &args).assert_code(0).json()
}

/// What the agent is sent for the first step.
fn first_messages(preview: &Value) -> Vec<String> {
    serde_json::from_value(preview["delivery"][0]["messages"].clone()).unwrap()
}

fn has_chinese(words: &str) -> bool {
    words
        .chars()
        .any(|character| ('\u{4e00}'..='\u{9fff}').contains(&character))
}

#[test]
fn the_goal_preset_has_one_slash_line_and_a_body_per_agent_and_language() {
    let world = World::new();
    let prelude = format!("/goal {GOAL}");
    let mut bodies = BTreeSet::new();
    for agent in ["claude", "gemini"] {
        for locale in ["en-US", "zh-CN"] {
            let preview = render_goal(&world, agent, &["--locale", locale]);

            let expected = json!({ "locale": locale, "source": "variants", "prelude": prelude });
            assert_includes(&preview, &expected);
            let user = text(&preview["user"]);
            assert_contains(user, GOAL);
            assert_eq!(preview["prompt"], format!("{prelude}\n\n{user}"));
            assert_eq!(has_chinese(user), locale == "zh-CN");
            bodies.insert(format!("{user}{}", preview["system"]));
        }
    }
    assert_eq!(bodies.len(), 4);
}

#[test]
fn an_unknown_agent_is_rendered_for_as_a_family() {
    let preview = render_goal(&World::new(), "newcomer", &["--locale", "en-US"]);

    assert_eq!(preview["prelude"], format!("/goal {GOAL}"));
}

#[test]
fn the_preview_shows_the_slash_line_for_claude_and_prose_for_the_hosted_loops() {
    let world = World::new();
    let messages_for = |agent| first_messages(&render_goal(&world, agent, &["--locale", "en-US"]));

    assert!(messages_for("claude").last().unwrap().starts_with("/goal "));
    for agent in ["gemini", "opencode", "copilot", "pi"] {
        let messages = messages_for(agent);
        assert_eq!(messages.len(), 1, "{agent}");
        assert!(!messages[0].starts_with('/'), "{agent}");
        assert_contains(&messages[0], "GOAL_STATUS: met");
    }
}

#[test]
fn the_preview_is_what_the_agent_is_sent_and_the_api_gives_the_same() {
    let world = World::new();
    let agent = world.plain_agent("met");
    let shop = world.repository("shop");
    let mut submission = goal_submission(&agent.name, &shop);
    submission["locale"] = json!("en-US");
    submission["values"]["goalDescription"] = json!(GOAL);
    let app = TestApp::serve(&world);

    let flags = ["--locale", "en-US", "--project", shop.path_text()];
    let preview = render_goal(&world, &agent.name, &flags);
    app.reaches(&app.start(&submission).id, Status::Done);

    let prompts = agent.prompts();
    let sent: Vec<&str> = prompts.iter().map(|prompt| prompt.trim()).collect();
    assert_eq!(sent, first_messages(&preview));
    let rendered: Value = app.post("/api/render", &submission).json();
    assert_eq!(rendered["prompt"], preview["prompt"]);
    assert_eq!(rendered["system"], preview["system"]);
}

#[test]
fn commands_come_in_catalog_order_each_with_its_skill_in_front_once() {
    let world = World::new();
    let commands = json!([
        { "id": "bound", "skill": "gather", "prompt": "Look into {topic}" },
        { "id": "prefixed", "skill": "gather", "prompt": "/gather {topic} --deep" },
        { "id": "unbound", "prompt": "Sum it up" },
    ]);
    let preset = preset_requiring(&world, "steps", &commands, &json!([{ "key": "gather" }]));
    let mut args = vec!["render", preset.path_text(), "--set", "topic=red\nkites"];
    for command in ["unbound", "prefixed", "bound"] {
        args.extend(["--command", command]);
    }

    let preview: Value = cli::json(&world, &args);

    let lines: Vec<&str> = text(&preview["prelude"])
        .lines()
        .filter(|line| !line.is_empty())
        .collect();
    assert_eq!(
        lines,
        [
            "/gather Look into red kites",
            "/gather red kites --deep",
            "Sum it up"
        ]
    );
}

#[test]
fn the_delivery_to_an_unknown_agent_is_refused_and_not_left_blank() {
    let mut args = vec!["render", "goal", "--set", "goalDescription=Greet"];
    args.extend(["--agent", "nobody", "--delivered"]);

    let outcome = cli::exec(&World::new(), &args);

    outcome.assert_code(2);
    assert_contains(&outcome.stderr, "No agent is called “nobody”");
}
