//! What Claude Code prints as stream-json.

use std::collections::BTreeMap;

use goalpost_model::{agent::ModelList, form::Choice, run::Usage};
use macro_rules_attribute::apply;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{
    json::{self, List, Readable, lenient},
    reset::Reset,
    wording::{PAYMENT_REQUIRED, SERVICE_UNAVAILABLE, TOO_MANY_REQUESTS, UNAUTHORIZED},
};

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    System(System),
    Assistant(Assistant),
    User(User),
    Result(Outcome),
    #[serde(rename = "rate_limit_event")]
    RateLimit(RateLimit),
    ControlRequest(ControlRequest),
    ControlResponse(ControlResponse),
    CommandLifecycle(Lifecycle),
    #[serde(alias = "tool_progress", alias = "keep_alive", alias = "stream_event")]
    Bookkeeping,
    #[default]
    #[serde(other)]
    Unknown,
}

impl Event {
    pub fn of_line(line: &str) -> Self {
        match json::object(line) {
            Some(object) => json::read(&object),
            None => Self::Unknown,
        }
    }
}

#[apply(lenient)]
pub struct System {
    pub subtype: SystemKind,
    pub session_id: String,
    pub attempt: u64,
    pub max_retries: Option<u64>,
    pub retry_delay_ms: u64,
    pub error_status: Option<i64>,
    pub error: Readable,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SystemKind {
    Init,
    ApiRetry,
    #[default]
    #[serde(other)]
    Other,
}

#[apply(lenient)]
pub struct Assistant {
    pub message: Message,
    /// Given where a subagent speaks.
    pub parent_tool_use_id: Option<Readable>,
    pub error: Option<ErrorKind>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    AuthenticationFailed,
    RateLimit,
    #[serde(alias = "account_on_hold")]
    BillingError,
    #[serde(alias = "overloaded")]
    ServerError,
    ModelNotFound,
    MaxOutputTokens,
    #[serde(other)]
    Other,
}

impl ErrorKind {
    /// The status that it amounts to, whichever it came with.
    pub fn http_status(self) -> Option<i64> {
        match self {
            Self::AuthenticationFailed => Some(UNAUTHORIZED),
            Self::RateLimit => Some(TOO_MANY_REQUESTS),
            Self::BillingError => Some(PAYMENT_REQUIRED),
            Self::ServerError => Some(SERVICE_UNAVAILABLE),
            Self::ModelNotFound | Self::MaxOutputTokens | Self::Other => None,
        }
    }
}

#[apply(lenient)]
pub struct User {
    pub message: Message,
    pub goal_not_met: bool,
}

#[apply(lenient)]
pub struct Message {
    pub id: Readable,
    pub model: String,
    pub content: Value,
    pub usage: CallUsage,
}

impl Message {
    /// Whether the CLI wrote it, and not the model.
    pub fn is_synthetic(&self) -> bool {
        self.model == "<synthetic>"
    }

    pub fn blocks(&self) -> List<Block> {
        json::read(&self.content)
    }

    /// The content is text, or a list of blocks.
    pub fn text(&self) -> String {
        json::readable(&self.content)
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        thinking: String,
    },
    ToolUse(ToolUse),
    ToolResult(ToolResult),
    #[serde(other)]
    Other,
}

#[apply(lenient)]
pub struct ToolUse {
    pub id: Readable,
    pub name: String,
    pub input: Value,
}

#[apply(lenient)]
pub struct ToolResult {
    pub tool_use_id: Readable,
    pub content: Readable,
    pub is_error: bool,
}

impl ToolResult {
    /// It stands only in the text, and only for a command that failed.
    pub fn exit_code(&self) -> Option<i32> {
        let first_line = self.content.0.lines().next().filter(|_| self.is_error)?;
        first_line.strip_prefix("Exit code ")?.parse().ok()
    }
}

/// A message spells these names one way, and a result the other.
#[apply(lenient)]
pub struct CallUsage {
    #[serde(rename = "input_tokens", alias = "inputTokens")]
    pub input: u64,
    #[serde(rename = "cache_read_input_tokens", alias = "cacheReadInputTokens")]
    pub cache_read: u64,
    #[serde(
        rename = "cache_creation_input_tokens",
        alias = "cacheCreationInputTokens"
    )]
    pub cache_write: u64,
    #[serde(rename = "output_tokens", alias = "outputTokens")]
    pub output: u64,
    #[serde(rename = "costUSD")]
    pub cost: Option<f64>,
}

impl CallUsage {
    pub fn total(&self) -> Usage {
        let cached = self.cache_read.saturating_add(self.cache_write);
        Usage {
            input_tokens: self.input.saturating_add(cached),
            output_tokens: self.output,
            cost_usd: self.cost,
        }
    }
}

/// The `result` that answers each message sent.
#[apply(lenient)]
pub struct Outcome {
    pub subtype: String,
    pub is_error: Option<bool>,
    pub api_error_status: Option<i64>,
    pub stop_reason: StopReason,
    pub result: Readable,
    pub errors: Readable,
    pub permission_denials: List<Denial>,
    pub total_cost_usd: Option<f64>,
    pub model_usage_since_last_result: Option<BTreeMap<String, CallUsage>>,
}

impl Outcome {
    pub fn error_text(&self) -> &str {
        if !self.result.0.is_empty() {
            return &self.result.0;
        }
        if !self.errors.0.is_empty() {
            return &self.errors.0;
        }
        &self.subtype
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Refusal,
    MaxTokens,
    ModelContextWindowExceeded,
    PauseTurn,
    #[default]
    #[serde(other)]
    Other,
}

#[apply(lenient)]
pub struct Denial {
    pub tool_name: String,
}

#[apply(lenient)]
pub struct RateLimit {
    #[serde(rename = "rate_limit_info")]
    pub info: RateLimitInfo,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct RateLimitInfo {
    pub status: String,
    /// In seconds since 1970.
    pub resets_at: Option<i64>,
    pub is_using_overage: bool,
    pub overage_status: String,
    pub overage_resets_at: Option<i64>,
}

impl RateLimitInfo {
    /// On overage it works although its plan is used up, so the plan's reset says nothing. Once both
    /// are used up, either reset lets it go on.
    pub fn reset(&self) -> Option<Reset> {
        let plan = self
            .resets_at
            .filter(|_| self.status == "rejected" && !self.is_using_overage);
        let is_overage_spent = self.status == "rejected" && self.overage_status == "rejected";
        let overage = self.overage_resets_at.filter(|_| is_overage_spent);
        plan.into_iter().chain(overage).min().map(Reset::at_second)
    }
}

#[apply(lenient)]
pub struct ControlRequest {
    pub request_id: Value,
    pub request: Value,
}

#[apply(lenient)]
pub struct Lifecycle {
    pub command_uuid: String,
    pub state: String,
}

#[apply(lenient)]
pub struct ControlResponse {
    pub response: ControlAnswer,
}

#[apply(lenient)]
pub struct ControlAnswer {
    pub request_id: String,
    pub response: Offer,
}

#[apply(lenient)]
pub struct Offer {
    pub models: List<Model>,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub value: String,
    pub display_name: String,
}

impl From<Offer> for ModelList {
    fn from(offer: Offer) -> Self {
        let choice = |model: Model| Choice {
            value: model.value,
            label: model.display_name,
        };
        Self {
            models: offer.models.into_iter().map(choice).collect(),
            efforts: Vec::new(),
        }
    }
}
