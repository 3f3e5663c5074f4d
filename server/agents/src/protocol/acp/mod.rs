//! The Agent Client Protocol.

mod updates;

use std::mem;

use goalpost_model::{Phrase, phrase, run::Usage};
use serde_json::{Value, json};

use self::updates::Updates;
use super::{
    Conversation, Failure, Outbox, Setup, Signal,
    failure::RETRIES_ALLOWED,
    options,
    outbox::{items, plain, text, total},
    path_text,
    rpc::{self, Incoming, Rpc},
};
use crate::{delivery::Turn, family::Quirks};

const AUTHENTICATION_REQUIRED: i64 = -32000;
/// An extension by which a CLI that reports errors as text can be asked to report them as events too.
const SESSION_EVENTS: &str = "github.com/copilot";

pub fn arguments(setup: &Setup, quirks: &Quirks) -> Vec<String> {
    // The flag takes a comma for a separator.
    let folders = setup
        .other_folders
        .iter()
        .map(|(folder, _)| path_text(folder))
        .filter(|folder| !folder.contains(','));
    options(folders.filter_map(|folder| Some((quirks.folder_flag?, Some(folder)))))
}

pub struct Acp {
    setup: Setup,
    model: Option<String>,
    quirks: Quirks,
    rpc: Rpc,
    updates: Updates,
    /// Whether the session was loaded, and so has its earlier turns.
    remembers: bool,
    /// The usage that the previous turn reported.
    earlier: Usage,
    failed_calls: u64,
    /// A failure that was reported beside the turn, which itself will seem to end well.
    failure: Option<Failure>,
    /// The CLI's own latest words, which it is about to repeat as if they were the model's.
    own_words: Option<String>,
}

impl Acp {
    pub fn new(setup: Setup, model: Option<String>, quirks: Quirks) -> Self {
        let (rpc, updates, earlier) = Default::default();
        Self {
            setup,
            model,
            quirks,
            rpc,
            updates,
            remembers: false,
            earlier,
            failed_calls: 0,
            failure: None,
            own_words: None,
        }
    }

    fn open_session(&mut self, out: &mut Outbox) {
        let mut params = json!({ "cwd": path_text(&self.setup.project), "mcpServers": [] });
        if let Some(session) = &self.setup.session {
            params["sessionId"] = json!(session);
            self.rpc.call("session/load", &params, out);
        } else {
            self.setup.session_cost = 0.0;
            self.rpc.call("session/new", &params, out);
        }
    }

    fn read_response(&mut self, method: &str, result: Result<Value, Value>, out: &mut Outbox) {
        self.updates.flush(out);
        match (method, result) {
            ("initialize", Ok(result)) => {
                self.setup
                    .session
                    .take_if(|_| result["agentCapabilities"]["loadSession"] != true);
                self.open_session(out);
            }
            ("session/load", Err(_)) => {
                self.setup.session = None;
                self.open_session(out);
            }
            ("session/new" | "session/load", Ok(result)) => {
                let session = self
                    .setup
                    .session
                    .get_or_insert_with(|| plain(&result["sessionId"]));
                out.push(Signal::Session(session.clone()));
                if let Some(model) = &self.model {
                    self.rpc.call(
                        "session/set_model",
                        &json!({ "sessionId": session, "modelId": model }),
                        out,
                    );
                }
                self.remembers = method == "session/load";
                if self.model.is_none() {
                    out.push(Signal::Ready {
                        remembers: self.remembers,
                    });
                }
            }
            ("session/set_model", Ok(_)) => out.push(Signal::Ready {
                remembers: self.remembers,
            }),
            (_, Ok(result)) => self.end_turn(&result, out),
            (_, Err(error)) => {
                let details = [&error["data"]["details"], &error["data"]["message"]]
                    .map(plain)
                    .concat();
                let detail = format!("{} {details}", text(&error["message"]));
                let code = error["code"].as_i64().map(|code| {
                    if code == AUTHENTICATION_REQUIRED {
                        401
                    } else {
                        code
                    }
                });
                out.fail(Failure::of_error(code, detail.trim()));
            }
        }
    }

    fn end_turn(&mut self, result: &Value, out: &mut Outbox) {
        let (standard, extended) = (&result["usage"], &result["_meta"]["quota"]["token_count"]);
        let reported = Usage {
            input_tokens: total(standard, &["inputTokens"]).max(total(extended, &["input_tokens"])),
            output_tokens: total(standard, &["outputTokens"])
                .max(total(extended, &["output_tokens"])),
            cost_usd: None,
        };
        let earlier = if self.quirks.cumulative_usage {
            mem::replace(&mut self.earlier, reported)
        } else {
            Usage::default()
        };
        out.used(Usage {
            input_tokens: reported.input_tokens.saturating_sub(earlier.input_tokens),
            output_tokens: reported.output_tokens.saturating_sub(earlier.output_tokens),
            cost_usd: None,
        });
        let own_error = self.quirks.errors_as_text
            && reported == earlier
            && out.final_message().starts_with("Error: ");
        match (self.failure.take(), text(&result["stopReason"])) {
            (Some(failure), _) => out.fail(failure),
            _ if own_error => out.fail(Failure::of_error(None, out.final_message())),
            (_, "refusal") => out.fail(Failure::Refused),
            (_, "cancelled") => out.fail(Failure::Error("cancelled".into())),
            _ => out.end(None),
        }
    }

