//! What it takes to run a program.

use std::sync::Arc;

use goalpost_sandbox::{Stop, WatchdogCommand};
use goalpost_support::{Environment, Result};

use crate::settings::{Settings, config::Config};

#[derive(Clone)]
pub struct Machine {
    pub environment: Environment,
    pub config: Result<Arc<Config>>,
    pub watchdog: WatchdogCommand,
    pub stop: Stop,
}

impl Machine {
    /// With the settings as they are now.
    pub fn of(settings: &Settings, watchdog: &WatchdogCommand) -> Self {
        Self {
            environment: settings.environment.clone(),
            config: settings.read().map(Arc::new),
            watchdog: watchdog.clone(),
            stop: Stop::default(),
        }
    }
}
