//! Which skills an agent finds.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_agents::{Agent, delivery};
use goalpost_support::{Environment, text::path_text};
use walkdir::{DirEntry, WalkDir};

use super::file::{SKILL_FILE, SkillFile};

const NESTED_DEPTH: usize = 4;

pub struct Found {
    pub folder: PathBuf,
    pub file: SkillFile,
}

/// The skill that the agent would load under this name.
pub fn find(
    agent: &Agent,
    environment: &Environment,
    project: Option<&Path>,
    name: &str,
) -> Option<delivery::Skill> {
    let skills = skills_of(agent, environment, project);
    let found = skills.into_iter().find(|found| found.file.name == name)?;
    Some(delivery::Skill {
        name: found.file.name,
        folder: path_text(&found.folder),
        body: found.file.body,
    })
}

/// In the order in which the agent searches.
pub fn skills_of(agent: &Agent, environment: &Environment, project: Option<&Path>) -> Vec<Found> {
    let folders = agent.skill_folders(environment, project);
    folders
        .iter()
        .flat_map(|folder| skills_in(agent, folder))
        .collect()
}

/// Whether a skill that the agent has found is the user's, and not one project's.
pub fn is_users(agent: &Agent, environment: &Environment, skill: &Path) -> bool {
    let lies_in_home = skill.ancestors().nth(3) == Some(&environment.home);
    lies_in_home
        || agent
            .skill_folders(environment, None)
            .iter()
            .any(|folder| skill.starts_with(folder))
}

/// The skills that an agent finds in one `skills` folder.
pub fn skills_in(agent: &Agent, skills_folder: &Path) -> Vec<Found> {
    let depth = if agent.family.nested_skills {
        NESTED_DEPTH
    } else {
        1
    };
    let walk = WalkDir::new(skills_folder)
        .min_depth(1)
        .max_depth(depth)
        .follow_links(true)
        .sort_by_file_name();
    let mut skills = Vec::new();
    for entry in walk.into_iter().filter_entry(is_visible).flatten() {
        let folder = entry.into_path();
        if is_loaded_by(agent, &folder.join(SKILL_FILE))
            && let Ok(file) = SkillFile::read(&folder)
        {
            skills.push(Found { folder, file });
        }
    }
    skills
}

fn is_visible(entry: &DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_loaded_by(agent: &Agent, skill_file: &Path) -> bool {
    if !skill_file.is_file() {
        return false;
    }
    if !agent.family.strict_skill_file {
        return true;
    }
    !skill_file.is_symlink() && fs::read(skill_file).is_ok_and(|bytes| bytes.starts_with(b"---"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Machine, skill_file};

    #[test]
    fn each_agent_finds_skills_by_its_own_rules() {
        let machine = Machine::new();
        let skills = machine.home.folder("skills");
        skills.write("plain/SKILL.md", skill_file("plain", ""));
        skills.write("group/nested/SKILL.md", skill_file("nested", ""));
        skills.write(".hidden/SKILL.md", skill_file("hidden", ""));
        skills.write("bare/SKILL.md", "No front matter.");

        let names = |agent: &str| -> Vec<String> {
            let found = skills_in(&machine.roster.agent(agent).unwrap(), skills.path());
            found.into_iter().map(|found| found.file.name).collect()
        };
        assert_eq!(names("claude"), ["bare", "plain"]);
        assert_eq!(names("codex"), ["nested", "plain"]);
    }
}
