//! What pi prints in its RPC mode.

use goalpost_model::{form::Choice, run::Usage};
use macro_rules_attribute::apply;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::json::{self, List, Readable, lenient};

/// How the types of the events start that Goalpost has no use for.
const BOOKKEEPING: &[&str] = &[
    "agent_",
    "auto_",
    "compaction_",
    "entry_",
    "extension_ui",
    "message_",
    "queue_",
    "response",
    "tool_execution_",
    "turn_",
];

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Response(Response),
    MessageEnd(MessageEnd),
    ToolExecutionStart(ToolStart),
    ToolExecutionEnd(ToolEnd),
    AutoRetryStart(Retry),
    ExtensionUiRequest(Dialog),
    AgentSettled(Settled),
    Bookkeeping,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn of_line(line: &str) -> Self {
        let Some(object) = json::object(line) else {
            // It echoes a picture, in a line so long that its middle was cut.
            let is_echo = line.starts_with('{') && line.contains(r#""type":"image""#);
            return if is_echo {
                Self::Bookkeeping
            } else {
                Self::Unknown
            };
        };
        let Header { kind } = json::read(&object);
        let is_routine = BOOKKEEPING.iter().any(|start| kind.starts_with(start));
        match json::read(&object) {
            Self::Unknown if is_routine => Self::Bookkeeping,
            event => event,
        }
    }
}

#[apply(lenient)]
pub struct Header {
    #[serde(rename = "type")]
    pub kind: String,
}

#[apply(lenient)]
pub struct Response {
    pub command: String,
    pub success: Option<bool>,
    pub error: Readable,
    pub data: State,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub session_id: Readable,
    pub message_count: Option<u64>,
    pub models: List<Model>,
}

#[apply(lenient)]
pub struct Model {
    pub id: String,
    pub name: String,
    pub provider: String,
}

impl From<Model> for Choice {
    fn from(model: Model) -> Self {
        Self {
            value: format!("{}/{}", model.provider, model.id),
            label: model.name,
        }
    }
}

#[apply(lenient)]
pub struct MessageEnd {
    pub message: Message,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub role: Role,
    pub content: List<Block>,
    pub usage: CallUsage,
    pub stop_reason: StopReason,
    #[serde(rename = "errorMessage")]
    pub error: Readable,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Assistant,
    User,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(from = "Readable")]
pub enum StopReason {
    #[default]
    Finished,
    Failed,
    /// Such as `length`.
    Other(String),
}

impl From<Readable> for StopReason {
    fn from(Readable(reason): Readable) -> Self {
        match reason.as_str() {
            "" | "stop" | "toolUse" => Self::Finished,
            "error" | "aborted" => Self::Failed,
            _ => Self::Other(reason),
        }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    #[serde(other)]
    Other,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct CallUsage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
    pub cost: Cost,
}

#[apply(lenient)]
pub struct Cost {
    pub total: Option<f64>,
}

impl CallUsage {
    pub fn total(&self) -> Usage {
        let cached = self.cache_read.saturating_add(self.cache_write);
        Usage {
            input_tokens: self.input.saturating_add(cached),
            output_tokens: self.output,
            cost_usd: self.cost.total,
        }
    }
}

#[apply(lenient)]
pub struct ToolStart {
    #[serde(rename = "toolCallId")]
    pub id: Readable,
    #[serde(rename = "toolName")]
    pub name: String,
    pub args: Value,
}

#[apply(lenient)]
pub struct ToolEnd {
    #[serde(rename = "toolCallId")]
    pub id: Readable,
    pub result: Value,
    #[serde(rename = "isError")]
    pub is_error: bool,
}

#[apply(lenient)]
pub struct Retry {
    #[serde(rename = "errorMessage")]
    pub error: Readable,
}

#[apply(lenient)]
pub struct Dialog {
    pub id: Value,
    pub method: String,
    pub title: String,
}

impl Dialog {
    pub fn awaits_answer(&self) -> bool {
        matches!(
            self.method.as_str(),
            "select" | "confirm" | "input" | "editor"
        )
    }
}

#[apply(lenient)]
pub struct Settled {
    pub aborted: bool,
}
