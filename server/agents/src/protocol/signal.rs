//! What a conversation tells the engine.

use std::path::PathBuf;

use goalpost_model::{agent::ModelList, event::EventBody, run::Usage};

use super::{failure::Failure, setup::ConversationId, warning::AgentWarning};
use crate::verdict::Verdict;

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// Text for the process's stdin.
    Write(String),
    CloseInput,
    /// Turns can be sent. Unless `remembers`, the agent knows nothing of earlier ones.
    Ready {
        remembers: bool,
    },
    Identified(ConversationId),
    Event(EventBody),
    Warning(AgentWarning),
    /// Usage to add to the run's.
    Used(Usage),
    /// The agent would have stopped, and its own goal loop sends it on.
    NextRound,
    /// The agent has taken up the oldest message that was added to its turn.
    Heard,
    Models(ModelList),
    /// The turn cannot end before `Conversation::read_log` is called.
    ReadLog(LogQuery),
    Ended(Result<Reply, Failure>),
}

/// Asks for the lines of `folder/*/file_name` that contain `mark`. A missing file has none.
#[derive(Clone, Debug, PartialEq)]
pub struct LogQuery {
    pub folder: PathBuf,
    pub file_name: String,
    pub mark: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// The end of the agent's final message. Empty if a tool call came last.
    pub text: String,
    /// Counts for more than the text. A native goal and a turn that was cut short always have one.
    pub verdict: Option<Verdict>,
}
