//! How a turn ends, for the messages that no recorded transcript has.

mod common;

use common::{Script, endings};
use goalpost_agents::{
    delivery::{Turn, Verdict},
    protocol::{AgentWarning, Failure, Reply, Reset, Signal},
};
use serde_json::{Value, json};

const CLAIM: &str = "GOAL_STATUS: met";

/// The lines up to the start of a turn, and then the model's message.
fn opening(family: &str, said: &str) -> Vec<Value> {
    let content = json!([{"type": "text", "text": said}]);
    match family {
        "claude" => vec![
            json!({"type": "system", "subtype": "init", "session_id": "t"}),
            json!({"type": "assistant", "message": {"content": content}}),
        ],
        "codex" => vec![
            json!({"id": 1, "result": {}}),
            json!({"id": 2, "result": {"thread": {"id": "t"}}}),
            json!({"id": 3, "result": {}}),
            notice(
                "item/completed",
                &json!({"item": {"type": "agentMessage", "text": said}}),
            ),
        ],
        "pi" => vec![
            json!({"type": "response", "command": "get_state", "success": true}),
            json!({"type": "message_end", "message": {"role": "assistant", "content": content}}),
        ],
        _ => {
            let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"text": said}});
            vec![
                json!({"id": 1, "result": {}}),
                json!({"id": 2, "result": {"sessionId": "t"}}),
                notice("session/update", &json!({"update": update})),
            ]
        }
    }
}

fn play(family: &str, turn: Turn, lines: &[Value]) -> Vec<Signal> {
    Script::new(family, turn, lines.iter().map(Value::to_string).collect()).play()
}

fn hosted_turn(family: &str, said: &str, closing: &[Value]) -> Vec<Signal> {
    let mut lines = opening(family, said);
    lines.extend_from_slice(closing);
    play(family, Turn::carry_on(true), &lines)
}

fn claim_with(verdict: Option<Verdict>) -> Reply {
    Reply {
        text: CLAIM.to_owned(),
        verdict,
    }
}

fn notice(method: &str, params: &Value) -> Value {
    json!({"method": method, "params": params})
}

fn acp_stop(reason: &str) -> Vec<Value> {
    vec![json!({"id": 3, "result": {"stopReason": reason}})]
}

fn claude_stop(reason: &str) -> Vec<Value> {
    vec![json!({"type": "result", "is_error": false, "stop_reason": reason})]
}

fn codex_end(status: &str, error: &Value) -> Value {
    notice(
        "turn/completed",
        &json!({"turn": {"status": status, "error": error}}),
    )
}

fn codex_goal(status: &str) -> Value {
    notice("thread/goal/updated", &json!({"goal": {"status": status}}))
}

fn pi_stop(reason: &str, error: &str) -> Vec<Value> {
    let message = json!({"role": "assistant", "stopReason": reason, "errorMessage": error});
    vec![
        json!({"type": "message_end", "message": message}),
        json!({"type": "agent_settled"}),
    ]
}

#[test]
fn a_turn_that_was_cut_short_is_not_finished() {
    let overflow = json!({"message": "No room", "codexErrorInfo": "contextWindowExceeded"});
    let completed = codex_end("completed", &Value::Null);
    for (family, cause, closing) in [
        ("gemini", "max_tokens", acp_stop("max_tokens")),
        ("gemini", "max_turn_requests", acp_stop("max_turn_requests")),
        ("gemini", "tea_time", acp_stop("tea_time")),
        (
            "gemini",
            "7",
            vec![json!({"id": 3, "result": {"stopReason": 7}})],
        ),
        ("claude", "max_tokens", claude_stop("max_tokens")),
        (
            "claude",
            "model_context_window_exceeded",
            claude_stop("model_context_window_exceeded"),
        ),
        (
            "claude",
            "max_turns",
            vec![json!({"type": "result", "subtype": "error_max_turns"})],
        ),
        (
            "codex",
            "contextWindowExceeded",
            vec![codex_end("failed", &overflow)],
        ),
        (
            "codex",
            "interrupted",
            vec![codex_end("interrupted", &Value::Null)],
        ),
        (
            "codex",
            "budgetLimited",
            vec![codex_goal("budgetLimited"), completed],
        ),
        ("pi", "length", pi_stop("length", "")),
    ] {
        let signals = hosted_turn(family, CLAIM, &closing);
        assert_eq!(
            endings(&signals),
            [Ok(claim_with(Some(Verdict::Continue)))],
            "{cause}"
        );
        let warning = AgentWarning::CutShort {
            cause: cause.to_owned(),
        };
        assert!(signals.contains(&Signal::Warning(warning)), "{cause}");

        let ended = endings(&hosted_turn(family, "", &closing));
        assert!(
            matches!(&ended[..], [Err(Failure::Error(text))] if text.contains(cause)),
            "{ended:?}"
        );
    }
}

