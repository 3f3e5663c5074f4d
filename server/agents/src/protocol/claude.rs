//! Claude Code's stream-json.

use std::{
    collections::VecDeque,
    fs::File,
    io::{BufRead, BufReader},
    mem,
};

use goalpost_model::{Phrase, phrase, run::Usage};
use serde_json::{Value, json};

use super::{
    Conversation, Failure, Outbox, Setup, Signal,
    failure::{RETRIES_ALLOWED, after_seconds},
    options,
    outbox::{items, plain, text, total},
    path_text,
};
use crate::delivery::{Turn, Verdict};

const ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --permission-mode acceptEdits --allowedTools Bash,Read,Edit,Write,WebFetch,WebSearch,Skill,Agent \
    --permission-prompts none";
/// The model of messages that the CLI writes itself.
const SYNTHETIC: &str = "<synthetic>";

pub fn arguments(setup: &Setup, model: Option<String>) -> Vec<String> {
    let folders = setup
        .other_folders
        .iter()
        .map(|(folder, _)| ("--add-dir", Some(path_text(folder))));
    let settings = [
        // A task left in the background would end the turn before its work is done.
        (
            "--settings",
            Some(json!({ "env": { "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1" } }).to_string()),
        ),
        ("--model", model),
        (
            "--append-system-prompt-file",
            setup.system_file.as_deref().map(path_text),
        ),
        ("--resume", setup.session.clone()),
        (
            "--max-budget-usd",
            setup.budget_usd.map(|budget| budget.to_string()),
        ),
    ];
    ARGUMENTS
        .split_whitespace()
        .map(str::to_owned)
        .chain(options(folders.chain(settings)))
        .collect()
}

/// A slash line works only at the very start of a message, so it follows the body as a message of its own.
pub fn slash_line(turn: &Turn) -> Option<String> {
    let skill = turn.skill.as_ref().map(|skill| format!("/{}", skill.name));
    skill.or_else(|| {
        turn.goal
            .as_ref()
            .map(|condition| format!("/goal {condition}"))
    })
}

fn user(content: &str) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content } })
}

/// Who says whether the present turn has met its goal.
#[derive(Default, PartialEq)]
enum Judge {
    #[default]
    Goalpost,
    Claude,
    /// The turn was sent as a native goal, and refused as one.
    StatusLine,
}

#[derive(Default)]
pub struct Claude {
    setup: Setup,
    /// The turn's messages that are still to be sent. Each is answered by one result.
    unsent: VecDeque<Value>,
    judge: Judge,
    /// A goal outlives errors and resumes, and would take over the next turn.
    may_have_old_goal: bool,
    /// Tokens that were counted from messages since the last result.
    counted: Usage,
    last_message_id: String,
    /// The CLI's own latest message, and the kind of error it reports.
    own_words: String,
    error_kind: String,
    resets_at: Option<i64>,
}

impl Claude {
    pub fn new(setup: Setup) -> Self {
        Self {
            may_have_old_goal: setup.session.is_some(),
            setup,
            ..Self::default()
        }
    }

    fn read_system(&mut self, event: &Value, out: &mut Outbox) {
        match text(&event["subtype"]) {
            "init" => {
                let id = text(&event["session_id"]).to_owned();
                self.setup.session = Some(id.clone());
                out.push(Signal::Session(id));
            }
            "api_retry" => {
                let detail = format!(
                    "{} {}",
                    plain(&event["error_status"]),
                    text(&event["error"])
                );
                let delay = total(event, &["retry_delay_ms"]) / 1000;
                let stated = self
                    .resets_at
                    .or((delay >= 30).then(|| after_seconds(delay)));
                let failure = Failure::of_error(event["error_status"].as_i64(), detail.trim())
                    .resetting_at(stated);
                if failure.is_lasting()
                    && (total(event, &["attempt"]) > RETRIES_ALLOWED || stated.is_some())
                {
                    out.fail(failure);
                } else {
                    out.warn(phrase!(
                        "The model call failed and is being retried: %{detail}",
                        detail = detail.trim()
                    ));
                }
            }
            _ => {}
        }
    }

