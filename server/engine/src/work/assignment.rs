//! What a worker needs besides the run.

use std::sync::Arc;

use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Environment, Result};

use super::halt::Halt;
use crate::{boundary::Machine, settings::config::Config, store::storage::Storage};

pub struct Assignment {
    pub storage: Arc<Storage>,
    pub environment: Environment,
    pub config: Result<Arc<Config>>,
    pub watchdog: WatchdogCommand,
    pub halt: Halt,
}

impl Assignment {
    pub fn machine(&self) -> Machine {
        Machine {
            environment: self.environment.clone(),
            config: self.config.clone(),
            watchdog: self.watchdog.clone(),
            stop: self.halt.stop().clone(),
        }
    }
}
