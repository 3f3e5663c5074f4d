//! One copy of a staged skill, on its way into one folder.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use fs_err as fs;
use goalpost_agents::{Agent, Roster};
use goalpost_model::{Problem, phrase, skill::SkillInstall};
use goalpost_support::{Environment, Result};

use super::{
    copies::{Copies, SHARED, choose_copy},
    discovery::skills_in,
    installation::{Installation, without_links_above},
    receipt::{Receipt, skill_files},
    stage::Staged,
    survey::Survey,
};
use crate::{own_files::Inventory, source::Replacement};

pub struct Placement<'a> {
    pub folder: PathBuf,
    /// The copy to be installed there.
    pub incoming: &'a Path,
    pub survey: Survey,
    pub staged: &'a Staged,
    variety: Option<String>,
}

impl<'a> Placement<'a> {
    fn new(
        folder: &Path,
        staged: &'a Staged,
        copies: &'a Copies,
        variety: Option<&str>,
    ) -> Result<Self> {
        let incoming = choose_copy(copies, variety)?;
        Ok(Self {
            folder: folder.to_owned(),
            incoming,
            survey: Survey::take(folder, incoming, &staged.source)?,
            staged,
            variety: variety.map(str::to_owned),
        })
    }

    /// Builds the folder's next content beside it.
    pub fn prepare(&self) -> Result<Replacement> {
        let replacement = Replacement::prepare(&self.folder, self.incoming)?;
        let content = replacement.content();
        for file in &self.survey.staying {
            let link = content.join(file);
            fs::create_dir_all(link.parent().unwrap_or(&content))?;
            fs::hard_link(self.folder.join(file), &link)?;
        }
        let receipt = Receipt {
            source: self.staged.source.clone(),
            commit: self.staged.commit.clone(),
            variety: self.variety.clone(),
            siblings: Some(self.staged.offered.clone()),
            renamed_to: self.staged.renamed_to.clone(),
            inventory: Inventory::of(self.incoming, &skill_files(self.incoming)?)?,
        };
        receipt.write(&content)?;
        Ok(replacement)
    }
}

/// Places each wanted skill for each agent. Agents that share a folder share a placement.
pub fn for_install<'a>(
    roster: &Roster,
    request: &SkillInstall,
    sources: &'a [Arc<Staged>],
) -> Result<Vec<Placement<'a>>> {
    let environment = roster.environment();
    let project = environment.optional_folder(request.project.as_deref())?;
    let agents = chosen_agents(roster, &request.agents)?;
    let mut by_folder = BTreeMap::new();
    for staged in sources {
        for (name, copies) in &staged.skills {
            if !request.skills.is_empty() && !request.skills.contains(name) {
                continue;
            }
            for agent in &agents {
                let destination = destination(agent, environment, project.as_deref(), name, copies);
                let folder = without_links_above(&destination.folder);
                let placement = Placement::new(&folder, staged, copies, Some(destination.variety))?;
                by_folder.entry(folder).or_insert(placement);
            }
        }
    }
    Ok(by_folder.into_values().collect())
}

/// Places a skill wherever it was installed from the same source.
pub fn for_update<'a>(
    installations: &[Installation],
    staged: &'a Staged,
    name: &str,
) -> Result<Vec<Placement<'a>>> {
    let Some(copies) = staged.skills.get(name) else {
        return Ok(Vec::new());
    };
    let mut placements = Vec::new();
    for Installation { folder, receipt } in installations {
        if receipt.source == staged.source {
            placements.push(Placement::new(
                folder,
                staged,
                copies,
                receipt.variety.as_deref(),
            )?);
        }
    }
    Ok(placements)
}

/// No names stand for all that are installed.
fn chosen_agents(roster: &Roster, names: &[String]) -> Result<Vec<Agent>> {
    if !names.is_empty() {
        return names.iter().map(|name| roster.agent(name)).collect();
    }
    let installed = roster.installed();
    if installed.is_empty() {
        return Err(Problem::bad_input(
            "agent-missing",
            phrase!("No agent is installed or chosen."),
        )
        .hint(phrase!("Choose the agents to install the skill for."))
        .at("agents"));
    }
    Ok(installed)
}

pub struct Destination {
    folder: PathBuf,
    pub variety: &'static str,
}

/// Where the agent already finds the skill, else its own folder if the source has a copy just for
/// it, else the shared one.
pub fn destination(
    agent: &Agent,
    environment: &Environment,
    project: Option<&Path>,
    name: &str,
    copies: &Copies,
) -> Destination {
    // Both lists start with the agent's own, and run in step.
    let varieties = agent.family.project_skills;
    let folders = agent.skill_folders(environment, project);

    let has_own_copy = copies.contains_key(&Some(varieties[0].to_owned()));
    let usual = match varieties.iter().position(|variety| *variety == SHARED) {
        Some(shared) if !has_own_copy => shared,
        _ => 0,
    };
    // A copy in a folder that is searched earlier would hide the new one.
    for (folder, &variety) in folders[..=usual].iter().zip(varieties) {
        for found in skills_in(agent, folder) {
            if found.file.name == name {
                return Destination {
                    folder: found.folder,
                    variety,
                };
            }
        }
    }
    Destination {
        folder: folders[usual].join(name),
        variety: varieties[usual],
    }
}
