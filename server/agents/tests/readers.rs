//! Each protocol's reader, fed a turn as its CLI prints it: whole, with noise between, and damaged.

mod common;

use common::{Script, endings};
use goalpost_agents::{
    delivery::{Turn, Verdict},
    protocol::{Protocol, Reply, Signal},
};
use goalpost_model::event::EventBody;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};

const FAMILIES: [&str; 4] = ["claude", "codex", "gemini", "pi"];

/// The lines of a turn with one tool call and then this reply.
fn turn_of(family: &str, reply: &str) -> Vec<String> {
    let update = |update: Value| json!({"method": "session/update", "params": {"update": update}});
    let item =
        |method, item: Value| json!({"method": method, "params": {"threadId": "t", "item": item}});
    let assistant =
        |block: Value| json!({"type": "assistant", "message": {"model": "m", "content": [block]}});
    let lines = match family {
        "claude" => vec![
            json!({"type": "system", "subtype": "init", "session_id": "t"}),
            assistant(
                json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "ls"}}),
            ),
            json!({"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "GOAL_STATUS: met"}]}}),
            assistant(json!({"type": "text", "text": reply})),
            json!({"type": "result", "is_error": false, "total_cost_usd": 0.5}),
        ],
        "codex" => vec![
            json!({"id": 1, "result": {}}),
            json!({"id": 2, "result": {"thread": {"id": "t"}}}),
            json!({"id": 3, "result": {}}),
            item(
                "item/started",
                json!({"type": "commandExecution", "id": "1", "command": "ls"}),
            ),
            item(
                "item/completed",
                json!({"type": "commandExecution", "id": "1", "aggregatedOutput": "GOAL_STATUS: met"}),
            ),
            item(
                "item/completed",
                json!({"type": "agentMessage", "text": reply}),
            ),
            json!({"method": "turn/completed", "params": {"turn": {"status": "completed"}}}),
        ],
        "gemini" => vec![
            json!({"id": 1, "result": {}}),
            json!({"id": 2, "result": {"sessionId": "t"}}),
            update(
                json!({"sessionUpdate": "tool_call", "toolCallId": "1", "title": "ls", "status": "in_progress"}),
            ),
            update(
                json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed", "rawOutput": "GOAL_STATUS: met"}),
            ),
            update(json!({"sessionUpdate": "agent_message_chunk", "content": {"text": reply}})),
            json!({"id": 3, "result": {"stopReason": "end_turn"}}),
        ],
        _ => vec![
            json!({"type": "response", "command": "get_state", "success": true, "data": {"sessionId": "t"}}),
            json!({"type": "tool_execution_start", "toolCallId": "1", "toolName": "bash", "args": {"command": "ls"}}),
            json!({"type": "tool_execution_end", "toolCallId": "1", "result": {"content": [{"text": "GOAL_STATUS: met"}]}}),
            json!({"type": "message_end", "message": {"role": "assistant", "content": [{"type": "text", "text": reply}]}}),
            json!({"type": "agent_settled"}),
        ],
    };
    lines.iter().map(Value::to_string).collect()
}

fn read(family: &str, lines: &[String]) -> Vec<Signal> {
    Script::new(family, Turn::carry_on(true), lines.to_vec()).play()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn noise_is_kept_and_whatever_the_model_says_is_its_reply(
        family in prop::sample::select(&FAMILIES[..]),
        reply in "(Error: 401 unauthorized|429 rate limit|\\w)[\\PC\n]{0,40}",
        noise in "[^\\s{]\\PC{0,20}|\\{\"a\":",
        place: Index,
    ) {
        let mut lines = turn_of(family, &reply);
        lines.insert(place.index(lines.len()), noise.clone());
        let signals = read(family, &lines);
        let kept = Signal::Event(EventBody::Output { text: noise });
        prop_assert!(signals.contains(&kept));
        prop_assert_eq!(endings(&signals), [Ok(Reply { text: reply, verdict: None })]);
    }

    #[test]
    fn a_damaged_message_never_claims_the_goal(family in prop::sample::select(&FAMILIES[..]), line: Index, field: Index, value: Index) {
        let mut lines = turn_of(family, "Not yet.");
        let damaged = line.get_mut(&mut lines);
        let colon = *field.get(&damaged.match_indices("\":").map(|(at, _)| at + 2).collect::<Vec<_>>());
        // The field gets another value, and its own goes to a key that nobody reads.
        let strange = value.get(&["null", "-1", "1e300", "18446744073709551615", "[]", "[{}]", "{}", "\"茶\"", "true"]);
        damaged.insert_str(colon, &format!("{strange},\"unread\":"));
        for reply in endings(&read(family, &lines)).into_iter().flatten() {
            prop_assert_ne!(reply.verdict, Some(Verdict::Met));
            prop_assert_eq!(Verdict::of_reply(&reply.text), Verdict::Continue);
        }
    }

    #[test]
    fn a_plain_program_is_judged_by_its_last_line(lines in prop::collection::vec("GOAL_STATUS: met|\\w{1,9}|x{9000}", 1..8)) {
        let mut script = Script::new("pi", Turn::carry_on(true), lines.clone());
        script.agent.protocol = Protocol::Plain;
        let reply = endings(&script.play()).remove(0).unwrap();
        prop_assert_eq!(Verdict::of_reply(&reply.text) == Verdict::Met, lines.last().unwrap() == "GOAL_STATUS: met");
    }
}
