//! Installs, updates and removes skills. An install is all or nothing, and runs none of a skill's files.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use goalpost_agents::Agent;
use goalpost_model::{
    Problem, phrase,
    run::{Change, FileDiff},
    skill::{SkillInstall, SkillRequest, SkillUpdate},
};

use super::{
    file::SKILL_FILE,
    receipt::{Receipt, files_in},
    stage::{Copies, Staged, choose_copy},
};
use crate::{Engine, Result, source::Replacement, text};

impl Engine {
    /// Returns the folders that were written.
    pub fn install_skills(&self, request: &SkillInstall) -> Result<Vec<String>> {
        let project = self.optional_folder(request.project.as_deref())?;
        let agents = if request.agents.is_empty() {
            self.found_agents()?
        } else {
            request
                .agents
                .iter()
                .map(|name| self.agent(name))
                .collect::<Result<_>>()?
        };
        if agents.is_empty() {
            let problem =
                Problem::bad_input("agent-missing", phrase!("No agent is installed or chosen."));
            return Err(problem
                .hint(phrase!("Choose the agents to install the skill for."))
                .at("agents"));
        }
        let sources = request
            .tickets
            .iter()
            .map(|ticket| self.staged_skills.get(ticket))
            .collect::<Result<Vec<_>>>()?;
        let mut planned = BTreeMap::new();
        for staged in &sources {
            for (name, copies) in staged
                .skills
                .iter()
                .filter(|(name, _)| request.skills.is_empty() || request.skills.contains(name))
            {
                for agent in &agents {
                    let (target, variety) =
                        self.destination(agent, project.as_deref(), name, copies);
                    if !request.replace
                        && target.symlink_metadata().is_ok()
                        && additions(&target).is_none()
                    {
                        let message = phrase!(
                            "%{folder} exists, and Goalpost did not put it there.",
                            folder = target.display()
                        );
                        return Err(Problem::conflict("skill-exists", message)
                            .hint(phrase!("Keep it, or choose to replace it (--replace).")));
                    }
                    // One agent's folder may be a link to another's.
                    let real = target
                        .parent()
                        .and_then(|parent| parent.canonicalize().ok())
                        .map_or(target, |parent| parent.join(name));
                    planned.entry(real).or_insert((staged, copies, variety));
                }
            }
        }
        let replacements = planned
            .iter()
            .map(|(target, (staged, copies, variety))| prepare(target, staged, copies, *variety));
        Replacement::commit(&replacements.collect::<Result<Vec<_>>>()?)?;
        Ok(planned
            .keys()
            .map(|folder| text::path_text(folder))
            .collect())
    }

    /// Where the agent already finds the skill, else its own folder if the source has a copy just for it,
    /// else the shared one.
    fn destination(
        &self,
        agent: &Agent,
        project: Option<&Path>,
        name: &str,
        copies: &Copies,
    ) -> (PathBuf, Option<&'static str>) {
        let varieties = agent.family.project_skills;
        let mut folders = agent.skill_folders(&self.environment, project);
        folders.truncate(varieties.len());
        let has_own_copy = copies.contains_key(&Some(varieties[0].to_owned()));
        let usual = varieties
            .iter()
            .position(|variety| *variety == ".agents")
            .filter(|_| !has_own_copy)
            .unwrap_or(0);
        // An earlier folder's copy would hide the new one.
        let hiding = folders[..=usual]
            .iter()
            .enumerate()
            .find_map(|(number, folder)| {
                super::skills_in(agent, folder)
                    .find(|(_, file)| file.name == name)
                    .map(|(found, _)| (found, number))
            });
        let (target, number) = hiding.unwrap_or_else(|| (folders[usual].join(name), usual));
        (target, Some(varieties[number]))
    }

    /// The folders in which Goalpost installed a skill.
    fn installations(&self, name: &str, project: Option<&str>) -> Result<Vec<(PathBuf, Receipt)>> {
        let skill = self
            .skills(project)?
            .into_iter()
            .find(|skill| skill.name == name && !skill.folders.is_empty())
            .ok_or_else(|| {
                Problem::not_found(
                    "skill-unknown",
                    phrase!("No skill “%{name}” is installed.", name),
                )
                .hint(phrase!("`goalpost skill list` shows those that are."))
            })?;
        let real = |folder: &String| {
            Some(
                Path::new(folder)
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(Path::new(folder).file_name()?),
            )
        };
        let ours: BTreeMap<_, _> = skill
            .folders
            .iter()
            .filter_map(real)
            .filter_map(|folder| Some((folder.clone(), Receipt::read(&folder)?)))
            .collect();
        if ours.is_empty() {
            let message = phrase!(
                "%{folder} exists, and Goalpost did not put it there.",
                folder = skill.folders[0]
            );
            return Err(Problem::conflict("skill-not-ours", message)
                .hint(phrase!("Change it the way it was installed.")));
        }
        Ok(ours.into_iter().collect())
    }

