//! What Codex's `app-server` is asked, and what it prints.

use std::collections::BTreeMap;

use goalpost_model::{agent::ModelList, form::Choice};
use macro_rules_attribute::apply;
use serde::Deserialize;
use serde_json::Value;

use crate::protocol::{
    json::{self, List, Readable, lenient},
    reset::Reset,
    rpc::Call,
    wording::{SERVICE_UNAVAILABLE, TOO_MANY_REQUESTS, UNAUTHORIZED},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Initialize,
    StartThread,
    ResumeThread,
    InjectItems,
    StartTurn,
    Steer,
    ListModels,
    SetGoal,
    ClearGoal,
    ClearGoalBeforeResuming,
}

impl Call for Request {
    fn method(self) -> &'static str {
        match self {
            Self::Initialize => "initialize",
            Self::StartThread => "thread/start",
            Self::ResumeThread => "thread/resume",
            Self::InjectItems => "thread/inject_items",
            Self::StartTurn => "turn/start",
            Self::Steer => "turn/steer",
            Self::ListModels => "model/list",
            Self::SetGoal => "thread/goal/set",
            Self::ClearGoal | Self::ClearGoalBeforeResuming => "thread/goal/clear",
        }
    }
}

#[apply(lenient)]
pub struct OpenedThread {
    pub thread: Thread,
}

#[apply(lenient)]
pub struct Thread {
    pub id: String,
}

/// What any notification may say about whom it concerns.
#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub thread_id: Option<String>,
}

pub enum Notification {
    TurnStarted(TurnNotice),
    TurnCompleted(TurnNotice),
    ItemStarted(ItemNotice),
    ItemCompleted(ItemNotice),
    TokensUsed(UsageNotice),
    GoalUpdated(GoalNotice),
    LimitsUpdated(LimitsNotice),
    Error(ErrorNotice),
    Unknown,
}

impl Notification {
    pub fn new(method: &str, params: &Value) -> Self {
        match method {
            "turn/started" => Self::TurnStarted(json::read(params)),
            "turn/completed" => Self::TurnCompleted(json::read(params)),
            "item/started" => Self::ItemStarted(json::read(params)),
            "item/completed" => Self::ItemCompleted(json::read(params)),
            "thread/tokenUsage/updated" => Self::TokensUsed(json::read(params)),
            "thread/goal/updated" => Self::GoalUpdated(json::read(params)),
            "account/rateLimits/updated" => Self::LimitsUpdated(json::read(params)),
            "error" => Self::Error(json::read(params)),
            _ => Self::Unknown,
        }
    }
}

#[apply(lenient)]
pub struct TurnNotice {
    pub turn: TurnState,
}

