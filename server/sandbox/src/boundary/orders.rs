//! What a launcher hands to the supervisor of one program.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{backend::Backend, policy::Policy};

#[derive(Debug, Serialize, Deserialize)]
pub struct Orders {
    /// None where only the services are to be seen to.
    pub backend: Option<Backend>,
    pub policy: Policy,
    /// The working folder, as the program names it.
    pub folder: PathBuf,
    /// An empty folder, which the supervisor removes at the end.
    pub scratch: PathBuf,
    pub reports: PathBuf,
    pub published_port: Option<PublishedPort>,
    pub keeps_terminal: bool,
}

/// A port outside, through which Goalpost connects to the program.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum PublishedPort {
    /// It leads to the one of the same number.
    Same(u16),
    /// Each connection starts with the number of the port that it is for.
    Door(u16),
}