#[test]
fn an_error_that_only_looks_like_a_limit_or_a_sign_out_is_an_error() {
    for text in [
        "Disk quota exceeded",
        "at run (cli.js:429:17)",
        "bad JSON on line 401",
    ] {
        let acp_error =
            |code: i64| vec![json!({"id": 3, "error": {"code": code, "message": text}})];
        for (family, closing) in [
            (
                "claude",
                vec![json!({"type": "result", "is_error": true, "result": text})],
            ),
            (
                "codex",
                vec![codex_end("failed", &json!({"message": text}))],
            ),
            ("gemini", acp_error(-32603)),
            ("gemini", acp_error(-32000)),
            ("pi", pi_stop("error", text)),
        ] {
            let ended = endings(&hosted_turn(family, CLAIM, &closing));
            assert_eq!(ended, [Err(Failure::Error(text.to_owned()))], "{family}");
        }
    }
}

#[test]
fn a_refused_handshake_is_a_sign_out_unless_the_machine_is_at_fault() {
    for expected in [
        Failure::NotSignedIn("Choose a method".to_owned()),
        Failure::Error("EDQUOT: disk quota exceeded".to_owned()),
    ] {
        let (Failure::NotSignedIn(text) | Failure::Error(text)) = &expected else {
            unreachable!()
        };
        let lines = [
            json!({"id": 1, "result": {}}),
            json!({"id": 2, "error": {"code": -32000, "message": text}}),
        ];
        assert_eq!(
            endings(&play("gemini", Turn::default(), &lines)),
            [Err(expected)]
        );
    }
}

#[test]
fn odd_fields_lose_neither_an_end_nor_an_error() {
    let finished = Ok(claim_with(None));
    let failed = Err(Failure::Error("Boom".to_owned()));
    for (family, last, expected) in [
        (
            "claude",
            json!({"type": "result", "total_cost_usd": "x", "subtype": 1}),
            &finished,
        ),
        (
            "claude",
            json!({"type": "result", "is_error": true, "errors": ["Boom"]}),
            &failed,
        ),
        (
            "claude",
            json!({"type": "result", "api_error_status": 400, "result": "Boom"}),
            &failed,
        ),
        ("codex", codex_end("completed", &json!(7)), &finished),
        (
            "codex",
            codex_end("?", &json!({"message": "Boom", "codexErrorInfo": [1]})),
            &failed,
        ),
        ("gemini", json!({"id": 3, "result": null}), &finished),
        (
            "gemini",
            json!({"id": 3, "result": {"usage": "x", "stopReason": null}}),
            &finished,
        ),
        ("gemini", json!({"id": 3, "error": "Boom"}), &failed),
        (
            "gemini",
            json!({"id": 3, "error": {"code": "x", "message": "Boom", "data": 1}}),
            &failed,
        ),
        (
            "pi",
            json!({"type": "agent_settled", "aborted": null}),
            &finished,
        ),
        (
            "pi",
            json!({"type": "response", "error": "Boom", "data": 1}),
            &failed,
        ),
    ] {
        let ended = endings(&hosted_turn(family, CLAIM, &[last]));
        assert_eq!(ended.first(), Some(expected), "{family}");
    }
}

