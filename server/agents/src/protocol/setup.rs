//! What one process of an agent is to work on.

use std::{fmt::Debug, path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The id by which a CLI can resume a conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ConversationId(pub String);

/// A folder of the run beyond the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherFolder {
    pub path: PathBuf,
    pub is_writable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub project: PathBuf,
    pub other_folders: Vec<OtherFolder>,
    pub state_folders: Vec<PathBuf>,
    /// In place of the profile's.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub system: String,
    /// A file that holds `system`, if there is any.
    pub system_file: Option<PathBuf>,
    /// The conversation to resume.
    pub conversation: Option<ConversationId>,
    /// The cost that the conversation has already been charged.
    pub conversation_cost: f64,
    pub budget_usd: Option<f64>,
    /// Whether Goalpost's boundary holds, so that the agent needs no sandbox of its own.
    pub confined: bool,
    pub server: Option<Arc<dyn LocalServer>>,
}

/// The HTTP server that a CLI opens on this machine, beside its protocol.
pub trait LocalServer: Debug + Send + Sync {
    /// Where the CLI is to open it.
    fn port(&self) -> u16;

    /// Null if it does not answer.
    fn get(&self, path: &str) -> Value;
}
