//! The one event type that every agent's output becomes.

use macro_rules_attribute::apply;

use crate::{
    evidence::LookKind,
    message::{Arrival, Attachment},
    run::{Run, Status, Usage},
};

#[apply(wire)]
pub struct Event {
    /// Counts up from 1 within a run.
    pub seq: u64,
    pub at: i64,
    #[serde(flatten)]
    pub body: EventBody,
    /// A message's Markdown as safe HTML. Only the paged transcript has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub html: Option<String>,
}

#[apply(wire)]
#[serde(tag = "type")]
pub enum EventBody {
    Status {
        status: Status,
        text: String,
    },
    Step {
        number: usize,
        of: usize,
        text: String,
    },
    Round {
        number: u32,
    },
    /// What Goalpost sent.
    Prompt {
        text: String,
    },
    /// What the user said: a follow-up, or with `arrival` a message to the working run.
    User {
        text: String,
        attachments: Vec<Attachment>,
        arrival: Option<Arrival>,
    },
    Message {
        text: String,
    },
    Thinking {
        text: String,
    },
    ToolCall {
        id: String,
        name: String,
        text: String,
    },
    ToolResult {
        id: String,
        output: String,
        failed: bool,
        /// A command's, where the agent reports it.
        #[serde(default, rename = "exitCode", skip_serializing_if = "Option::is_none")]
        exit_code: Option<i32>,
    },
    /// The agent's changes are others than before.
    Changed {
        files: usize,
    },
    /// The run's total so far.
    Usage {
        usage: Usage,
    },
    Notice {
        text: String,
        warning: bool,
    },
    /// A line that the protocol does not know, as it came.
    Output {
        text: String,
    },
    /// A done-when command's result.
    Check {
        command: String,
        output: String,
        passed: bool,
        /// Only under a strict proof.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        look: Option<LookKind>,
        #[serde(
            default,
            rename = "durationMs",
            skip_serializing_if = "Option::is_none"
        )]
        duration_ms: Option<u64>,
    },
}

impl EventBody {
    /// The part that can be long, and the short labels beside it.
    pub fn texts_mut(&mut self) -> (Option<&mut String>, Vec<&mut String>) {
        match self {
            Self::Round { .. } | Self::Usage { .. } | Self::Changed { .. } => (None, Vec::new()),
            Self::Status { text, .. }
            | Self::Step { text, .. }
            | Self::Prompt { text }
            | Self::User { text, .. }
            | Self::Message { text }
            | Self::Thinking { text }
            | Self::Notice { text, .. }
            | Self::Output { text } => (Some(text), Vec::new()),
            Self::ToolCall { id, name, text } => (Some(text), vec![id, name]),
            Self::ToolResult {
                id: label, output, ..
            }
            | Self::Check {
                command: label,
                output,
                ..
            } => (Some(output), vec![label]),
        }
    }
}

/// A stretch of a run's events, oldest first.
#[apply(wire)]
pub struct Transcript {
    pub events: Vec<Event>,
    /// The number of the run's newest event.
    pub last: u64,
}

/// An item of `/api/events`.
#[apply(wire)]
#[serde(tag = "type")]
pub enum Update {
    /// A run changed its state.
    Run(Box<Run>),
    /// A run has new events.
    Output { id: String },
    /// A package changed on disk.
    Presets,
    /// A run was deleted or dismissed, or a folder was added or forgotten.
    Lists,
}
