//! What `config.toml` holds.

use std::{
    collections::BTreeMap,
    num::{NonZeroU64, NonZeroUsize},
    path::Path,
};

use goalpost_agents::Roster;
use goalpost_model::{Problem, agent::Profile, settings::AllowedEntry};
use goalpost_sandbox::{boundary::Rules, network::Reach};
use goalpost_support::Environment;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use ureq::http::{Uri, uri::Authority};

use crate::settings::{
    allowed::{Allowed, PathPattern, VariableName},
    notify_target::Target,
    project_file::dollars,
};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub max_parallel_runs: NonZeroUsize,
    /// These six are those of [`Allowed`], for all runs. Flattened, a fault in them would lose its line.
    readable: Vec<PathPattern>,
    writable: Vec<PathPattern>,
    variables: Vec<VariableName>,
    reachable: Vec<Reach>,
    hidden: Vec<PathPattern>,
    devices: Vec<PathPattern>,
    /// Each also counts for the projects in its folder.
    projects: BTreeMap<PathPattern, Allowed>,
    presets: BTreeMap<String, Allowed>,
    /// For each program of a run, with its children.
    pub max_processes: Option<NonZeroU64>,
    pub max_memory_mb: Option<NonZeroU64>,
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

impl Default for Config {
    fn default() -> Self {
        Self {
            max_parallel_runs: const { NonZeroUsize::new(4).unwrap() },
            writable: Vec::new(),
            readable: Vec::new(),
            variables: Vec::new(),
            reachable: Vec::new(),
            projects: BTreeMap::new(),
            presets: BTreeMap::new(),
            max_processes: None,
            max_memory_mb: None,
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

    /// `project` is a real path.
    pub fn allowed_for(&self, project: &Path, preset: &str, environment: &Environment) -> Allowed {
        let mut allowed = self.allowed_for_all();
        let holds_project = |folder: &PathPattern| {
            folder
                .find(environment)
                .iter()
                .any(|one| project.starts_with(Rules::real(one)))
        };
        let of_project = self
            .projects
            .iter()
            .filter(|(folder, _)| holds_project(folder));
        for more in of_project
            .map(|(_, more)| more)
            .chain(self.presets.get(preset))
        {
            allowed.add(more);
        }
        allowed
    }

    fn allowed_for_all(&self) -> Allowed {
        Allowed {
            readable: self.readable.clone(),
            writable: self.writable.clone(),
            variables: self.variables.clone(),
            reachable: self.reachable.clone(),
            hidden: self.hidden.clone(),
            devices: self.devices.clone(),
        }
    }

    /// Those for all runs come first.
    pub fn allowed_entries(&self) -> Vec<AllowedEntry> {
        let for_all = self.allowed_for_all();
        let of_projects = self
            .projects
            .iter()
            .map(|(folder, allowed)| (Some(folder.as_written()), None, allowed));
        let of_presets = self
            .presets
            .iter()
            .map(|(id, allowed)| (None, Some(id.clone()), allowed));
        let mut entries = Vec::new();
        for (project, preset, allowed) in [(None, None, &for_all)]
            .into_iter()
            .chain(of_projects)
            .chain(of_presets)
        {
            entries.extend(allowed.entries().into_iter().map(|allowance| AllowedEntry {
                project: project.clone(),
                preset: preset.clone(),
                allowance,
            }));
        }
        entries
    }

    pub fn allowed_variables(&self) -> Vec<String> {
        let tables = self.projects.values().chain(self.presets.values());
        let names = tables
            .flat_map(|table| &table.variables)
            .chain(&self.variables);
        names.map(|name| name.0.clone()).collect()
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
