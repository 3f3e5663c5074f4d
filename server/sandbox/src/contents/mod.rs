//! What a boundary holds without any setting: what tools are known to need, and none of the user's secrets.

mod agent;
mod agent_settings;
mod checkouts;
mod git_settings;
mod pnpm;
mod programs;
pub mod secrets;
mod ssh_settings;
mod system;
mod tool_folders;
mod tool_settings;
mod variables;

use std::{
    collections::BTreeMap,
    fs::DirEntry,
    path::{Path, PathBuf},
};

use goalpost_support::Environment;

pub use self::{
    agent::{AgentPlaces, show_agent},
    agent_settings::AgentSettings,
    pnpm::pnpm_variables,
    system::{is_system, show_system},
    variables::{PROXY_VARIABLES, everyday_variables, is_proxy_variable},
};
use crate::{boundary::Rules, network::Reach, stop::Stop};

#[derive(Clone, Default)]
pub struct Everyday {
    pub rules: Rules,
    pub variables: BTreeMap<String, String>,
    /// The checkouts outside the project that it runs code from.
    pub linked: Vec<PathBuf>,
    /// What the user's tools are set up to reach.
    pub registries: Vec<Reach>,
    /// The hosts of the project's git remotes.
    pub remotes: Vec<Reach>,
    /// Commands that print the registries which tools use without a setting.
    pub registry_questions: Vec<Vec<String>>,
}

impl Everyday {
    /// `project` is the user's own folder.
    pub fn of(environment: &Environment, project: &Path, stop: &Stop) -> Self {
        let mut everyday = Self {
            variables: everyday_variables(environment),
            linked: checkouts::linked_from(project, environment),
            ..Self::default()
        };
        // Scripts can then name the run's temporary folder alike on every back end.
        let temporary = everyday.variables.entry("TMPDIR".into());
        temporary.or_insert_with(|| "/tmp".into());
        let rules = &mut everyday.rules;
        show_system(rules);
        system::give_own_home(rules, environment);
        tool_folders::show(rules, environment);
        programs::Programs::new(rules, environment).show_path(project);
        for folder in &everyday.linked {
            checkouts::show_checkout(rules, folder);
        }
        ssh_settings::lend(rules, environment);
        tool_settings::lend(&mut everyday, environment, project);
        git_settings::lend(&mut everyday, environment, project, stop);
        everyday
    }
}

/// None if the folder cannot be read.
fn entries_of(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries_of(folder).map(|entry| entry.path())
}