    fn read_update(&mut self, update: &Value, line: &str, out: &mut Outbox) {
        let words = text(&update["content"]["text"]);
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk"
                if self
                    .own_words
                    .take_if(|own| words.ends_with(own.as_str()))
                    .is_some() => {}
            "agent_thought_chunk"
                if self.quirks.retries_as_thoughts && words.trim_start().starts_with("[Retry ") =>
            {
                self.note_failed_call(None, words, out);
            }
            "usage_update" => {
                let cost = update["cost"]["amount"]
                    .as_f64()
                    .filter(|_| update["cost"]["currency"] == "USD");
                let grown = cost.map(|cost| (cost - self.setup.session_cost).max(0.0));
                self.setup.session_cost += grown.unwrap_or(0.0);
                out.used(Usage {
                    cost_usd: grown,
                    ..Usage::default()
                });
            }
            _ => {
                self.failed_calls = 0;
                self.updates.read(update, line, out);
            }
        }
    }

    fn read_session_event(&mut self, event: &Value, out: &mut Outbox) {
        let (status, message) = (
            event["data"]["statusCode"].as_i64(),
            text(&event["data"]["message"]),
        );
        match text(&event["type"]) {
            "model.call_failure" if status == Some(429) => {
                self.note_failed_call(status, "HTTP 429", out)
            }
            "session.error" => self.failure = Some(Failure::of_error(status, message)),
            "session.info" | "session.warning" => out.warn(Phrase::verbatim(message)),
            _ => {}
        }
        self.own_words = Some(message.to_owned()).filter(|message| !message.is_empty());
    }

    /// Left alone, these CLIs retry a rate limit for over a minute.
    fn note_failed_call(&mut self, status: Option<i64>, detail: &str, out: &mut Outbox) {
        self.updates.flush(out);
        self.failed_calls += 1;
        match Failure::of_error(status, detail) {
            failure @ Failure::RateLimited { .. } if self.failed_calls >= RETRIES_ALLOWED => {
                out.fail(failure)
            }
            _ => out.warn(phrase!(
                "The model call failed and is being retried: %{detail}",
                detail
            )),
        }
    }

    /// The boundary decides what may be touched, so whatever can be allowed once is.
    fn permit(&mut self, id: &Value, request: &Value, out: &mut Outbox) {
        self.updates.read_tool(&request["toolCall"], true, out);
        let option = |kind: &str| {
            items(&request["options"])
                .iter()
                .find(|option| option["kind"] == kind)
        };
        let allowing = option("allow_once").or_else(|| option("allow_always"));
        if allowing.is_none() {
            out.warn(phrase!(
                "Permission was denied for: %{action}",
                action = text(&request["toolCall"]["title"])
            ));
        }
        let outcome = match allowing.or_else(|| option("reject_once")) {
            Some(option) => json!({ "outcome": "selected", "optionId": option["optionId"] }),
            None => json!({ "outcome": "cancelled" }),
        };
        rpc::answer(id, &json!({ "outcome": outcome }), out);
    }
}

impl Conversation for Acp {
    fn open(&mut self, out: &mut Outbox) {
        let mut capabilities =
            json!({ "fs": { "readTextFile": false, "writeTextFile": false }, "terminal": false });
        if self.quirks.errors_as_text {
            let events = [
                "session.error",
                "session.warning",
                "session.info",
                "model.call_failure",
            ];
            capabilities["_meta"] = json!({ SESSION_EVENTS: { "events": events } });
        }
        let client = json!({ "name": "goalpost", "version": env!("CARGO_PKG_VERSION") });
        self.rpc.call(
            "initialize",
            &json!({ "protocolVersion": 1, "clientInfo": client, "clientCapabilities": capabilities }),
            out,
        );
    }

    fn send(&mut self, turn: &Turn, out: &mut Outbox) {
        let prompt = json!({ "sessionId": self.setup.session, "prompt": [{ "type": "text", "text": turn.message() }] });
        self.updates.start_turn();
        self.rpc.call("session/prompt", &prompt, out);
    }

    fn read(&mut self, line: &str, out: &mut Outbox) {
        match self.rpc.read(line, out) {
            Some(Incoming::Response { method, result }) => self.read_response(method, result, out),
            Some(Incoming::Request { id, method, params })
                if method == "session/request_permission" =>
            {
                self.permit(&id, &params, out);
            }
            Some(Incoming::Request { id, .. }) => rpc::answer_unknown(&id, out),
            // Loading a session replays its old updates.
            Some(Incoming::Notification { .. }) if !self.rpc.awaits("session/prompt") => {}
            Some(Incoming::Notification { method, params }) if method == "session/update" => {
                self.read_update(&params["update"], line, out);
            }
            Some(Incoming::Notification { method, params })
                if method.starts_with(SESSION_EVENTS) =>
            {
                self.read_session_event(&params, out);
            }
            Some(Incoming::Notification { .. }) => out.unknown(line),
            None => {}
        }
    }

    fn read_stderr(&mut self, line: &str, out: &mut Outbox) {
        let logged = self
            .quirks
            .error_log_mark
            .and_then(|mark| line.split_once(mark));
        if let Some((_, details)) =
            logged.filter(|_| self.rpc.awaits("session/prompt") && !line.contains("small=true"))
        {
            self.note_failed_call(
                None,
                details
                    .split_once("error")
                    .map_or(details, |(_, error)| error.trim_start_matches(['=', '.'])),
                out,
            );
        }
    }

    fn flush(&mut self, out: &mut Outbox) {
        self.updates.flush(out);
    }
}
