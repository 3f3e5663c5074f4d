//! What a preset needs, and whether it is there.

use macro_rules_attribute::apply;

use crate::form::Command;

pub const SKILL: &str = "skills";
pub const CLI: &str = "cli";
pub const AGENT: &str = "agent";

#[apply(wire)]
pub struct Requirement {
    pub key: String,
    /// `skills`, `cli`, `agent`, or a type that Goalpost does not support.
    #[serde(rename = "type")]
    pub kind: String,
    pub cache_key: String,
    /// The skill or program to look for.
    pub name: String,
    /// The program and arguments that must exit 0.
    pub probe: Vec<String>,
    /// The agent families that will do. Empty means any.
    pub families: Vec<String>,
    /// Where a skill can be installed from.
    pub source: Option<String>,
}

impl Requirement {
    pub fn answers_binding(&self, skill: &str) -> bool {
        self.kind == SKILL && (self.key == skill || self.name == skill)
    }

    pub fn admits(&self, family: Option<&str>) -> bool {
        if self.families.is_empty() {
            return true;
        }
        let Some(family) = family else {
            return false;
        };
        self.families
            .iter()
            .any(|admitted| admitted.eq_ignore_ascii_case(family))
    }

    /// The ids of the commands that bind this requirement's skill.
    pub fn bound_by(&self, commands: &[Command]) -> Vec<String> {
        let mut ids = Vec::new();
        for command in commands {
            if let Some(skill) = &command.skill
                && self.answers_binding(skill)
            {
                ids.push(command.id.clone());
            }
        }
        ids
    }
}

/// One row of the summary: there is one per type and key.
#[apply(wire)]
pub struct RequirementRow {
    pub key: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub cache_key: String,
    pub name: String,
    /// Null until a slow probe has been run.
    pub satisfied: Option<bool>,
    pub commands: Vec<String>,
    pub install_url: Option<String>,
    pub source: Option<String>,
    /// Why it does not hold.
    pub detail: Option<String>,
    /// A failed probe's command and output.
    pub output: Option<String>,
}

#[apply(wire)]
#[derive(Default)]
pub struct Gate {
    pub ok: bool,
    pub requirements: Vec<RequirementRow>,
}

impl Gate {
    pub fn missing_skills(&self) -> Vec<String> {
        self.unmet()
            .filter(|row| row.kind == SKILL)
            .map(|row| row.name.clone())
            .collect()
    }

    pub fn skill_row(&self, skill: &str) -> Option<&RequirementRow> {
        self.requirements
            .iter()
            .find(|row| row.kind == SKILL && (row.key == skill || row.name == skill))
    }

    pub fn unmet(&self) -> impl Iterator<Item = &RequirementRow> {
        self.requirements
            .iter()
            .filter(|row| row.satisfied == Some(false))
    }
}
