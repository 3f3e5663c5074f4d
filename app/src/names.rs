//! The names that people know presets, agents and projects by.

use goalpost_model::{
    agent::Agent,
    folder::{Folder, FolderKind, distinct_name},
};
use leptos::prelude::*;

use crate::{
    api::{self, PresetName},
    reactive::memo,
};

#[derive(Clone, Copy)]
pub struct Names(Memo<Known>);

#[derive(PartialEq)]
struct Known {
    presets: Vec<PresetName>,
    agents: Vec<Agent>,
    projects: Vec<Folder>,
}

impl Names {
    pub fn load() -> Self {
        let presets = api::load(|| Some(api::preset_names()));
        let agents = api::load(|| Some(api::agents()));
        let folders = api::load(|| Some(api::folders()));
        Self(memo(move || {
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

    pub fn project(self, path: &str) -> String {
        distinct_name(path, &self.0.read().projects)
    }
}
