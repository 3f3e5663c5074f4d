//! The reply of the present turn, as far as it has come. Every turn that ends well ends here.

use std::mem;

use goalpost_model::event::EventBody;
use goalpost_support::text::tail;

use super::{
    failure::Failure,
    outbox::Outbox,
    signal::{Reply, Signal},
    warning::AgentWarning,
};
use crate::{turn::Turn, verdict::Verdict};

/// How much of the end of the final message is kept.
const KEPT_BYTES: usize = 8 * 1024;

#[derive(Default)]
pub struct Draft {
    has_native_goal: bool,
    has_replied: bool,
    final_message: String,
}

impl Draft {
    pub fn for_turn(turn: &Turn) -> Self {
        Self {
            has_native_goal: turn.goal.is_some(),
            ..Self::default()
        }
    }

    /// Whether the model has said or done anything.
    pub fn has_replied(&self) -> bool {
        self.has_replied
    }

    pub fn final_message(&self) -> &str {
        &self.final_message
    }

    pub fn message(&mut self, text: &str, out: &mut Outbox) {
        if !text.trim().is_empty() {
            self.final_message.clear();
            self.more_of_message(text, out);
        }
    }

    /// A further part of the latest message.
    pub fn more_of_message(&mut self, text: &str, out: &mut Outbox) {
        self.final_message.push_str(tail(text, KEPT_BYTES));
        if self.final_message.len() > KEPT_BYTES {
            self.final_message = tail(&self.final_message, KEPT_BYTES).to_owned();
        }
        if !text.trim().is_empty() {
            self.has_replied = true;
            let text = text.trim_end().to_owned();
            out.push(Signal::Event(EventBody::Message { text }));
        }
    }

    /// What was said before a tool call is not the final message.
    pub fn tool_call(&mut self, id: String, name: &str, text: String, out: &mut Outbox) {
        self.has_replied = true;
        self.final_message.clear();
        let name = name.to_owned();
        out.push(Signal::Event(EventBody::ToolCall { id, name, text }));
    }

    /// Ends the turn. Without a real reply from the model, that is a failure.
    pub fn end(&mut self, mut verdict: Option<Verdict>, out: &mut Outbox) {
        if !self.has_replied {
            out.fail(Failure::NoReply);
            return;
        }
        // A turn without a verdict would be taken for a step that is done after one round.
        if self.has_native_goal && verdict.is_none() {
            verdict = Some(Verdict::Continue);
        }
        self.has_replied = false;
        let text = mem::take(&mut self.final_message);
        out.push(Signal::Ended(Ok(Reply { text, verdict })));
    }

    /// Ends a turn that the model did not finish, whatever its text claims.
    pub fn cut_short(&mut self, cause: &str, out: &mut Outbox) {
        if !self.has_replied {
            let detail = format!("the turn was cut short before any reply ({cause})");
            out.fail(Failure::Error(detail));
            return;
        }
        let cause = cause.to_owned();
        out.warn(AgentWarning::CutShort { cause });
        self.end(Some(Verdict::Continue), out);
    }
}