    fn read_assistant(&mut self, event: &Value, out: &mut Outbox) {
        let message = &event["message"];
        if message["model"] == SYNTHETIC {
            self.own_words = plain(&message["content"]);
            text(&event["error"]).clone_into(&mut self.error_kind);
            return;
        }
        // One message comes as an event per block, each with the same usage.
        if mem::replace(&mut self.last_message_id, plain(&message["id"])) != self.last_message_id {
            let input = [
                "input_tokens",
                "cache_creation_input_tokens",
                "cache_read_input_tokens",
            ];
            let (input_tokens, output_tokens) = (
                total(&message["usage"], &input),
                total(&message["usage"], &["output_tokens"]),
            );
            let usage = Usage {
                input_tokens,
                output_tokens,
                cost_usd: None,
            };
            self.counted = self.counted.plus(usage);
            out.used(usage);
        }
        for block in items(&message["content"]) {
            match text(&block["type"]) {
                "text" if event["parent_tool_use_id"].is_null() => {
                    out.message(text(&block["text"]))
                }
                "text" => out.thinking(text(&block["text"])),
                "thinking" => out.thinking(text(&block["thinking"])),
                "tool_use" => out.tool_call(&block["id"], text(&block["name"]), &block["input"]),
                _ => {}
            }
        }
    }

    fn read_user(event: &Value, out: &mut Outbox) {
        let content = &event["message"]["content"];
        for block in items(content)
            .iter()
            .filter(|block| block["type"] == "tool_result")
        {
            out.tool_result(
                &block["tool_use_id"],
                plain(&block["content"]),
                block["is_error"] == true,
            );
        }
        if event["goal_not_met"] == true {
            let feedback = plain(content);
            let reason = feedback
                .rsplit_once("]: ")
                .map_or(feedback.as_str(), |(_, reason)| reason);
            out.warn(phrase!(
                "The agent's own judge finds the goal not met: %{reason}",
                reason
            ));
            out.push(Signal::NextRound);
        }
    }

    fn read_result(&mut self, event: &Value, out: &mut Outbox) {
        self.count_usage(event, out);
        for denial in items(&event["permission_denials"]) {
            out.warn(phrase!(
                "Permission was denied for: %{action}",
                action = text(&denial["tool_name"])
            ));
        }
        if event["is_error"] == true {
            self.unsent.clear();
            out.fail(self.failure(event));
        } else if let Some(message) = self.unsent.pop_front() {
            out.write(&message);
        } else if event["stop_reason"] == "refusal" {
            out.fail(Failure::Refused);
        } else if self.judge == Judge::Claude && !out.has_replied() {
            // Where hooks are switched off it refuses the goal, and Goalpost keeps the loop instead.
            out.warn(Phrase::verbatim(&self.own_words));
            self.judge = Judge::StatusLine;
            out.write(&user(&Turn::carry_on(true).message()));
        } else {
            if !out.has_replied() && !self.own_words.is_empty() {
                out.warn(Phrase::verbatim(&self.own_words));
            }
            let verdict = match self.judge {
                Judge::Goalpost => None,
                Judge::Claude => Some(self.stored_verdict().unwrap_or(Verdict::Continue)),
                Judge::StatusLine => Some(Verdict::of_reply(out.final_message())),
            };
            self.may_have_old_goal = verdict.is_some_and(|verdict| verdict != Verdict::Met);
            out.end(verdict);
        }
    }

    /// A result has the cost, and the tokens of calls that printed no message.
    fn count_usage(&mut self, event: &Value, out: &mut Outbox) {
        let models = event["model_usage_since_last_result"]
            .as_object()
            .into_iter()
            .flat_map(|models| models.values());
        let all = models.fold(Usage::default(), |sum, model| {
            sum.plus(Usage {
                input_tokens: total(
                    model,
                    &[
                        "inputTokens",
                        "cacheReadInputTokens",
                        "cacheCreationInputTokens",
                    ],
                ),
                output_tokens: total(model, &["outputTokens"]),
                cost_usd: model["costUSD"].as_f64(),
            })
        });
        let counted = mem::take(&mut self.counted);
        // Older versions give only the conversation's running total.
        let grown = event["total_cost_usd"]
            .as_f64()
            .map(|cost| (cost - self.setup.session_cost).max(0.0));
        let cost_usd = if event["model_usage_since_last_result"].is_null() {
            grown
        } else {
            all.cost_usd
        };
        self.setup.session_cost += cost_usd.unwrap_or(0.0);
        out.used(Usage {
            input_tokens: all.input_tokens.saturating_sub(counted.input_tokens),
            output_tokens: all.output_tokens.saturating_sub(counted.output_tokens),
            cost_usd,
        });
    }

