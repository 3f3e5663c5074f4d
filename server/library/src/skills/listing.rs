//! Every skill that some agent finds or some preset needs.

use std::collections::BTreeMap;

use goalpost_agents::Roster;
use goalpost_model::{
    requirement::{Requirement, SKILL},
    skill::{Skill, SkillSource},
};
use goalpost_support::{Result, text::path_text};

use super::{
    discovery::{is_users, skills_of},
    receipt::Receipt,
};
use crate::{
    package::{Package, known_source},
    presets::Presets,
};

pub fn list(roster: &Roster, presets: &Presets, project: Option<&str>) -> Result<Vec<Skill>> {
    let environment = roster.environment();
    let project = environment.optional_folder(project)?;
    let mut skills = BTreeMap::new();
    for agent in roster.all() {
        for found in skills_of(&agent, environment, project.as_deref()) {
            let own_project = project
                .as_deref()
                .filter(|_| !is_users(&agent, environment, &found.folder));
            let skill = entry(&mut skills, &found.file.name, own_project.map(path_text));
            if skill.folders.is_empty() {
                skill.description = found.file.description;
            }
            add_once(&mut skill.agents, agent.name.clone());
            add_once(&mut skill.folders, path_text(&found.folder));
            if let Some(receipt) = Receipt::read(&found.folder) {
                skill.source = Some(receipt.source);
                skill.commit = receipt.commit;
            }
        }
    }
    for package in presets.packages() {
        if !package.is_enabled() {
            continue;
        }
        for requirement in needed_skills(&package) {
            if skills.values().all(|skill| skill.name != requirement.name) {
                entry(&mut skills, &requirement.name, None);
            }
            for skill in skills
                .values_mut()
                .filter(|skill| skill.name == requirement.name)
            {
                add_once(&mut skill.needed_by, package.id.clone());
            }
        }
    }
    Ok(skills.into_values().collect())
}

/// The user's own, and a row for each of the projects' own.
pub fn list_with_projects(
    roster: &Roster,
    presets: &Presets,
    projects: &[String],
) -> Result<Vec<Skill>> {
    let mut skills = list(roster, presets, None)?;
    for project in projects {
        // The project may be gone.
        let of_project = list(roster, presets, Some(project)).unwrap_or_default();
        for skill in of_project
            .into_iter()
            .filter(|skill| skill.project.is_some())
        {
            skills.retain(|other| other.name != skill.name || !other.folders.is_empty());
            skills.push(skill);
        }
    }
    skills.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(skills)
}

/// Where a skill comes from: by the word of `preset`, of any other package, or of the built-in table.
pub fn source_of(presets: &Presets, name: &str, preset: Option<&str>) -> SkillSource {
    let mut packages = presets.packages();
    packages.sort_by_key(|package| Some(package.id.as_str()) != preset);
    let declared = packages
        .iter()
        .flat_map(|package| needed_skills(package))
        .filter(|requirement| requirement.name == name)
        .find_map(|requirement| requirement.source.as_deref());
    SkillSource {
        name: name.to_owned(),
        source: declared.or(known_source(name)).map(str::to_owned),
    }
}

fn needed_skills(package: &Package) -> impl Iterator<Item = &Requirement> {
    package
        .requirements
        .iter()
        .filter(|requirement| requirement.kind == SKILL)
}

/// A project's comes before the user's of the same name, as it does for an agent.
fn entry<'a>(
    skills: &'a mut BTreeMap<(String, bool), Skill>,
    name: &str,
    project: Option<String>,
) -> &'a mut Skill {
    skills
        .entry((name.to_owned(), project.is_none()))
        .or_insert_with(|| Skill {
            name: name.to_owned(),
            project,
            ..Skill::default()
        })
}

fn add_once(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}