    /// Fetches a skill's source again, and says what would change.
    pub fn preview_skill_update(&self, name: &str, project: Option<&str>) -> Result<SkillUpdate> {
        let installations = self.installations(name, project)?;
        let first = &installations[0].1;
        let staged = self.stage_skills(&SkillRequest {
            source: first.source.clone(),
            skills: vec![name.to_owned()],
        })?;
        let mut changes: Vec<FileDiff> = Vec::new();
        for (folder, receipt) in installations
            .iter()
            .filter(|(_, receipt)| receipt.source == first.source)
        {
            let Some((_, fresh)) = choose_copy(&staged.skills[name], receipt.variety.as_deref())
            else {
                continue;
            };
            let mut found = compare(folder, receipt, fresh);
            found.retain(|change| {
                !changes
                    .iter()
                    .any(|known| (&known.path, &known.patch) == (&change.path, &change.patch))
            });
            changes.extend(found);
        }
        let (from_commit, to_commit) = (first.commit.clone(), staged.commit.clone());
        Ok(SkillUpdate {
            ticket: self.staged_skills.keep(staged),
            name: name.to_owned(),
            from_commit,
            to_commit,
            changes,
        })
    }

    pub fn update_skill(&self, name: &str, project: Option<&str>, ticket: &str) -> Result<()> {
        let staged = self.staged_skills.get(ticket)?;
        let installations = self
            .installations(name, project)?
            .into_iter()
            .filter(|(_, receipt)| receipt.source == staged.source);
        let replacements = installations.filter_map(|(folder, receipt)| {
            Some(prepare(
                &folder,
                &staged,
                staged.skills.get(name)?,
                receipt.variety.as_deref(),
            ))
        });
        Replacement::commit(&replacements.collect::<Result<Vec<_>>>()?)
    }

    /// Returns the folders that it was removed from.
    pub fn remove_skill(&self, name: &str, project: Option<&str>) -> Result<Vec<String>> {
        let mut installations = self.installations(name, project)?;
        // With a project named, the user's own copy stays if the project has one.
        let project = self.optional_folder(project)?;
        let is_projects =
            |(folder, _): &(PathBuf, Receipt)| folder.ancestors().nth(3) == project.as_deref();
        if installations.iter().any(is_projects) && project.as_ref() != Some(&self.environment.home)
        {
            installations.retain(is_projects);
        }
        installations
            .iter()
            .map(|(folder, receipt)| receipt.uninstall(folder).map(|()| text::path_text(folder)))
            .collect()
    }
}

/// The user's own files in a folder that Goalpost may install into: one it did before, or one that holds no skill.
fn additions(folder: &Path) -> Option<Vec<String>> {
    let holds_no_skill = || {
        folder.is_dir()
            && !folder.is_symlink()
            && folder.join(SKILL_FILE).symlink_metadata().is_err()
    };
    Receipt::read(folder)
        .map(|receipt| receipt.additions(folder))
        .or_else(|| holds_no_skill().then(|| files_in(folder).into_iter().collect()))
}

fn prepare(
    target: &Path,
    staged: &Staged,
    copies: &Copies,
    variety: Option<&str>,
) -> Result<Replacement> {
    let (_, copy) = choose_copy(copies, variety)
        .ok_or_else(|| Problem::internal("a staged skill has no copy"))?;
    let replacement = Replacement::prepare(target, copy)?;
    let (content, files) = (replacement.content(), files_in(copy));
    // What the user added, such as a file of keys, outlives an update.
    for added in additions(target)
        .unwrap_or_default()
        .iter()
        .filter(|added| !files.contains(*added))
    {
        fs::create_dir_all(content.join(added).parent().unwrap_or(&content))?;
        fs::hard_link(target.join(added), content.join(added))?;
    }
    Receipt {
        source: staged.source.clone(),
        commit: staged.commit.clone(),
        variety: variety.map(str::to_owned),
        files,
    }
    .write(&content)?;
    Ok(replacement)
}

fn compare(installed: &Path, receipt: &Receipt, fresh: &Path) -> Vec<FileDiff> {
    let known = files_in(installed)
        .intersection(&receipt.files)
        .cloned()
        .chain(files_in(fresh))
        .collect::<std::collections::BTreeSet<_>>();
    let compare_file = |path: String| {
        let [old, new] = [installed, fresh].map(|folder| fs::read(folder.join(&path)).ok());
        let change = match (&old, &new) {
            _ if old == new => return None,
            (None, _) => Change::Added,
            (_, None) => Change::Deleted,
            _ => Change::Modified,
        };
        let patch = match [old, new].map(|bytes| String::from_utf8(bytes.unwrap_or_default())) {
            [Ok(old), Ok(new)] => similar::TextDiff::from_lines(&old, &new)
                .unified_diff()
                .header(&path, &path)
                .to_string(),
            _ => format!("Binary file {path} differs\n"),
        };
        Some(FileDiff {
            repository: text::path_text(installed),
            path,
            change,
            patch,
        })
    };
    known.into_iter().filter_map(compare_file).collect()
}
