//! What `config.toml` holds.

use std::{collections::BTreeMap, num::NonZeroUsize, path::PathBuf};

use goalpost_agents::Roster;
use goalpost_model::{Problem, agent::Profile};
use goalpost_sandbox::boundary::matching;
use goalpost_support::Environment;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use ureq::http::{Uri, uri::Authority};

use crate::settings::{notify_target::Target, project_file::dollars};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub max_parallel_runs: NonZeroUsize,
    /// More folders that every agent may write.
    pub writable: Vec<PathBuf>,
    pub require_boundary: bool,
    /// What no run may read.
    pub hidden: Vec<PathPattern>,
    /// What runs may use under `/dev`.
    pub devices: Vec<PathPattern>,
    /// The first wait in an outage, or after a rate limit that states no reset. It doubles with each further one.
    pub retry_seconds: u64,
    /// How long a run waits for a provider that is unavailable.
    pub outage_seconds: u64,
    #[serde(deserialize_with = "dollars")]
    pub daily_cost_usd: Option<f64>,
    /// The names under which the user's own tunnel or proxy serves Goalpost.
    pub allowed_hosts: Vec<HostName>,
    pub notify: Vec<Target>,
    /// Each is read by itself afterwards, so that a fault stays that profile's own.
    #[serde(deserialize_with = "skip_profiles")]
    pub agents: BTreeMap<String, Result<Profile, Problem>>,
}

fn skip_profiles<'de, D: Deserializer<'de>, T: Default>(deserializer: D) -> Result<T, D::Error> {
    deserializer
        .deserialize_map(IgnoredAny)
        .map(|_| T::default())
}

/// A name, perhaps with a port. A whole address is taken too, since that is what people copy.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct HostName(pub Authority);

impl TryFrom<String> for HostName {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        let address = typed.trim().to_lowercase().parse::<Uri>().ok();
        let host = address.and_then(|address| address.into_parts().authority);
        host.filter(|host| !host.as_str().contains(['*', '@']))
            .map(Self)
            .ok_or("expected one host's full name, such as desk.example.ts.net")
    }
}

/// A full path or one from `~`, whose last part may have wildcards.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "PathBuf")]
pub struct PathPattern(PathBuf);

impl TryFrom<PathBuf> for PathPattern {
    type Error = &'static str;

    /// A pattern that matches nothing by mistake would leave a secret in plain sight.
    fn try_from(path: PathBuf) -> Result<Self, Self::Error> {
        if !path.is_absolute() && !path.starts_with("~") {
            return Err("expected a path that starts with / or ~/");
        }
        if path.parent().is_some_and(|folder| {
            folder.to_string_lossy().contains(['*', '?', '[', '{']) && !folder.exists()
        }) {
            return Err("only the last part of the path may have a wildcard");
        }
        Ok(Self(path))
    }
}

impl PathPattern {
    pub fn find(&self, environment: &Environment) -> Vec<PathBuf> {
        matching(&environment.expand_home(&self.0))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_parallel_runs: const { NonZeroUsize::new(4).unwrap() },
            writable: Vec::new(),
            require_boundary: false,
            hidden: Vec::new(),
            devices: Vec::new(),
            retry_seconds: 60,
            outage_seconds: 7200,
            daily_cost_usd: None,
            allowed_hosts: Vec::new(),
            notify: Vec::new(),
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
