//! Agents and their profiles.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::{Phrase, form::Choice, message::Arrival, phrase, scope::Boundary};

/// When an agent says what its work costs.
#[apply(wire)]
#[derive(Copy, Eq)]
pub enum CostReport {
    Always,
    WherePriceKnown,
    Never,
}

impl CostReport {
    /// What to tell a user who sets a cost limit.
    pub fn warning(self, name: &str) -> Option<Phrase> {
        match self {
            Self::Always => None,
            Self::WherePriceKnown => Some(phrase!(
                "%{name} reports no cost for a model whose price it does not know. Then the cost limit cannot stop it.",
                name
            )),
            Self::Never => Some(phrase!(
                "%{name} reports no cost, so the cost limit cannot stop it.",
                name
            )),
        }
    }
}

#[apply(wire)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Agent {
    pub name: String,
    pub label: String,
    pub family: Option<String>,
    pub protocol: String,
    /// The program, where it was found.
    pub path: Option<String>,
    pub native_goal: bool,
    pub reports_cost: CostReport,
    pub takes_pictures: bool,
    /// Whether `goalpost runs takeover` can open its terminal interface.
    #[serde(default)]
    pub can_be_taken_over: bool,
    pub takes_model: bool,
    /// When a message to a working run reaches it.
    pub arrival: Arrival,
    /// Whether Goalpost's tests run this family's real CLI.
    pub tested: bool,
    /// The versions of the CLI that they run.
    #[serde(default)]
    pub tested_versions: Vec<String>,
    /// What is wrong with its profile. It then cannot be used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub skill_folders: Vec<String>,
    pub install_hint: Option<String>,
    pub sign_in_hint: Option<String>,
    /// Its entry in `config.toml`, if it has one.
    pub profile: Option<Profile>,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(
        skip_serializing_if = "Vec::is_empty",
        deserialize_with = "one_or_many"
    )]
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
}

/// A program with no arguments may stand without the brackets.
fn one_or_many<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    <crate::submission::Value as serde::Deserialize>::deserialize(deserializer)
        .map(|value| value.items())
}

/// What running the agent's own program told us.
#[apply(wire)]
#[derive(Default)]
pub struct AgentProbe {
    pub version: Option<String>,
    /// Null where the CLI cannot tell.
    pub signed_in: Option<bool>,
}

/// What an agent offers for a run. It may take other values too.
#[apply(wire)]
#[derive(Default)]
pub struct ModelList {
    pub models: Vec<Choice>,
    pub efforts: Vec<String>,
}

/// What this machine can enforce.
#[apply(wire)]
pub struct Host {
    pub boundary: Boundary,
    /// `bubblewrap`, `landlock` or `sandbox-exec`.
    pub backend: Option<String>,
    /// What the boundary cannot hold here, or why there is none.
    pub detail: Option<String>,
    #[serde(default)]
    pub has_git: bool,
}