#[test]
fn a_native_goal_without_a_verdict_is_not_met() {
    let result = json!({"type": "result"});
    let completed = codex_end("completed", &Value::Null);
    let goal_refused = json!({"id": 4, "error": {"message": "Goals are off"}});
    let goal_set = json!({"id": 4, "result": {}});
    for (family, closing) in [
        // The conversation's file is missing.
        ("claude", vec![result.clone(), result]),
        ("codex", vec![goal_refused.clone(), completed.clone()]),
        ("codex", vec![completed.clone(), goal_refused]),
        ("codex", vec![goal_set, codex_goal("paused"), completed]),
        ("gemini", acp_stop("end_turn")),
        ("pi", pi_stop("stop", "")),
    ] {
        let turn = Turn {
            goal: Some("tea".to_owned()),
            ..Turn::default()
        };
        let lines = [opening(family, CLAIM), closing].concat();
        let ended = endings(&play(family, turn, &lines));
        assert_eq!(ended, [Ok(claim_with(Some(Verdict::Continue)))], "{family}");
    }
}

#[test]
fn a_used_up_quota_says_when_it_resets() {
    let info = json!({"status": "rejected", "resetsAt": 2_000_000_000});
    let claude = vec![
        json!({"type": "rate_limit_event", "rate_limit_info": info}),
        json!({"type": "result", "is_error": true, "api_error_status": 429, "result": "Limit"}),
    ];
    let window = json!({"usedPercent": 100, "resetsAt": 2_000_000_000});
    let codex = vec![
        notice(
            "account/rateLimits/updated",
            &json!({"rateLimits": {"primary": window}}),
        ),
        codex_end(
            "failed",
            &json!({"message": "Limit", "codexErrorInfo": "usageLimitExceeded"}),
        ),
    ];
    for (family, closing) in [("claude", claude), ("codex", codex)] {
        let expected = Failure::RateLimited {
            detail: "Limit".to_owned(),
            reset: Some(Reset::At(2_000_000_000_000)),
        };
        assert_eq!(endings(&hosted_turn(family, "", &closing)), [Err(expected)]);
    }
}

#[test]
fn on_overage_claude_does_not_wait_for_the_plans_reset() {
    let limit =
        json!({"type": "result", "is_error": true, "api_error_status": 429, "result": "Limit"});
    for (info, reset) in [
        (
            json!({"status": "rejected", "resetsAt": 900, "isUsingOverage": true}),
            None,
        ),
        (
            json!({"status": "rejected", "resetsAt": 900, "overageStatus": "rejected", "overageResetsAt": 500}),
            Some(Reset::At(500_000)),
        ),
    ] {
        let closing = [
            json!({"type": "rate_limit_event", "rate_limit_info": info}),
            limit.clone(),
        ];
        let detail = "Limit".to_owned();
        assert_eq!(
            endings(&hosted_turn("claude", "", &closing)),
            [Err(Failure::RateLimited { detail, reset })]
        );
    }
}

#[test]
fn a_typed_error_needs_no_words() {
    let claude = |kind| {
        vec![
            json!({"type": "assistant", "error": kind, "message": {"model": "<synthetic>"}}),
            json!({"type": "result", "is_error": true, "result": "No"}),
        ]
    };
    let codex = |kind| {
        vec![codex_end(
            "failed",
            &json!({"message": "No", "codexErrorInfo": kind}),
        )]
    };
    let copilot = |kind| {
        let event = json!({"type": "session.error", "data": {"errorType": kind, "message": "No"}});
        [
            vec![notice("github.com/copilot/sessionEvent", &event)],
            acp_stop("end_turn"),
        ]
        .concat()
    };
    let no = || "No".to_owned();
    for (family, closing, expected) in [
        (
            "claude",
            claude("billing_error"),
            Failure::OutOfCredit(no()),
        ),
        (
            "claude",
            claude("account_on_hold"),
            Failure::OutOfCredit(no()),
        ),
        ("claude", claude("overloaded"), Failure::Unavailable(no())),
        (
            "claude",
            claude("model_not_found"),
            Failure::ModelUnknown(no()),
        ),
        (
            "codex",
            codex("serverOverloaded"),
            Failure::Unavailable(no()),
        ),
        ("codex", codex("modelNotFound"), Failure::ModelUnknown(no())),
        ("copilot", copilot("quota"), Failure::OutOfCredit(no())),
    ] {
        assert_eq!(
            endings(&hosted_turn(family, "", &closing)),
            [Err(expected)],
            "{family}"
        );
    }
}
