//! A stand-in for an agent that speaks the Agent Client Protocol. It cannot resume a session.

use goalpost_testing::Folder;
use serde_json::{Value, json};

/// The one that `acp_agent.sh` gives out.
const SESSION_ID: &str = "scripted-session";

/// A turn ends as `end_turn`, unless it has an `Error` or a `Stop`.
#[derive(Debug)]
pub enum AcpAction<'a> {
    Say(&'a str),
    /// The same, written a byte at a time.
    Trickle(&'a str),
    Think(&'a str),
    ToolOutput(&'a str),
    /// A line of stdout that is not part of the protocol.
    Raw(&'a str),
    /// Calls a method of the client with these parameters, and waits for its answer.
    Ask(&'a str, Value),
    /// Ends the turn with a JSON-RPC error of this code and message.
    Error(i64, &'a str),
    /// Ends the turn with this stop reason.
    Stop(&'a str),
}

pub struct AcpAgent {
    pub name: String,
    /// Its table in config.toml.
    pub profile: String,
    /// In the temporary folder, where it can write from inside the boundary.
    state: Folder,
}

impl AcpAgent {
    pub(super) fn new(name: &str, state: Folder, turns: &[&[AcpAction]]) -> Self {
        assert!(!turns.is_empty(), "an agent needs a turn to play");
        state.write("agent.sh", include_str!("acp_agent.sh"));
        state.write("received.jsonl", "");
        for (index, actions) in turns.iter().enumerate() {
            write_turn(&state, index + 1, actions);
        }
        let folder = state.path_text();
        Self {
            name: name.to_owned(),
            profile: format!("protocol = 'acp'\ncommand = ['bash', '{folder}/agent.sh']"),
            state,
        }
    }

    /// Every message from Goalpost, oldest first.
    pub fn received(&self) -> Vec<Value> {
        let log = self.state.read("received.jsonl");
        log.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn prompts(&self) -> Vec<String> {
        let mut prompts = Vec::new();
        for message in self.received() {
            if let Some(parts) = message["params"]["prompt"].as_array() {
                let texts: Vec<&str> = parts
                    .iter()
                    .filter_map(|part| part["text"].as_str())
                    .collect();
                prompts.push(texts.join("\n"));
            }
        }
        prompts
    }
}

/// Each action becomes a line of bash, and a file with what it prints.
fn write_turn(state: &Folder, number: usize, actions: &[AcpAction]) {
    let mut script = Vec::new();
    for (index, action) in actions
        .iter()
        .chain(&[AcpAction::Stop("end_turn")])
        .enumerate()
    {
        let id = format!("action-{number}-{index}");
        state.write(&id, output_of(action, &id));
        let file = format!("\"$state/{id}\"");
        script.push(match action {
            AcpAction::Trickle(_) => format!("trickle {file}"),
            AcpAction::Ask(..) => format!("cat {file}; receive"),
            AcpAction::Error(..) | AcpAction::Stop(_) => format!("respond \"$(<{file})\"; return"),
            _ => format!("cat {file}"),
        });
    }
    state.write(format!("turn-{number}.sh"), script.join("\n"));
}

fn output_of(action: &AcpAction, id: &str) -> String {
    match action {
        AcpAction::Say(text) | AcpAction::Trickle(text) => chunk("agent_message_chunk", text),
        AcpAction::Think(text) => chunk("agent_thought_chunk", text),
        AcpAction::ToolOutput(text) => tool_call(id, text),
        AcpAction::Raw(line) => format!("{line}\n"),
        AcpAction::Ask(method, params) => {
            let mut request =
                json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
            request["params"]["sessionId"] = json!(SESSION_ID);
            format!("{request}\n")
        }
        AcpAction::Error(code, message) => {
            let error = json!({ "code": code, "message": message });
            format!("\"error\":{error}")
        }
        AcpAction::Stop(reason) => {
            let result = json!({ "stopReason": reason });
            format!("\"result\":{result}")
        }
    }
}

fn chunk(kind: &str, text: &str) -> String {
    update(&json!({ "sessionUpdate": kind, "content": { "type": "text", "text": text } }))
}

fn tool_call(id: &str, output: &str) -> String {
    let start = update(&json!({
        "sessionUpdate": "tool_call",
        "toolCallId": id,
        "title": "Scripted tool",
        "kind": "execute",
        "status": "in_progress",
    }));
    let end = update(&json!({
        "sessionUpdate": "tool_call_update",
        "toolCallId": id,
        "status": "completed",
        "content": [{ "type": "content", "content": { "type": "text", "text": output } }],
    }));
    format!("{start}{end}")
}

fn update(update: &Value) -> String {
    let params = json!({ "sessionId": SESSION_ID, "update": update });
    let notification = json!({ "jsonrpc": "2.0", "method": "session/update", "params": params });
    format!("{notification}\n")
}
