//! Codex's `app-server`.

use std::mem;

use goalpost_model::{phrase, run::Usage};
use serde_json::{Value, json};

use super::{
    Conversation, Failure, Outbox, Setup, Signal,
    failure::RETRIES_ALLOWED,
    outbox::{items, plain, text, total},
    rpc::{self, Incoming, Rpc},
};
use crate::delivery::{Turn, Verdict};

/// Codex loads the skill for any `$name` in a turn's input. So a body that has a `$` goes into the history
/// by another way, and this short message starts the turn.
pub fn trigger(turn: &Turn) -> Option<String> {
    let skill = turn.skill.as_ref().map(|skill| format!("${}", skill.name));
    skill.or_else(|| {
        turn.text
            .contains('$')
            .then(|| "Carry out the request above.".to_owned())
    })
}

#[derive(Default)]
pub struct Codex {
    setup: Setup,
    model: Option<String>,
    rpc: Rpc,
    thread: String,
    /// The input of a turn whose body is on its way into the history.
    input: Value,
    /// A goal to set once the turn has started.
    objective: Option<String>,
    /// The status of this turn's goal, if it has one.
    goal_status: Option<String>,
    in_turn: bool,
    /// A turn ended before its goal was set, and is yet to be judged.
    unjudged: bool,
    retries: u64,
    resets_at: Option<i64>,
}

impl Codex {
    pub fn new(setup: Setup, model: Option<String>) -> Self {
        Self {
            setup,
            model,
            ..Self::default()
        }
    }

    fn open_thread(&mut self, out: &mut Outbox) {
        let setup = &self.setup;
        let writable: Vec<_> = setup
            .other_folders
            .iter()
            .filter(|(_, writable)| *writable)
            .map(|(path, _)| super::path_text(path))
            .collect();
        let mut params = json!({
            "cwd": super::path_text(&setup.project),
            "model": self.model,
            "approvalPolicy": "never",
            "sandbox": if setup.confined { "danger-full-access" } else { "workspace-write" },
            "developerInstructions": Some(&setup.system).filter(|system| !system.is_empty()),
        });
        if !setup.confined && !writable.is_empty() {
            params["config"] = json!({ "sandbox_workspace_write.writable_roots": writable });
        }
        if let Some(thread) = &setup.session {
            (params["threadId"], params["excludeTurns"]) = (json!(thread), json!(true));
        }
        self.rpc.call(
            if setup.session.is_some() {
                "thread/resume"
            } else {
                "thread/start"
            },
            &params,
            out,
        );
    }

    fn start_turn(&mut self, out: &mut Outbox) {
        self.rpc.call(
            "turn/start",
            &json!({ "threadId": self.thread, "input": self.input.take() }),
            out,
        );
    }

    fn read_response(&mut self, method: &str, result: Result<Value, Value>, out: &mut Outbox) {
        match (method, result) {
            ("initialize", Ok(_)) => {
                out.write(&json!({ "jsonrpc": "2.0", "method": "initialized" }));
                match &self.setup.session {
                    // A thread with an active goal would start a turn by itself on resuming.
                    Some(thread) => {
                        self.rpc
                            .call("thread/goal/clear", &json!({ "threadId": thread }), out)
                    }
                    None => self.open_thread(out),
                }
            }
            ("thread/goal/clear", _) if self.thread.is_empty() => self.open_thread(out),
            ("thread/resume", Err(_)) => {
                self.setup.session = None;
                self.open_thread(out);
            }
            ("thread/start" | "thread/resume", Ok(result)) => {
                text(&result["thread"]["id"]).clone_into(&mut self.thread);
                out.push(Signal::Session(self.thread.clone()));
                out.push(Signal::Ready {
                    remembers: method == "thread/resume",
                });
            }
            ("thread/inject_items", Ok(_)) => self.start_turn(out),
            ("turn/start", Ok(_)) => {
                if let Some(objective) = self.objective.take() {
                    let goal = json!({ "threadId": self.thread, "objective": objective, "status": "active" });
                    self.rpc.call("thread/goal/set", &goal, out);
                }
            }
            ("thread/goal/set", result) => {
                // Where goals are switched off, Goalpost's own loop takes over.
                self.goal_status.get_or_insert_with(|| {
                    if result.is_ok() { "active" } else { "unset" }.to_owned()
                });
                if mem::take(&mut self.unjudged) {
                    self.judge(out);
                }
            }
            ("thread/goal/clear", _) | (_, Ok(_)) => {}
            (_, Err(error)) => out.fail(Failure::of_error(None, text(&error["message"]))),
        }
    }

    fn read_notification(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        // Subagents report on threads of their own.
        if params["threadId"]
            .as_str()
            .is_some_and(|thread| thread != self.thread)
        {
            return;
        }
        match method {
            "turn/started" => self.in_turn = true,
            "item/started" => start_item(&params["item"], out),
            "item/completed" => {
                self.retries = 0;
                complete_item(&params["item"], out);
            }
            "thread/tokenUsage/updated" if self.in_turn => {
                let last = &params["tokenUsage"]["last"];
                let (input_tokens, output_tokens) = (
                    total(last, &["inputTokens"]),
                    total(last, &["outputTokens"]),
                );
                out.used(Usage {
                    input_tokens,
                    output_tokens,
                    cost_usd: None,
                });
            }
            "thread/goal/updated" => {
                self.goal_status = Some(text(&params["goal"]["status"]).to_owned())
            }
            "account/rateLimits/updated" => {
                let windows = ["primary", "secondary"].map(|name| &params["rateLimits"][name]);
                let spent = windows
                    .into_iter()
                    .filter(|window| total(window, &["usedPercent"]) >= 100);
                self.resets_at = spent
                    .filter_map(|window| window["resetsAt"].as_i64())
                    .max()
                    .map(|at| at.saturating_mul(1000));
            }
            "error" if params["willRetry"] == true => {
                self.retries += 1;
                match self.failure(&params["error"]) {
                    failure if failure.is_lasting() && self.retries > RETRIES_ALLOWED => {
                        out.fail(failure)
                    }
                    _ => out.warn(phrase!(
                        "The model call failed and is being retried: %{detail}",
                        detail = describe(&params["error"])
                    )),
                }
            }
            "turn/completed" => {
                self.in_turn = false;
                match text(&params["turn"]["status"]) {
                    "completed"
                        if self.objective.is_some() || self.rpc.awaits("thread/goal/set") =>
                    {
                        self.unjudged = true;
                    }
                    "completed" => self.judge(out),
                    _ => out.fail(self.failure(&params["turn"]["error"])),
                }
            }
            _ => {}
        }
    }

