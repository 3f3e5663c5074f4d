//! What an agent is asked over the Agent Client Protocol, and what it prints.

use goalpost_model::run::Usage;
use macro_rules_attribute::apply;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{
    json::{List, Readable, lenient},
    rpc::Call,
    wording::{PAYMENT_REQUIRED, TOO_MANY_REQUESTS, UNAUTHORIZED},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Initialize,
    Authenticate,
    NewSession,
    LoadSession,
    ResumeSession,
    SetModel,
    SetOption,
    Prompt,
}

impl Call for Request {
    fn method(self) -> &'static str {
        match self {
            Self::Initialize => "initialize",
            Self::Authenticate => "authenticate",
            Self::ResumeSession => "session/resume",
            Self::NewSession => "session/new",
            Self::LoadSession => "session/load",
            Self::SetModel => "session/set_model",
            Self::SetOption => "session/set_config_option",
            Self::Prompt => "session/prompt",
        }
    }
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Greeting {
    pub agent_capabilities: Capabilities,
    pub auth_methods: List<AuthMethod>,
}

#[apply(lenient)]
pub struct AuthMethod {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
}

impl AuthMethod {
    /// Whether it takes a key from the environment. Any other may open a browser, and nobody is there.
    pub fn needs_no_person(&self) -> bool {
        let words = format!("{} {}", self.id, self.name).to_lowercase();
        let names_key = words.replace(['-', '_', ' '], "").contains("apikey");
        self.kind == "env_var" || (names_key && self.kind != "terminal")
    }
}

/// Each is an object where the agent has it.
#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct SessionCapabilities {
    pub resume: Value,
    pub additional_directories: Value,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub load_session: bool,
    #[serde(rename = "sessionCapabilities")]
    pub session: SessionCapabilities,
    #[serde(rename = "promptCapabilities")]
    pub prompt: PromptCapabilities,
}

#[apply(lenient)]
pub struct PromptCapabilities {
    pub image: bool,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct NewSession {
    pub session_id: Readable,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct TurnEnd {
    pub stop_reason: StopReason,
    pub usage: Tokens,
    #[serde(rename = "_meta")]
    pub meta: Meta,
}

impl TurnEnd {
    /// Tokens are reported in the standard's place, in an extension's, or in both.
    pub fn tokens(&self) -> Usage {
        let extended = &self.meta.quota.token_count;
        Usage {
            input_tokens: self.usage.input.max(extended.input),
            output_tokens: self.usage.output.max(extended.output),
            cost_usd: None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(from = "Readable")]
pub enum StopReason {
    #[default]
    EndTurn,
    Refusal,
    Cancelled,
    /// Such as `max_tokens` and `max_turn_requests`.
    Other(String),
}

impl From<Readable> for StopReason {
    fn from(Readable(reason): Readable) -> Self {
        match reason.as_str() {
            "" | "end_turn" => Self::EndTurn,
            "refusal" => Self::Refusal,
            "cancelled" => Self::Cancelled,
            _ => Self::Other(reason),
        }
    }
}

#[apply(lenient)]
pub struct Meta {
    pub quota: Quota,
    pub usage: Tokens,
    #[serde(rename = "opencode/retry")]
    pub retry: Option<Retry>,
}

#[apply(lenient)]
pub struct Quota {
    pub token_count: Tokens,
}

#[apply(lenient)]
pub struct Tokens {
    #[serde(rename = "inputTokens", alias = "input_tokens", alias = "promptTokens")]
    pub input: u64,
    #[serde(
        rename = "outputTokens",
        alias = "output_tokens",
        alias = "completionTokens"
    )]
    pub output: u64,
}

impl From<&Tokens> for Usage {
    fn from(tokens: &Tokens) -> Self {
        Self {
            input_tokens: tokens.input,
            output_tokens: tokens.output,
            cost_usd: None,
        }
    }
}

#[apply(lenient)]
pub struct UpdateNotice {
    pub update: Update,
}

#[derive(Default, Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case")]
pub enum Update {
    AgentMessageChunk(Chunk),
    AgentThoughtChunk(Chunk),
    #[serde(alias = "tool_call_update")]
    ToolCall(ToolCall),
    Plan(Plan),
    #[serde(rename = "usage_update")]
    Usage(UsageUpdate),
    #[serde(rename = "session_info_update")]
    Info(SessionInfo),
    #[serde(
        alias = "user_message_chunk",
        alias = "available_commands_update",
        alias = "current_mode_update",
        alias = "config_option_update"
    )]
    Bookkeeping,
    #[default]
    #[serde(other)]
    Unknown,
}

