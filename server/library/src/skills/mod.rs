//! Skills on disk. A skill counts as installed for an agent by that agent's own rules.

mod file;
mod install;
mod receipt;
mod stage;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use goalpost_agents::{Agent, delivery};
use goalpost_model::{
    requirement::SKILL,
    skill::{Skill, SkillSource},
};

pub(crate) use self::stage::Staged;
use self::{
    file::{SKILL_FILE, SkillFile},
    receipt::Receipt,
};
use crate::{Engine, Result, package::known_source, text};

const NESTED_DEPTH: usize = 4;

/// The skills that an agent finds in one `skills` folder.
fn skills_in(agent: &Agent, folder: &Path) -> impl Iterator<Item = (PathBuf, SkillFile)> + use<> {
    let family = agent.family;
    let walk = walkdir::WalkDir::new(folder)
        .min_depth(1)
        .max_depth(if family.nested_skills {
            NESTED_DEPTH
        } else {
            1
        });
    let entries = walk
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_readable = move |file: &Path| {
        file.is_file()
            && (!family.strict_skill_file
                || !file.is_symlink()
                    && fs::read(file).is_ok_and(|bytes| bytes.starts_with(b"---")))
    };
    let folders = entries
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(move |folder| is_readable(&folder.join(SKILL_FILE)));
    folders.filter_map(|folder| SkillFile::read(&folder).ok().map(|file| (folder, file)))
}

impl Engine {
    fn skills_of(&self, agent: &Agent, project: Option<&Path>) -> Vec<(PathBuf, SkillFile)> {
        agent
            .skill_folders(&self.environment, project)
            .iter()
            .flat_map(|folder| skills_in(agent, folder))
            .collect()
    }

    pub(crate) fn find_skill(
        &self,
        agent: &Agent,
        project: Option<&Path>,
        name: &str,
    ) -> Option<delivery::Skill> {
        let (folder, file) = self
            .skills_of(agent, project)
            .into_iter()
            .find(|(_, file)| file.name == name)?;
        Some(delivery::Skill {
            name: file.name,
            folder: text::path_text(&folder),
            body: file.body,
        })
    }

    fn optional_folder(&self, typed: Option<&str>) -> Result<Option<PathBuf>> {
        typed
            .filter(|typed| !typed.is_empty())
            .map(|typed| self.existing_folder(typed))
            .transpose()
    }

    /// Every skill that some agent finds or some preset needs.
    pub fn skills(&self, project: Option<&str>) -> Result<Vec<Skill>> {
        let project = self.optional_folder(project)?;
        let mut skills = BTreeMap::new();
        let blank = |name: &str| {
            let (description, agents, folders, source, commit, needed_by) = Default::default();
            Skill {
                name: name.to_owned(),
                description,
                agents,
                folders,
                source,
                commit,
                needed_by,
            }
        };
        for agent in self.all_agents()? {
            for (folder, file) in self.skills_of(&agent, project.as_deref()) {
                let skill = skills.entry(file.name.clone()).or_insert_with(|| Skill {
                    description: file.description,
                    ..blank(&file.name)
                });
                add_once(&mut skill.agents, agent.name.clone());
                add_once(&mut skill.folders, text::path_text(&folder));
                if let Some(receipt) = Receipt::read(&folder) {
                    (skill.source, skill.commit) = (Some(receipt.source), receipt.commit);
                }
            }
        }
        for package in self
            .packages()
            .iter()
            .filter(|package| package.is_enabled())
        {
            for requirement in package
                .requirements
                .iter()
                .filter(|requirement| requirement.kind == SKILL)
            {
                add_once(
                    &mut skills
                        .entry(requirement.name.clone())
                        .or_insert_with(|| blank(&requirement.name))
                        .needed_by,
                    package.id.clone(),
                );
            }
        }
        Ok(skills.into_values().collect())
    }

    /// Where a skill comes from: by the word of `preset`, of any other package, or of the built-in table.
    pub fn skill_source(&self, name: &str, preset: Option<&str>) -> SkillSource {
        let mut packages = self.packages();
        packages.sort_by_key(|package| Some(package.id.as_str()) != preset);
        let mut requirements = packages.iter().flat_map(|package| &package.requirements);
        let named = requirements.find_map(|requirement| {
            requirement
                .source
                .clone()
                .filter(|_| requirement.kind == SKILL && requirement.name == name)
        });
        SkillSource {
            name: name.to_owned(),
            source: named.or_else(|| known_source(name).map(str::to_owned)),
        }
    }
}

fn add_once(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}
