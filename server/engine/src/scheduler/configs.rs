//! The settings of each unfinished run. An edit to `config.toml` reaches a run when it next starts,
//! but a file that is caught in mid-save does not.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use goalpost_support::{Result, RunId, lock};

use crate::settings::{Settings, config::Config};

struct Remembered {
    agent: String,
    config: Arc<Config>,
}

pub struct RunConfigs {
    settings: Arc<Settings>,
    by_run: Mutex<HashMap<RunId, Remembered>>,
}

impl RunConfigs {
    pub fn new(settings: &Arc<Settings>) -> Self {
        Self {
            settings: Arc::clone(settings),
            by_run: Mutex::default(),
        }
    }

    pub fn remember(&self, run: &RunId, agent: &str, config: Arc<Config>) {
        let agent = agent.to_owned();
        lock(&self.by_run).insert(run.clone(), Remembered { agent, config });
    }

    pub fn has(&self, run: &RunId) -> bool {
        lock(&self.by_run).contains_key(run)
    }

    pub fn forget(&self, run: &RunId) {
        lock(&self.by_run).remove(run);
    }

    pub fn latest_for(&self, run: &RunId) -> Result<Arc<Config>> {
        let mut by_run = lock(&self.by_run);
        let Some(remembered) = by_run.get_mut(run) else {
            return self.settings.read().map(Arc::new);
        };
        if let Some(saved) = self.settings.read_if_saved()
            && saved.can_follow(&remembered.config, &remembered.agent)
        {
            remembered.config = Arc::new(saved);
        }
        Ok(Arc::clone(&remembered.config))
    }
}