#[apply(lenient)]
pub struct Chunk {
    pub content: Content,
    #[serde(rename = "_meta")]
    pub meta: Meta,
}

#[apply(lenient)]
pub struct SessionInfo {
    #[serde(rename = "_meta")]
    pub meta: Meta,
}

/// `OpenCode` 2 announces so that it will try a model call again.
#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Retry {
    pub next_retry_at: String,
    pub error: RetryError,
}

#[apply(lenient)]
pub struct RetryError {
    pub status: Option<i64>,
    pub message: String,
    pub response: RetryResponse,
}

#[apply(lenient)]
pub struct RetryResponse {
    pub body: String,
}

/// Vibe does so.
#[apply(lenient)]
pub struct RetryNotice {
    pub category: String,
    pub detail: String,
}

#[apply(lenient)]
pub struct Content {
    pub text: String,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    #[serde(rename = "toolCallId")]
    pub id: Readable,
    pub kind: String,
    pub title: String,
    pub status: ToolStatus,
    pub raw_input: Value,
    pub content: List<ToolContent>,
    pub raw_output: Value,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Pending,
    Completed,
    Failed,
    #[default]
    #[serde(other)]
    Running,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum ToolContent {
    Diff {
        path: String,
        #[serde(rename = "newText")]
        new_text: String,
    },
    Other(Readable),
}

#[apply(lenient)]
pub struct Plan {
    pub entries: List<PlanEntry>,
}

#[apply(lenient)]
pub struct PlanEntry {
    pub status: String,
    pub content: String,
}

#[apply(lenient)]
pub struct UsageUpdate {
    pub cost: Cost,
}

/// The running total of a conversation.
#[apply(lenient)]
pub struct Cost {
    pub amount: f64,
    pub currency: String,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct PermissionRequest {
    pub tool_call: ToolCall,
    pub options: List<PermissionOption>,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct PermissionOption {
    pub option_id: Value,
    pub kind: OptionKind,
}

/// In the order in which Goalpost prefers them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OptionKind {
    AllowOnce,
    AllowAlways,
    RejectOnce,
    #[default]
    #[serde(other)]
    Other,
}

/// An event of Copilot's extension.
#[apply(lenient)]
pub struct SessionEvent {
    #[serde(rename = "type")]
    pub kind: SessionEventKind,
    pub data: SessionEventData,
}

#[derive(Default, Deserialize)]
pub enum SessionEventKind {
    #[serde(rename = "model.call_failure")]
    CallFailure,
    #[serde(rename = "session.error")]
    Error,
    #[serde(rename = "session.info", alias = "session.warning")]
    Notice,
    #[default]
    #[serde(other)]
    Other,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct SessionEventData {
    pub status_code: Option<i64>,
    pub error_type: String,
    pub message: Readable,
    /// The provider's answer to a call that failed.
    pub error_message: Readable,
}

impl SessionEventData {
    pub fn http_status(&self) -> Option<i64> {
        match (self.status_code, self.error_type.as_str()) {
            (None, "authentication") => Some(UNAUTHORIZED),
            (None, "rate_limit") => Some(TOO_MANY_REQUESTS),
            (None, "quota") => Some(PAYMENT_REQUIRED),
            (status, _) => status,
        }
    }
}