    fn judge(&self, out: &mut Outbox) {
        match self.goal_status.as_deref() {
            Some("active") if out.has_replied() => out.push(Signal::NextRound),
            Some("complete") => out.end(Some(Verdict::Met)),
            Some("blocked") => out.end(Some(Verdict::Blocked)),
            Some("usageLimited") => {
                out.fail(Failure::of_error(Some(429), "usage limit").resetting_at(self.resets_at))
            }
            Some(_) => out.end(Some(Verdict::Continue)),
            None => out.end(None),
        }
    }

    fn failure(&self, error: &Value) -> Failure {
        let info = &error["codexErrorInfo"];
        let status = match text(info) {
            "unauthorized" => Some(401),
            "usageLimitExceeded" | "rateLimitExceeded" => Some(429),
            _ => info.as_object().and_then(|info| {
                info.values()
                    .find_map(|cause| cause["httpStatusCode"].as_i64())
            }),
        };
        Failure::of_error(status, &describe(error)).resetting_at(self.resets_at)
    }
}

fn describe(error: &Value) -> String {
    format!(
        "{} {}",
        text(&error["message"]),
        text(&error["additionalDetails"])
    )
    .trim()
    .to_owned()
}

fn start_item(item: &Value, out: &mut Outbox) {
    let id = &item["id"];
    match text(&item["type"]) {
        "commandExecution" => out.tool_call(id, "Shell", &item["command"]),
        "fileChange" => {
            out.tool_call(
                id,
                "Edit",
                &items(&item["changes"])
                    .iter()
                    .map(|change| change["path"].clone())
                    .collect(),
            );
        }
        "webSearch" => out.tool_call(id, "Web search", &item["query"]),
        "mcpToolCall" | "dynamicToolCall" | "collabAgentToolCall" => {
            out.tool_call(id, text(&item["tool"]), &item["arguments"]);
        }
        _ => {}
    }
}

fn complete_item(item: &Value, out: &mut Outbox) {
    let output = match text(&item["type"]) {
        "agentMessage" | "plan" => return out.message(text(&item["text"])),
        "reasoning" => return out.thinking(&plain(&item["summary"])),
        "commandExecution" => plain(&item["aggregatedOutput"]),
        "fileChange" => items(&item["changes"])
            .iter()
            .map(|change| text(&change["diff"]))
            .collect(),
        "webSearch" | "mcpToolCall" | "dynamicToolCall" | "collabAgentToolCall" => {
            plain(&item["result"]) + text(&item["error"]["message"])
        }
        _ => return,
    };
    out.tool_result(
        &item["id"],
        output,
        matches!(text(&item["status"]), "failed" | "declined"),
    );
}

/// Nobody is there to approve or answer anything.
fn decline(id: &Value, method: &str, params: &Value, out: &mut Outbox) {
    let refusal = match method {
        "item/commandExecution/requestApproval" | "item/fileChange/requestApproval" => {
            json!({ "decision": "decline" })
        }
        "item/permissions/requestApproval" => json!({ "permissions": {} }),
        "item/tool/requestUserInput" => json!({ "answers": {} }),
        "mcpServer/elicitation/request" => json!({ "action": "decline" }),
        _ => return rpc::answer_unknown(id, out),
    };
    out.warn(phrase!(
        "Permission was denied for: %{action}",
        action = params["command"].as_str().unwrap_or(method)
    ));
    rpc::answer(id, &refusal, out);
}

impl Conversation for Codex {
    fn open(&mut self, out: &mut Outbox) {
        let client = json!({ "name": "goalpost", "version": env!("CARGO_PKG_VERSION") });
        self.rpc.call(
            "initialize",
            &json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } }),
            out,
        );
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        if self.goal_status.take().is_some() {
            self.rpc.call(
                "thread/goal/clear",
                &json!({ "threadId": self.thread }),
                out,
            );
        }
        self.objective.clone_from(&turn.goal);
        let trigger = trigger(turn);
        let words =
            json!({ "type": "text", "text": trigger.clone().unwrap_or_else(|| turn.message()) });
        let skill = turn
            .skill
            .iter()
            .map(|skill| json!({ "type": "skill", "name": skill.name, "path": format!("{}/SKILL.md", skill.folder) }));
        self.input = [words].into_iter().chain(skill).collect();
        if trigger.is_some() {
            let body = json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": turn.message() }] });
            self.rpc.call(
                "thread/inject_items",
                &json!({ "threadId": self.thread, "items": [body] }),
                out,
            );
        } else {
            self.start_turn(out);
        }
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match self.rpc.read(line, out) {
            Some(Incoming::Response { method, result }) => self.read_response(method, result, out),
            Some(Incoming::Notification { method, params }) => {
                self.read_notification(&method, &params, out)
            }
            Some(Incoming::Request { id, method, params }) => decline(&id, &method, &params, out),
            None => {}
        }
    }
}
