//! What `config.toml` holds.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use goalpost_agents::Roster;
use goalpost_model::agent::Profile;
use goalpost_support::Environment;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub max_parallel_runs: NonZeroUsize,
    /// More folders that every agent may write.
    pub writable: Vec<PathBuf>,
    /// The first wait after a rate limit that states no reset. It doubles with each further one.
    pub retry_seconds: u64,
    pub agents: BTreeMap<String, Profile>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_parallel_runs: const { NonZeroUsize::new(4).unwrap() },
            writable: Vec::new(),
            retry_seconds: 60,
            agents: BTreeMap::new(),
        }
    }
}

impl Config {
    /// How many runs may work at once.
    pub fn places(&self) -> usize {
        self.max_parallel_runs.get()
    }

    pub fn roster(&self, environment: &Environment) -> Roster {
        Roster::new(self.agents.clone(), environment.clone())
    }

    /// Whether a run of `agent` may take these settings in place of `earlier`. A file that is cut
    /// short can be valid TOML.
    pub fn can_follow(&self, earlier: &Self, agent: &str) -> bool {
        let has_lost_profile =
            earlier.agents.contains_key(agent) && !self.agents.contains_key(agent);
        !has_lost_profile && self.roster(&Environment::default()).agent(agent).is_ok()
    }
}
