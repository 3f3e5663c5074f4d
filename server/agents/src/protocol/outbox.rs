//! Collects signals until the engine takes them.

use std::mem;

use goalpost_model::{event::EventBody, run::Usage};
use goalpost_support::text::cut_middle;
use serde_json::Value;

use super::{failure::Failure, setup::ConversationId, signal::Signal, warning::AgentWarning};

const WARNING_BYTES: usize = 16 * 1024;

#[derive(Debug, Default)]
pub struct Outbox {
    signals: Vec<Signal>,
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

    pub(super) fn identified(&mut self, id: &str) {
        if !id.is_empty() {
            self.push(Signal::Identified(ConversationId(id.to_owned())));
        }
    }

    pub(super) fn warn(&mut self, mut warning: AgentWarning) {
        cut_middle(warning.text_mut(), WARNING_BYTES);
        self.push(Signal::Warning(warning));
    }

    /// Keeps a line that the protocol does not know.
    pub(super) fn unknown(&mut self, line: &str) {
        if !line.trim().is_empty() {
            let text = line.to_owned();
            self.push(Signal::Event(EventBody::Output { text }));
        }
    }

    pub(super) fn thinking(&mut self, text: String) {
        if !text.trim().is_empty() {
            self.push(Signal::Event(EventBody::Thinking { text }));
        }
    }

    pub(super) fn tool_result(&mut self, id: String, output: String, failed: bool) {
        self.command_result(id, output, failed, None);
    }

    pub(super) fn command_result(
        &mut self,
        id: String,
        output: String,
        failed: bool,
        exit_code: Option<i32>,
    ) {
        self.push(Signal::Event(EventBody::ToolResult {
            id,
            output,
            failed: failed || exit_code.is_some_and(|code| code != 0),
            exit_code,
        }));
    }

    pub(super) fn used(&mut self, usage: Usage) {
        let has_cost = usage.cost_usd.is_some_and(|cost| cost > 0.0);
        if has_cost || usage.input_tokens > 0 || usage.output_tokens > 0 {
            self.push(Signal::Used(usage));
        }
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.push(Signal::Ended(Err(failure)));
    }
}