#[apply(lenient)]
pub struct TurnState {
    pub id: String,
    pub status: TurnStatus,
    pub error: TurnError,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    Completed,
    Interrupted,
    #[default]
    #[serde(other)]
    Failed,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct ErrorNotice {
    pub error: TurnError,
    pub will_retry: bool,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    pub message: Readable,
    pub additional_details: Readable,
    #[serde(rename = "codexErrorInfo")]
    pub info: Option<ErrorInfo>,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum ErrorInfo {
    /// The name of what failed, with the status that it got.
    Http(BTreeMap<String, HttpFailure>),
    Kind(ErrorKind),
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct HttpFailure {
    pub http_status_code: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ErrorKind {
    Unauthorized,
    UsageLimitExceeded,
    RateLimitExceeded,
    #[serde(alias = "internalServerError")]
    ServerOverloaded,
    ModelNotFound,
    ContextWindowExceeded,
    #[serde(other)]
    Other,
}

impl TurnError {
    pub fn text(&self) -> String {
        let text = format!("{} {}", self.message.0, self.additional_details.0);
        text.trim().to_owned()
    }

    pub fn http_status(&self) -> Option<i64> {
        match self.info.as_ref()? {
            ErrorInfo::Http(causes) => causes.values().find_map(|cause| cause.http_status_code),
            ErrorInfo::Kind(ErrorKind::Unauthorized) => Some(UNAUTHORIZED),
            ErrorInfo::Kind(ErrorKind::UsageLimitExceeded | ErrorKind::RateLimitExceeded) => {
                Some(TOO_MANY_REQUESTS)
            }
            ErrorInfo::Kind(ErrorKind::ServerOverloaded) => Some(SERVICE_UNAVAILABLE),
            ErrorInfo::Kind(
                ErrorKind::ModelNotFound | ErrorKind::ContextWindowExceeded | ErrorKind::Other,
            ) => None,
        }
    }

    pub fn is_of_unknown_model(&self) -> bool {
        matches!(self.info, Some(ErrorInfo::Kind(ErrorKind::ModelNotFound)))
    }

    /// What cut the model's answer short, if that is the error.
    pub fn cut_short_by(&self) -> Option<&str> {
        if let Some(ErrorInfo::Kind(ErrorKind::ContextWindowExceeded)) = self.info {
            return Some("contextWindowExceeded");
        }
        let (_, reason) = self
            .message
            .0
            .split_once("Incomplete response returned, reason: ")?;
        Some(reason)
    }
}

#[apply(lenient)]
pub struct ItemNotice {
    pub item: Item,
}

#[derive(Default, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Item {
    #[serde(alias = "plan")]
    AgentMessage {
        text: String,
    },
    UserMessage {
        #[serde(default, rename = "clientId")]
        client_id: Option<String>,
    },
    Reasoning {
        summary: Readable,
    },
    CommandExecution(Command),
    FileChange(Edit),
    WebSearch(ToolCall),
    #[serde(
        rename = "mcpToolCall",
        alias = "dynamicToolCall",
        alias = "collabAgentToolCall"
    )]
    ToolCall(ToolCall),
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemStatus {
    #[serde(alias = "declined")]
    Failed,
    #[default]
    #[serde(other)]
    Other,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Command {
    pub id: Readable,
    pub status: ItemStatus,
    #[serde(rename = "command")]
    pub line: Readable,
    pub aggregated_output: Readable,
    pub exit_code: Option<i32>,
}

#[apply(lenient)]
pub struct Edit {
    pub id: Readable,
    pub status: ItemStatus,
    pub changes: List<Change>,
}

#[apply(lenient)]
pub struct Change {
    pub path: Readable,
    pub diff: String,
}

#[apply(lenient)]
pub struct ToolCall {
    pub id: Readable,
    pub status: ItemStatus,
    pub tool: String,
    pub arguments: Value,
    /// Only a web search has one.
    pub query: Readable,
    pub result: Readable,
    pub error: ToolError,
}

#[apply(lenient)]
pub struct ToolError {
    pub message: String,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct UsageNotice {
    pub token_usage: TokenUsage,
}

#[apply(lenient)]
pub struct TokenUsage {
    pub last: Tokens,
}

#[apply(lenient)]
pub struct Tokens {
    #[serde(rename = "inputTokens")]
    pub input: u64,
    #[serde(rename = "outputTokens")]
    pub output: u64,
}

#[apply(lenient)]
pub struct GoalNotice {
    pub goal: Goal,
}

#[apply(lenient)]
pub struct Goal {
    pub status: GoalStatus,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum GoalStatus {
    Active,
    Complete,
    Blocked,
    UsageLimited,
    BudgetLimited,
    /// Paused, refused, or in a state that is not known.
    #[default]
    #[serde(other)]
    Inactive,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct LimitsNotice {
    pub rate_limits: Limits,
}

#[apply(lenient)]
pub struct Limits {
    pub primary: Window,
    pub secondary: Window,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub used_percent: f64,
    /// In seconds since 1970.
    pub resets_at: Option<i64>,
}

impl Limits {
    /// When the last of the windows that are used up opens again.
    pub fn reset(&self) -> Option<Reset> {
        let mut latest = None;
        for window in [&self.primary, &self.secondary] {
            if window.used_percent >= 100.0 {
                latest = window.resets_at.max(latest);
            }
        }
        latest.map(Reset::at_second)
    }
}

/// Codex asks for leave to do something.
#[apply(lenient)]
pub struct Approval {
    pub command: Option<String>,
}

#[apply(lenient)]
pub struct Models {
    pub data: List<Model>,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    #[serde(rename = "model")]
    pub name: String,
    pub display_name: String,
    pub supported_reasoning_efforts: List<Effort>,
}

#[apply(lenient)]
#[serde(rename_all = "camelCase")]
pub struct Effort {
    pub reasoning_effort: String,
}

impl From<Models> for ModelList {
    fn from(models: Models) -> Self {
        let mut list = Self::default();
        for model in models.data {
            list.models.push(Choice {
                value: model.name,
                label: model.display_name,
            });
            for Effort { reasoning_effort } in model.supported_reasoning_efforts {
                if !list.efforts.contains(&reasoning_effort) {
                    list.efforts.push(reasoning_effort);
                }
            }
        }
        list
    }
}