    fn failure(&self, result: &Value) -> Failure {
        let said = [
            plain(&result["result"]),
            plain(&result["errors"]),
            plain(&result["subtype"]),
        ];
        let detail = said
            .into_iter()
            .find(|said| !said.is_empty())
            .unwrap_or_default();
        let status = match self.error_kind.as_str() {
            "authentication_failed" => Some(401),
            "rate_limit" => Some(429),
            _ => result["api_error_status"].as_i64(),
        };
        match text(&result["subtype"]) {
            "error_max_budget_usd" => Failure::BudgetSpent,
            _ if detail.starts_with("No conversation found") => Failure::ConversationLost,
            _ => Failure::of_error(status, &detail).resetting_at(self.resets_at),
        }
    }

    /// Met, impossible and given up look alike on stdout. Only the conversation's file tells them apart.
    fn stored_verdict(&self) -> Option<Verdict> {
        let name = format!("{}.jsonl", self.setup.session.as_ref()?);
        let mut projects = self
            .setup
            .state_folders
            .first()?
            .join("projects")
            .read_dir()
            .ok()?
            .flatten();
        let file = projects.find_map(|project| File::open(project.path().join(&name)).ok())?;
        let lines = BufReader::new(file)
            .lines()
            .map_while(Result::ok)
            .filter(|line| line.contains("goal_status"));
        let entries = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let status = &entries
            .filter(|entry| entry["attachment"]["type"] == "goal_status")
            .last()?["attachment"];
        if status["failed"] == true {
            Some(Verdict::Blocked)
        } else {
            (status["met"] == true && status["sentinel"] != true).then_some(Verdict::Met)
        }
    }
}

impl Conversation for Claude {
    fn open(&mut self, out: &mut Outbox) {
        out.push(Signal::Ready {
            remembers: self.setup.session.is_some(),
        });
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        let slash_line = slash_line(turn);
        let mut body = user(&turn.message());
        // Keeps the CLI from inlining the files that `@path` names.
        body["client_composed"] = json!(true);
        if slash_line.is_some() {
            body["shouldQuery"] = json!(false);
        }
        let clearing = mem::take(&mut self.may_have_old_goal).then(|| user("/goal clear"));
        self.unsent = clearing
            .into_iter()
            .chain([body])
            .chain(slash_line.as_deref().map(user))
            .collect();
        self.judge = if turn.goal.is_some() {
            Judge::Claude
        } else {
            Judge::Goalpost
        };
        self.error_kind.clear();
        if let Some(first) = self.unsent.pop_front() {
            out.write(&first);
        }
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        let Some(event) = out.parse(line) else { return };
        match text(&event["type"]) {
            "system" => self.read_system(&event, out),
            "assistant" => self.read_assistant(&event, out),
            "user" => Self::read_user(&event, out),
            "result" => self.read_result(&event, out),
            "rate_limit_event" => {
                let limit = &event["rate_limit_info"];
                let resets_at = limit["resetsAt"]
                    .as_i64()
                    .filter(|_| limit["status"] == "rejected");
                self.resets_at = resets_at.map(|seconds| seconds.saturating_mul(1000));
            }
            "control_request" => {
                let refusal = json!({ "subtype": "error", "request_id": event["request_id"], "error": "Nobody is there." });
                out.write(&json!({ "type": "control_response", "response": refusal }));
            }
            "control_response" | "tool_progress" | "keep_alive" | "stream_event"
            | "command_lifecycle" => {}
            _ => out.unknown(line),
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) -> bool {
        self.unsent.clear();
        out.write(&json!({ "type": "control_request", "request_id": "stop", "request": { "subtype": "interrupt" } }));
        self.counted != Usage::default()
    }
}
