//! The agent families. Each is a row of data, and nothing else branches on a family's name.

mod providers;
mod tested;
mod untested;

use std::sync::LazyLock;

use goalpost_model::agent::CostReport;

pub use self::providers::{CLOUDS, Cloud, Provider};
use crate::protocol::{Protocol, Quirks};

/// A folder under the home folder, unless an environment variable moves its first part.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub variable: Option<&'static str>,
    pub default: &'static str,
    pub below: &'static str,
}

const fn home(default: &'static str) -> Place {
    Place {
        variable: None,
        default,
        below: "",
    }
}

const fn movable(variable: &'static str, default: &'static str, below: &'static str) -> Place {
    Place {
        variable: Some(variable),
        default,
        below,
    }
}

const fn in_config(name: &'static str) -> Place {
    movable("XDG_CONFIG_HOME", ".config", name)
}

const fn in_data(name: &'static str) -> Place {
    movable("XDG_DATA_HOME", ".local/share", name)
}

const fn in_state(name: &'static str) -> Place {
    movable("XDG_STATE_HOME", ".local/state", name)
}

const fn in_cache(name: &'static str) -> Place {
    movable("XDG_CACHE_HOME", ".cache", name)
}

const SHARED: Place = home(".agents");
/// As other agents read it, who know nothing of Claude's variable.
const OF_CLAUDE: Place = home(".claude");

#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    pub label: &'static str,
    pub protocol: Protocol,
    /// The program, then the arguments that make it speak the protocol.
    pub command: &'static [&'static str],
    /// The folders that hold a `skills` folder. The family's own comes first, and up to
    /// `.agents` the two lists run in step.
    pub user_skills: &'static [Place],
    pub project_skills: &'static [&'static str],
    /// Whether it finds a skill more than one folder down.
    pub nested_skills: bool,
    /// Whether it ignores a `SKILL.md` that is a symlink or does not start with its front matter.
    pub strict_skill_file: bool,
    /// Where it writes its own state.
    pub state: &'static [Place],
    /// Its settings outside those folders.
    pub loose_files: &'static [Place],
    /// Further state, with a database that holds its sign-in. A run must really write that database.
    pub database_folders: &'static [Place],
    pub caches: &'static [Place],
    pub providers: &'static [Provider],
    /// The starts of its variables' names, besides its own name.
    pub variable_starts: &'static [&'static str],
    /// Variables that sign it in if it has no key of its own.
    pub other_keys: &'static [&'static str],
    /// These turn its own sandbox off, which cannot start inside the boundary.
    pub confined_variables: &'static [(&'static str, &'static str)],
    /// What stands before a conversation's id, to open that in its terminal interface.
    pub resume_word: Option<&'static str>,
    /// As `confined_variables`, for that interface.
    pub confined_arguments: &'static [&'static str],
    pub reports_cost: CostReport,
    /// Further folders that it writes if the user has them.
    pub optional_state: &'static [Place],
    /// Set for its process, unless the user has set them.
    pub variables: &'static [(&'static str, &'static str)],
    /// The versions of its real CLI that the tests run.
    pub tested_versions: &'static [&'static str],
    /// From this major version on, the same program is started as another row says.
    pub successor: Option<(u32, &'static Family)>,
    pub install: Option<&'static str>,
    pub sign_in: Option<&'static str>,
    /// Arguments that exit 0 when it is signed in.
    pub sign_in_probe: &'static [&'static str],
    /// The levels of effort that it takes. Empty if they depend on the model, and none if it has no such choice.
    pub efforts: Option<&'static [&'static str]>,
    pub quirks: Quirks,
}

impl Family {
    pub fn owns_variable(&self, name: &str) -> bool {
        name.starts_with(&format!("{}_", self.name.to_uppercase())) && !self.name.is_empty()
            || self
                .variable_starts
                .iter()
                .any(|start| name.starts_with(start))
    }
}

/// What holds for a profile without a family.
pub const GENERIC: Family = Family {
    name: "",
    label: "",
    protocol: Protocol::Acp,
    command: &[],
    user_skills: &[SHARED],
    project_skills: &[".agents"],
    nested_skills: false,
    strict_skill_file: false,
    state: &[],
    loose_files: &[],
    database_folders: &[],
    caches: &[],
    providers: providers::ANY,
    variable_starts: &[],
    other_keys: &[],
    confined_variables: &[],
    resume_word: None,
    confined_arguments: &[],
    reports_cost: CostReport::Never,
    optional_state: &[],
    variables: &[],
    tested_versions: &[],
    successor: None,
    install: None,
    sign_in: None,
    sign_in_probe: &[],
    efforts: Some(&[]),
    quirks: Quirks::NONE,
};

pub static FAMILIES: LazyLock<Vec<&Family>> =
    LazyLock::new(|| tested::FAMILIES.iter().chain(untested::FAMILIES).collect());

pub fn find(name: &str) -> Option<&'static Family> {
    let mut families = FAMILIES.iter().copied();
    families.find(|family| family.name.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_each_family_with_its_command_and_versions() {
        let manual = include_str!("../../../../docs/agents.md");
        for family in FAMILIES.iter() {
            let start = format!("| `{}` |", family.name);
            let row = manual.lines().find(|line| line.starts_with(&start));
            let row = row.unwrap_or_default();
            assert!(row.contains(&family.command.join(" ")), "{start}");
            for version in family.tested_versions {
                assert!(row.contains(version), "{row}");
            }
        }
    }
}
