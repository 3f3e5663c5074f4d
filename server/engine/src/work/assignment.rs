//! What a worker needs besides the run.

use std::sync::Arc;

use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Environment, Result};

use super::halt::Halt;
use crate::{settings::config::Config, store::storage::Storage};

pub struct Assignment {
    pub storage: Arc<Storage>,
    pub environment: Environment,
    pub config: Result<Arc<Config>>,
    pub watchdog: WatchdogCommand,
    pub halt: Halt,
}
