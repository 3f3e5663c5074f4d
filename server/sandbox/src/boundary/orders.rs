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
    /// A port of the program's that Goalpost reaches under the same number.
    pub published_port: Option<u16>,
    pub keeps_terminal: bool,
}
