//! All that a boundary is to hold, whatever the back end.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::rules::Rules;
use crate::network::Network;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Policy {
    pub rules: Rules,
    pub network: Network,
    pub limits: Limits,
    /// They start before each program, in this order.
    pub services: Vec<Service>,
    pub agent: AgentFiles,
    /// Where writes outside the copy go. None gives each program a layer that ends with it.
    pub layer: Option<PathBuf>,
}

/// For one program with all its children. What is none follows from the machine's size.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    /// Threads count too.
    pub processes: Option<u64>,
    pub memory_mb: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Service {
    /// As the user wrote it.
    pub command: String,
    pub words: Vec<String>,
    /// How long it may take to come up.
    pub seconds: u64,
}

/// The agent works on copies of these. Its sign-in and conversations are copied back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AgentFiles {
    /// The folders whose own files are settings or sign-ins, by their real paths.
    pub folders: Vec<PathBuf>,
    /// Settings that lie outside those.
    pub loose_files: Vec<PathBuf>,
    /// Databases in those folders that hold its sign-in. It reaches the real ones through links.
    pub databases: Vec<PathBuf>,
    /// The user's own folder. What the settings say of any other is left out.
    pub project: PathBuf,
    /// Notes of the agent's that it gets, though they lie among the conversations.
    pub memories: Vec<PathBuf>,
    /// The id of the conversation that it is to resume.
    pub conversation: Option<String>,
    /// The layer for `folders`, which outlasts the copy. None puts them in the ordinary one.
    pub layer: Option<PathBuf>,
}
