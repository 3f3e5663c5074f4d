//! Replays what the real CLIs printed, in the versions that `docs/agents.md` names.
//!
//! To record again, point a pinned CLI at a scripted model as the tests in `end2end` do, and run
//! `GOALPOST_LOG=trace goalpost run goal --agent FAMILY --set goalDescription='Say hello'`. The log
//! has each line of the CLI's stdout after `agent: `. The model's scripts are:
//!
//! - `goal`: run `echo hello`, then claim the goal.
//! - `401` and `429`: answer every request with that status.
//! - `cut`: claim the goal in an answer that stops at the limit of output tokens.
//!
//! Replace the home folder by `/home/user`, and cut bulky fields such as lists of tools and prompts.
//! A `.stderr` file is the CLI's stderr. A `.conversation` file has the lines of Claude's own file
//! that contain `goal_status`.

mod common;

use std::{fs, path::Path};

use common::{Script, endings};
use goalpost_agents::{
    delivery::{Turn, Verdict},
    protocol::{AgentWarning, Failure, LogQuery, Reply, Signal},
};
use goalpost_model::{event::EventBody, run::Usage};

const FAMILIES: [&str; 6] = ["claude", "codex", "gemini", "opencode", "copilot", "pi"];
const CLAIM: &str = "Finished.\nGOAL_STATUS: met";

/// Empty where there is no such file.
fn recorded_lines(name: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/transcripts");
    let text = fs::read_to_string(folder.join(name)).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

fn replay(family: &str, case: &str) -> Vec<Signal> {
    let stdout = recorded_lines(&format!("{family}-{case}.jsonl"));
    let mut script = Script::new(family, Turn::carry_on(true), stdout);
    if script.agent.protocol.goal_characters().is_some() {
        script.turn.hosted = false;
        script.turn.goal = Some("Achieve this: Say hello".to_owned());
    }
    script.stderr = recorded_lines(&format!("{family}-{case}.stderr"));
    script.log = recorded_lines(&format!("{family}-{case}.conversation"));
    script.play()
}

/// The events and warnings, a line for each.
fn story(signals: &[Signal]) -> Vec<String> {
    let mut lines = Vec::new();
    for signal in signals {
        lines.push(match signal {
            Signal::Event(EventBody::ToolCall { name, text, .. }) => format!("{name}: {text}"),
            Signal::Event(EventBody::ToolResult {
                output,
                failed: false,
                ..
            }) => {
                format!("-> {}", output.lines().next().unwrap_or_default())
            }
            Signal::Event(EventBody::Message { text }) => text.clone(),
            Signal::Event(_) | Signal::Warning(_) => format!("{signal:?}"),
            _ => continue,
        });
    }
    lines
}

fn usage(signals: &[Signal]) -> Usage {
    let mut total = Usage::default();
    for signal in signals {
        if let Signal::Used(usage) = signal {
            total = total.plus(*usage);
        }
    }
    total
}

fn claim_with(verdict: Option<Verdict>) -> Reply {
    Reply {
        text: CLAIM.to_owned(),
        verdict,
    }
}

#[test]
fn a_goal_with_a_tool_call_is_read_whole() {
    // Each model call takes 100 tokens and gives 20.
    for (family, tool_call, calls_counted, verdict) in [
        ("claude", "Bash: echo hello", 3, Some(Verdict::Met)),
        (
            "codex",
            "Shell: /bin/bash -lc 'echo hello'",
            3,
            Some(Verdict::Met),
        ),
        ("gemini", "execute: echo hello", 2, None),
        ("opencode", "execute: echo hello", 1, None),
        ("copilot", "execute: echo hello", 2, None),
        ("pi", "bash: echo hello", 2, None),
    ] {
        let signals = replay(family, "goal");

        assert_eq!(story(&signals), [tool_call, "-> hello", CLAIM], "{family}");
        assert_eq!(endings(&signals), [Ok(claim_with(verdict))], "{family}");
        let used = usage(&signals);
        assert_eq!(used.input_tokens, 100 * calls_counted, "{family}");
        assert_eq!(used.output_tokens, 20 * calls_counted, "{family}");
        assert_eq!(used.cost_usd.is_some(), family == "claude", "{family}");
        assert!(
            signals
                .iter()
                .any(|signal| matches!(signal, Signal::Identified(_))),
            "{family}"
        );
    }
}

#[test]
fn claude_reports_its_cost_and_asks_for_its_conversation_file() {
    let signals = replay("claude", "goal");

    assert!((usage(&signals).cost_usd.unwrap() - 0.0024).abs() < 1e-9);
    assert!(signals.contains(&Signal::ReadLog(LogQuery {
        folder: "/state/projects".into(),
        file_name: "d6df3ac5-ea90-4681-b89c-91655abdd01b.jsonl".to_owned(),
        mark: "goal_status",
    })));
}

#[test]
fn a_rejected_key_is_a_sign_out() {
    for family in FAMILIES {
        let signals = replay(family, "401");
        let ended = endings(&signals);

        assert!(
            matches!(ended[..], [Err(Failure::NotSignedIn(_))]),
            "{family}: {ended:?}"
        );
        assert_eq!(usage(&signals), Usage::default(), "{family}");
        let is_message =
            |signal: &Signal| matches!(signal, Signal::Event(EventBody::Message { .. }));
        assert!(!signals.iter().any(is_message), "{family}");
    }
}

#[test]
fn a_429_is_a_rate_limit() {
    for family in FAMILIES {
        let signals = replay(family, "429");
        let ended = endings(&signals);

        assert!(
            matches!(ended[..], [Err(Failure::RateLimited { reset: None, .. })]),
            "{family}: {ended:?}"
        );
        assert_eq!(usage(&signals), Usage::default(), "{family}");
    }
}

/// The three CLIs that speak ACP report such an answer as `end_turn`.
#[test]
fn an_answer_that_hits_the_output_limit_claims_nothing() {
    for (family, cause) in [
        ("claude", "max_output_tokens"),
        ("codex", "max_output_tokens"),
        ("pi", "length"),
    ] {
        let signals = replay(family, "cut");

        assert_eq!(
            endings(&signals),
            [Ok(claim_with(Some(Verdict::Continue)))],
            "{family}"
        );
        let warning = AgentWarning::CutShort {
            cause: cause.to_owned(),
        };
        assert!(signals.contains(&Signal::Warning(warning)), "{family}");
    }
}
