//! Gathers a turn's chunks and tool call updates into whole events.

use std::{collections::HashSet, mem};

use goalpost_support::text::tail;

use super::messages::{Plan, ToolCall, ToolContent, ToolStatus};
use crate::protocol::{
    draft::Draft,
    json::{exit_code_at, readable, tool_input},
    outbox::Outbox,
};

const GATHERED_BYTES: usize = 64 * 1024;
/// These two bound what is remembered of an agent that never ends its tool calls.
const OPEN_CALLS: usize = 4096;
const ID_BYTES: usize = 256;
/// The protocol has no place for it. These are those of `opencode` and `copilot`.
const EXIT_CODE_PLACES: [&str; 2] = ["/metadata/exit", "/contents/0/exitCode"];

#[derive(Default)]
pub struct Gatherer {
    message: String,
    thought: String,
    /// The ids of the tool calls that have been shown and have not ended.
    open_calls: HashSet<String>,
}

impl Gatherer {
    pub fn add_to_message(&mut self, text: &str, draft: &mut Draft, out: &mut Outbox) {
        out.thinking(mem::take(&mut self.thought));
        self.message.push_str(text);
        if self.message.len() > GATHERED_BYTES {
            self.flush(draft, out);
        }
    }

    pub fn add_to_thought(&mut self, text: &str, draft: &mut Draft, out: &mut Outbox) {
        // What is said after a thought starts on a line of its own.
        self.message.push('\n');
        draft.more_of_message(&mem::take(&mut self.message), out);
        self.thought.push_str(text);
        if self.thought.len() > GATHERED_BYTES {
            self.flush(draft, out);
        }
    }

    pub fn read_plan(&mut self, plan: Plan, draft: &mut Draft, out: &mut Outbox) {
        self.flush(draft, out);
        let mut lines = Vec::new();
        for entry in plan.entries {
            lines.push(format!("[{}] {}", entry.status, entry.content));
        }
        out.thinking(lines.join("\n"));
    }

    /// A call is shown once its input is known, which for some CLIs is only in a later update.
    pub fn read_tool_call(&mut self, call: ToolCall, draft: &mut Draft, out: &mut Outbox) {
        self.flush(draft, out);
        if call.status != ToolStatus::Pending || has_input(&call) {
            self.show_once(&call, draft, out);
        }
        if matches!(call.status, ToolStatus::Completed | ToolStatus::Failed) {
            self.open_calls.remove(tail(&call.id.0, ID_BYTES));
            show_result(call, out);
        }
    }

    pub fn show_once(&mut self, call: &ToolCall, draft: &mut Draft, out: &mut Outbox) {
        if self.open_calls.len() > OPEN_CALLS {
            self.open_calls.clear();
        }
        let is_new = self
            .open_calls
            .insert(tail(&call.id.0, ID_BYTES).to_owned());
        if is_new {
            let text = if has_input(call) {
                tool_input(&call.raw_input)
            } else {
                call.title.clone()
            };
            draft.tool_call(call.id.0.clone(), name_of(call), text, out);
        }
    }

    pub fn flush(&mut self, draft: &mut Draft, out: &mut Outbox) {
        out.thinking(mem::take(&mut self.thought));
        draft.more_of_message(&mem::take(&mut self.message), out);
    }
}

/// A CLI may name the folder before it knows the command.
fn has_input(call: &ToolCall) -> bool {
    let Some(arguments) = call.raw_input.as_object() else {
        return false;
    };
    arguments.keys().any(|name| name != "cwd")
}

fn name_of(call: &ToolCall) -> &str {
    for name in [&call.kind, &call.title] {
        if !name.is_empty() && name != "other" {
            return name;
        }
    }
    "tool"
}

fn show_result(call: ToolCall, out: &mut Outbox) {
    let mut parts = Vec::new();
    for part in call.content {
        parts.push(match part {
            ToolContent::Diff { path, new_text } => format!("{path}\n{new_text}"),
            ToolContent::Other(text) => text.0,
        });
    }
    let mut output = parts.join("\n");
    if output.is_empty() {
        output = readable(&call.raw_output);
    }
    let exit_code = EXIT_CODE_PLACES
        .iter()
        .find_map(|place| exit_code_at(&call.raw_output, place));
    out.command_result(
        call.id.0,
        output,
        call.status == ToolStatus::Failed,
        exit_code,
    );
}
