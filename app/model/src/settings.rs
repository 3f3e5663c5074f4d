//! What the Settings page shows of `config.toml`, and can change.

use macro_rules_attribute::apply;

use crate::{ApiError, allowance::Allowance};

#[apply(wire)]
pub struct Settings {
    /// The file.
    pub path: String,
    /// Why it cannot be read. No run starts then, and the rest are the defaults.
    pub fault: Option<ApiError>,
    pub max_parallel_runs: usize,
    pub daily_cost_usd: Option<f64>,
    pub notify: Vec<NotifyTarget>,
    pub allowed: Vec<AllowedEntry>,
}

#[apply(wire)]
pub struct NotifyTarget {
    pub id: String,
    /// Its host or program. The rest of an address is often a secret.
    pub name: String,
    /// `ntfy`, `slack`, `json` or `command`.
    pub format: String,
}

/// With neither a project nor a preset, it holds for all runs.
#[apply(wire)]
#[derive(Eq)]
#[serde(deny_unknown_fields)]
pub struct AllowedEntry {
    pub project: Option<String>,
    pub preset: Option<String>,
    pub allowance: Allowance,
}

#[apply(wire)]
#[serde(deny_unknown_fields)]
pub enum SettingsChange {
    /// As `goalpost config set`. An empty value unsets the key.
    Set {
        key: String,
        value: String,
    },
    AddNotify {
        url: String,
        format: String,
    },
    RemoveNotify {
        id: String,
    },
    Allow(AllowedEntry),
    Disallow(AllowedEntry),
}
