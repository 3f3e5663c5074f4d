//! Gathers a session's chunks and tool call updates into whole events.

use std::{collections::HashMap, mem};

use serde_json::Value;

use crate::protocol::{
    Outbox,
    outbox::{items, plain, text},
};

const GATHERED_BYTES: usize = 64 * 1024;

#[derive(Default)]
pub struct Updates {
    message: String,
    thought: String,
    /// The tool calls that have not ended, and whether each has been shown.
    tools: HashMap<String, bool>,
}

impl Updates {
    pub fn start_turn(&mut self) {
        self.tools.clear();
    }

    pub fn read(&mut self, update: &Value, line: &str, out: &mut Outbox) {
        match text(&update["sessionUpdate"]) {
            "agent_message_chunk" => {
                out.thinking(&mem::take(&mut self.thought));
                self.message.push_str(text(&update["content"]["text"]));
            }
            "agent_thought_chunk" => {
                out.more_of_message(&(mem::take(&mut self.message) + "\n"));
                self.thought.push_str(text(&update["content"]["text"]));
            }
            "tool_call" | "tool_call_update" => self.read_tool(update, false, out),
            "plan" => {
                self.flush(out);
                let steps = items(&update["entries"])
                    .iter()
                    .map(|step| format!("[{}] {}", text(&step["status"]), text(&step["content"])));
                out.thinking(&steps.collect::<Vec<_>>().join("\n"));
            }
            "user_message_chunk"
            | "available_commands_update"
            | "current_mode_update"
            | "config_option_update"
            | "session_info_update" => {}
            _ => out.unknown(line),
        }
        if self.message.len() + self.thought.len() > GATHERED_BYTES {
            self.flush(out);
        }
    }

    /// A call is shown once its input is known, which for some CLIs is only in a later update.
    pub fn read_tool(&mut self, call: &Value, about_to_run: bool, out: &mut Outbox) {
        self.flush(out);
        let (id, status, input) = (
            &call["toolCallId"],
            text(&call["status"]),
            &call["rawInput"],
        );
        let has_input = input.as_object().is_some_and(|input| !input.is_empty());
        let shown = self.tools.entry(plain(id)).or_default();
        if !*shown && (about_to_run || has_input || status != "pending") {
            *shown = true;
            let name = [&call["kind"], &call["title"]]
                .map(text)
                .into_iter()
                .find(|name| !["", "other"].contains(name));
            out.tool_call(
                id,
                name.unwrap_or("tool"),
                if has_input { input } else { &call["title"] },
            );
        }
        if matches!(status, "completed" | "failed") {
            self.tools.remove(&plain(id));
            let part = |part: &Value| {
                if part["type"] == "diff" {
                    format!("{}\n{}", text(&part["path"]), text(&part["newText"]))
                } else {
                    plain(part)
                }
            };
            let content = items(&call["content"])
                .iter()
                .map(part)
                .collect::<Vec<_>>()
                .join("\n");
            out.tool_result(
                id,
                if content.is_empty() {
                    plain(&call["rawOutput"])
                } else {
                    content
                },
                status == "failed",
            );
        }
    }

    pub fn flush(&mut self, out: &mut Outbox) {
        out.thinking(&mem::take(&mut self.thought));
        out.more_of_message(&mem::take(&mut self.message));
    }
}
