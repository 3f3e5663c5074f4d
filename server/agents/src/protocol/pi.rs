//! pi's RPC mode.

use goalpost_model::{phrase, run::Usage};
use serde_json::{Value, json};

use super::{
    Conversation, Failure, Outbox, Setup, Signal, options,
    outbox::{items, plain, text, total},
    path_text,
};
use crate::delivery::Turn;

pub fn arguments(setup: &Setup, model: Option<String>) -> Vec<String> {
    let system = setup.system_file.as_deref().map(path_text);
    options([
        ("--model", model),
        ("--append-system-prompt", system),
        ("--session", setup.session.clone()),
    ])
}

pub struct Pi {
    resumes: bool,
    /// How the latest model call failed. pi may yet retry it.
    failure: Option<Failure>,
}

impl Pi {
    pub fn new(setup: &Setup) -> Self {
        Self {
            resumes: setup.session.is_some(),
            failure: None,
        }
    }

    fn read_message(&mut self, message: &Value, out: &mut Outbox) {
        for block in items(&message["content"]) {
            match text(&block["type"]) {
                "text" => out.message(text(&block["text"])),
                "thinking" => out.thinking(text(&block["thinking"])),
                _ => {}
            }
        }
        let usage = &message["usage"];
        out.used(Usage {
            input_tokens: total(usage, &["input", "cacheRead", "cacheWrite"]),
            output_tokens: total(usage, &["output"]),
            cost_usd: usage["cost"]["total"].as_f64(),
        });
        let error = text(&message["errorMessage"]);
        let status = error.get(..3).and_then(|start| start.parse().ok());
        self.failure = matches!(text(&message["stopReason"]), "error" | "aborted")
            .then(|| Failure::of_error(status, error));
    }
}

impl Conversation for Pi {
    fn open(&mut self, out: &mut Outbox) {
        out.write(&json!({ "type": "get_state" }));
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        out.write(&json!({ "type": "prompt", "message": turn.message() }));
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        let Some(event) = out.parse(line) else { return };
        match text(&event["type"]) {
            "response" if event["success"] == false => {
                out.fail(Failure::of_error(None, text(&event["error"])))
            }
            "response" if event["command"] == "get_state" => {
                out.push(Signal::Session(plain(&event["data"]["sessionId"])));
                out.push(Signal::Ready {
                    remembers: self.resumes && event["data"]["messageCount"] != 0,
                });
            }
            "message_end" if event["message"]["role"] == "assistant" => {
                self.read_message(&event["message"], out)
            }
            "tool_execution_start" => out.tool_call(
                &event["toolCallId"],
                text(&event["toolName"]),
                &event["args"],
            ),
            "tool_execution_end" => {
                out.tool_result(
                    &event["toolCallId"],
                    plain(&event["result"]),
                    event["isError"] == true,
                );
            }
            "auto_retry_start" => {
                out.warn(phrase!(
                    "The model call failed and is being retried: %{detail}",
                    detail = text(&event["errorMessage"])
                ));
            }
            "extension_ui_request"
                if matches!(
                    text(&event["method"]),
                    "select" | "confirm" | "input" | "editor"
                ) =>
            {
                out.warn(phrase!(
                    "Permission was denied for: %{action}",
                    action = text(&event["title"])
                ));
                out.write(&json!({ "type": "extension_ui_response", "id": event["id"], "cancelled": true }));
            }
            "agent_settled" => match self.failure.take() {
                Some(failure) => out.fail(failure),
                None => out.end(None),
            },
            kind if is_bookkeeping(kind) => {}
            _ => out.unknown(line),
        }
    }
}

fn is_bookkeeping(kind: &str) -> bool {
    let starts = [
        "response",
        "agent_",
        "turn_",
        "message_",
        "tool_execution_",
        "auto_",
        "compaction_",
        "queue_",
        "extension_ui",
        "entry_",
    ];
    starts.iter().any(|start| kind.starts_with(start))
}
