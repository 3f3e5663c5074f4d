//! Skills: where they are, and what installing one would do.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;

use crate::{Locale, Problem};

#[apply(wire)]
#[derive(Default)]
pub struct Skill {
    pub name: String,
    pub description: String,
    /// The agents that find it.
    pub agents: Vec<String>,
    pub folders: Vec<String>,
    /// Set when Goalpost installed it.
    pub source: Option<String>,
    pub commit: Option<String>,
    pub needed_by: Vec<String>,
    /// Set where it is installed for this project only.
    #[serde(default)]
    pub project: Option<String>,
}

/// A skill's name, and where it is known to come from.
#[apply(wire)]
pub struct SkillSource {
    pub name: String,
    pub source: Option<String>,
}

#[apply(wire)]
pub struct SkillRequest {
    pub source: String,
    /// Empty asks for all that the source has.
    #[serde(default)]
    pub skills: Vec<String>,
}

/// Skills that were fetched and can be looked at before they are installed.
#[apply(wire)]
pub struct StagedSkills {
    pub ticket: String,
    pub source: String,
    pub commit: Option<String>,
    pub skills: Vec<StagedSkill>,
    /// Those that are broken, or were asked for and are not there.
    #[serde(default)]
    pub skipped: Vec<Skipped>,
}

/// A part of a source that cannot be installed. The rest can.
#[apply(wire)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

impl Skipped {
    pub fn all(problems: &BTreeMap<String, Problem>, locale: Locale) -> Vec<Self> {
        let describe = |(name, problem): (&String, &Problem)| Self {
            name: name.clone(),
            reason: problem.message.text(locale),
        };
        problems.iter().map(describe).collect()
    }
}

#[apply(wire)]
pub struct StagedSkill {
    pub name: String,
    pub description: String,
    pub html: String,
    pub files: Vec<SkillFile>,
    /// Each `SKILL.md` that some agent would get. The first is for all that no other names.
    #[serde(default)]
    pub texts: Vec<SkillText>,
}

#[apply(wire)]
pub struct SkillText {
    pub agents: Vec<String>,
    /// The whole file, front matter included.
    pub text: String,
}

#[apply(wire)]
pub struct SkillFile {
    pub path: String,
    pub bytes: u64,
    pub script: bool,
}

#[apply(wire)]
#[derive(Default)]
#[serde(default)]
pub struct SkillInstall {
    pub tickets: Vec<String>,
    /// Empty installs all that the tickets hold.
    pub skills: Vec<String>,
    pub agents: Vec<String>,
    /// Installs for this project instead of the user.
    pub project: Option<String>,
    /// Allows replacing a skill that Goalpost did not install, and files that the user added or
    /// edited. Copies of them are kept.
    pub replace: bool,
}

/// What updating an installed skill would change.
#[apply(wire)]
pub struct SkillUpdate {
    pub ticket: String,
    pub name: String,
    pub from_commit: Option<String>,
    pub to_commit: Option<String>,
    /// Its present name at the source, if that is another. Here it keeps the name that presets know.
    #[serde(default)]
    pub renamed_to: Option<String>,
    pub changes: Vec<crate::run::FileDiff>,
    pub own_files: OwnFiles,
}

/// The files that a change would overwrite or delete, and that hold the user's work or may do so.
#[apply(wire)]
pub struct OwnFiles {
    /// Full paths.
    pub paths: Vec<String>,
    /// The folder in which the change first keeps a copy of each, under the time.
    pub kept_in: String,
}

pub fn short_commit(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}
