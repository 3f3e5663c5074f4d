//! Turns the items of a Codex turn into events.

use super::messages::{Item, ItemStatus};
use crate::protocol::{draft::Draft, json::tool_input, outbox::Outbox};

pub fn start(item: Item, draft: &mut Draft, out: &mut Outbox) {
    match item {
        Item::CommandExecution(command) => {
            draft.tool_call(command.id.0, "Shell", command.line.0, out);
        }
        Item::FileChange(edit) => {
            let paths: Vec<String> = edit
                .changes
                .into_iter()
                .map(|change| change.path.0)
                .collect();
            draft.tool_call(edit.id.0, "Edit", paths.join("\n"), out);
        }
        Item::WebSearch(search) => draft.tool_call(search.id.0, "Web search", search.query.0, out),
        Item::ToolCall(call) => {
            draft.tool_call(call.id.0, &call.tool, tool_input(&call.arguments), out);
        }
        Item::AgentMessage { .. }
        | Item::Reasoning { .. }
        | Item::UserMessage { .. }
        | Item::Other => {}
    }
}

pub fn complete(item: Item, draft: &mut Draft, out: &mut Outbox) {
    match item {
        Item::AgentMessage { text } => draft.message(&text, out),
        Item::Reasoning { summary } => out.thinking(summary.0),
        Item::CommandExecution(command) => {
            let failed = command.status == ItemStatus::Failed;
            out.command_result(
                command.id.0,
                command.aggregated_output.0,
                failed,
                command.exit_code,
            );
        }
        Item::FileChange(edit) => {
            let diff: String = edit.changes.into_iter().map(|change| change.diff).collect();
            out.tool_result(edit.id.0, diff, edit.status == ItemStatus::Failed);
        }
        Item::WebSearch(call) | Item::ToolCall(call) => {
            let output = call.result.0 + &call.error.message;
            out.tool_result(call.id.0, output, call.status == ItemStatus::Failed);
        }
        Item::UserMessage { .. } | Item::Other => {}
    }
}
