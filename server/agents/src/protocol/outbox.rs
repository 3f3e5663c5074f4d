//! What a conversation tells the engine, and small readers of the JSON that CLIs print.

use std::mem;

use goalpost_model::{Phrase, event::EventBody, run::Usage};
use serde_json::Value;

use super::Failure;
use crate::delivery::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// Text for the process's stdin.
    Write(String),
    CloseInput,
    /// Turns can be sent. Unless `remembers`, the agent knows nothing of earlier ones.
    Ready {
        remembers: bool,
    },
    /// The id by which the conversation can be resumed.
    Session(String),
    Event(EventBody),
    Warning(Phrase),
    /// Usage to add to the run's.
    Used(Usage),
    /// The agent would have stopped, and its own goal loop sends it on.
    NextRound,
    Ended(Result<Reply, Failure>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// The agent's final message. Empty if a tool call came last.
    pub text: String,
    /// What the agent's own goal loop concluded.
    pub verdict: Option<Verdict>,
}

#[derive(Debug, Default)]
pub struct Outbox {
    signals: Vec<Signal>,
    /// Whether the model has said or done anything in this turn.
    replied: bool,
    final_message: String,
}

impl Outbox {
    pub fn take(&mut self) -> Vec<Signal> {
        mem::take(&mut self.signals)
    }

    pub(super) fn push(&mut self, signal: Signal) {
        self.signals.push(signal);
    }

    pub(super) fn write(&mut self, message: &Value) {
        self.push(Signal::Write(format!("{message}\n")));
    }

    pub(super) fn warn(&mut self, warning: Phrase) {
        self.push(Signal::Warning(warning));
    }

    pub(super) fn unknown(&mut self, line: &str) {
        if !line.trim().is_empty() {
            self.push(Signal::Event(EventBody::Output {
                text: line.to_owned(),
            }));
        }
    }

    /// A line as a JSON object. Anything else is kept as unknown output.
    pub(super) fn parse(&mut self, line: &str) -> Option<Value> {
        let message = serde_json::from_str(line).ok().filter(Value::is_object);
        if message.is_none() {
            self.unknown(line);
        }
        message
    }

    pub(super) fn message(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.final_message.clear();
            self.more_of_message(text);
        }
    }

    /// A further part of the latest message.
    pub(super) fn more_of_message(&mut self, text: &str) {
        const KEPT_BYTES: usize = 8 * 1024;
        let tail = |text: &str| text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES));
        self.final_message.push_str(&text[tail(text)..]);
        self.final_message.drain(..tail(&self.final_message));
        if !text.trim().is_empty() {
            self.replied = true;
            self.push(Signal::Event(EventBody::Message {
                text: text.trim_end().to_owned(),
            }));
        }
    }

    pub(super) fn thinking(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.push(Signal::Event(EventBody::Thinking {
                text: text.to_owned(),
            }));
        }
    }

    pub(super) fn tool_call(&mut self, id: &Value, name: &str, input: &Value) {
        self.replied = true;
        self.final_message.clear();
        let text = match (input["command"].as_str(), input) {
            (Some(command), _) => command.to_owned(),
            (_, Value::Object(fields)) => fields
                .iter()
                .map(|(name, value)| format!("{name}: {}", plain(value)))
                .collect::<Vec<_>>()
                .join("\n"),
            _ => plain(input),
        };
        self.push(Signal::Event(EventBody::ToolCall {
            id: plain(id),
            name: name.to_owned(),
            text,
        }));
    }

    pub(super) fn tool_result(&mut self, id: &Value, output: String, failed: bool) {
        self.push(Signal::Event(EventBody::ToolResult {
            id: plain(id),
            output,
            failed,
        }));
    }

    pub(super) fn used(&mut self, usage: Usage) {
        if Usage::default().plus(usage) != Usage::default() {
            self.push(Signal::Used(usage));
        }
    }

    pub(super) fn has_replied(&self) -> bool {
        self.replied
    }

    pub(super) fn final_message(&self) -> &str {
        &self.final_message
    }

    /// Ends the turn. Without a real reply from the model, that is a failure.
    pub(super) fn end(&mut self, verdict: Option<Verdict>) {
        let reply = Reply {
            text: mem::take(&mut self.final_message),
            verdict,
        };
        let ending = if mem::take(&mut self.replied) {
            Ok(reply)
        } else {
            Err(Failure::NoReply)
        };
        self.push(Signal::Ended(ending));
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.replied = false;
        self.push(Signal::Ended(Err(failure)));
    }
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The sum of some numeric fields.
pub(super) fn total(value: &Value, fields: &[&str]) -> u64 {
    fields
        .iter()
        .filter_map(|field| value[field].as_u64())
        .fold(0, u64::saturating_add)
}

/// A value as people read it: text without quotes, and a list of text blocks as their text.
pub(super) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(plain).collect::<Vec<_>>().join("\n"),
        Value::Object(block) if block.get("type").is_some_and(|kind| kind == "image") => {
            "[image]".to_owned()
        }
        Value::Object(block) => block
            .get("text")
            .or(block.get("content"))
            .map_or_else(|| value.to_string(), plain),
        _ => value.to_string(),
    }
}
