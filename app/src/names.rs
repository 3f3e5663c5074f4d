//! The names that people know presets, agents and projects by.

use goalpost_model::{
    agent::Agent,
    folder::{Folder, FolderKind, distinct_name},
    preset::PresetSummary,
    run::Run,
};
use leptos::prelude::*;

use crate::api::Common;

#[derive(Clone, Copy)]
pub struct Names(Memo<Known>);

#[derive(PartialEq)]
struct Known {
    presets: Vec<PresetSummary>,
    agents: Vec<Agent>,
    projects: Vec<Folder>,
}

impl Names {
    pub fn new() -> Self {
        let Common {
            presets,
            agents,
            folders,
            ..
        } = Common::get();
        Self(Memo::new(move |_| {
            let mut projects = folders.get().unwrap_or_default();
            projects.retain(|folder| folder.kind == FolderKind::Project);
            Known {
                presets: presets.get().unwrap_or_default(),
                agents: agents.get().unwrap_or_default(),
                projects,
            }
        }))
    }

    pub fn preset(self, id: &str) -> String {
        let known = self.0.read();
        let preset = known.presets.iter().find(|preset| preset.id == id);
        preset.map_or(id, |preset| &preset.name).to_owned()
    }

    pub fn agent(self, name: &str) -> String {
        let known = self.0.read();
        let agent = known.agents.iter().find(|agent| agent.name == name);
        agent.map_or(name, |agent| &agent.label).to_owned()
    }

    pub fn agents_of(self, run: &Run) -> String {
        let names: Vec<String> = run
            .agents_in_order()
            .into_iter()
            .map(|name| self.agent(name))
            .collect();
        names.join(run.between_agents())
    }

    /// With its model, since attempts may differ only in that.
    pub fn attempt(self, number: usize, run: &Run) -> String {
        let name = format!(
            "{number}. {} {}",
            self.agent(&run.agent),
            run.model.as_deref().unwrap_or_default()
        );
        name.trim_end().to_owned()
    }

    pub fn project(self, path: &str) -> String {
        distinct_name(path, &self.0.read().projects)
    }
}
