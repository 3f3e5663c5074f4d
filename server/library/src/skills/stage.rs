//! Fetches skills from a source, so that they can be looked at before they are installed.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_model::{
    Problem, phrase,
    skill::{self, SkillRequest, StagedSkill, StagedSkills},
};
use tempfile::TempDir;

use super::{
    file::{SKILL_FILE, SkillFile},
    receipt::files_in,
};
use crate::{
    Engine, Result, markdown,
    source::{self, Fetched},
    text,
};

const SEARCH_DEPTH: usize = 6;
const SCRIPT_ENDINGS: [&str; 12] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat",
];
const SHARED: &str = ".agents";

/// A skill's copies, by the agent folder under which the source keeps each. None is the copy for any agent.
pub type Copies = BTreeMap<Option<String>, PathBuf>;

pub(crate) struct Staged {
    pub source: String,
    pub commit: Option<String>,
    pub skills: BTreeMap<String, Copies>,
    _scratch: TempDir,
}

/// The copy for this variety, else the one that suits any agent best.
pub fn choose_copy<'a>(
    copies: &'a Copies,
    variety: Option<&str>,
) -> Option<(&'a Option<String>, &'a PathBuf)> {
    let preferred = [variety, None, Some(SHARED), Some(".claude")];
    preferred
        .iter()
        .find_map(|wanted| copies.get_key_value(&wanted.map(str::to_owned)))
        .or(copies.first_key_value())
}

/// `.claude` for `.claude/skills/tea`.
fn variety_of(folder: &Path, root: &Path) -> Option<String> {
    folder
        .strip_prefix(root)
        .ok()?
        .iter()
        .filter_map(|part| part.to_str())
        .find(|part| part.starts_with('.'))
        .map(str::to_owned)
}

impl Engine {
    pub fn inspect_skills(&self, request: &SkillRequest) -> Result<StagedSkills> {
        let staged = self.stage_skills(request)?;
        let describe = |copies: &Copies| {
            let folder = choose_copy(copies, Some(SHARED))
                .map(|(_, folder)| folder.clone())
                .unwrap_or_default();
            let SkillFile {
                name,
                description,
                body,
                ..
            } = SkillFile::read(&folder)?;
            // Any of the copies may be installed, so the files of all are shown.
            let files = copies.values().flat_map(|folder| {
                files_in(folder)
                    .into_iter()
                    .map(move |path| (path.clone(), describe_file(folder, path)))
            });
            Ok(StagedSkill {
                name,
                description,
                html: markdown::to_html(&body),
                files: files.collect::<BTreeMap<_, _>>().into_values().collect(),
            })
        };
        let skills = staged
            .skills
            .values()
            .map(describe)
            .collect::<Result<_>>()?;
        let (source, commit) = (staged.source.clone(), staged.commit.clone());
        Ok(StagedSkills {
            ticket: self.staged_skills.keep(staged),
            source,
            commit,
            skills,
        })
    }

    pub(super) fn stage_skills(&self, request: &SkillRequest) -> Result<Staged> {
        let fetched = self.fetch(&request.source)?;
        let mut found = find_skills(&fetched, request.skills.is_empty())?;
        if let Some(name) = request
            .skills
            .iter()
            .find(|name| !found.contains_key(*name))
        {
            let known = found
                .keys()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(", ");
            let message = phrase!(
                "%{source} has no skill “%{name}”. It has: %{known}.",
                source = fetched.source,
                name,
                known
            );
            return Err(Problem::bad_input("skill-missing", message)
                .hint(phrase!("Choose one of those, or another source.")));
        }
        found.retain(|name, _| request.skills.is_empty() || request.skills.contains(name));
        if let Some(name) = found.keys().find(|name| !text::is_plain_name(name)) {
            let problem = Problem::bad_input(
                "skill-name-invalid",
                phrase!("“%{name}” is not a plain name.", name),
            );
            return Err(problem.hint(phrase!("Use letters, digits and hyphens.")));
        }
        let scratch = self.scratch()?;
        for (number, (name, folder)) in found
            .iter_mut()
            .flat_map(|(name, copies)| copies.values_mut().map(move |folder| (name, folder)))
            .enumerate()
        {
            let copy = scratch.path().join(number.to_string()).join(name);
            source::copy_tree(folder, &copy, &fetched.root)?;
            fs::write(copy.join(SKILL_FILE), SkillFile::read(&copy)?.tidy)?;
            *folder = copy;
        }
        Ok(Staged {
            source: fetched.source,
            commit: fetched.commit,
            skills: found,
            _scratch: scratch,
        })
    }
}

/// Where only some skills are wanted, another that cannot be read is no obstacle.
fn find_skills(fetched: &Fetched, wants_all: bool) -> Result<BTreeMap<String, Copies>> {
    let (mut found, mut unreadable) = (BTreeMap::<String, Copies>::new(), None);
    for folder in source::folders_holding(&fetched.folder, SKILL_FILE, SEARCH_DEPTH) {
        match SkillFile::read(&folder) {
            Ok(file) => {
                found
                    .entry(file.name)
                    .or_default()
                    .entry(variety_of(&folder, &fetched.folder))
                    .or_insert(folder);
            }
            Err(problem) => unreadable = Some(problem),
        }
    }
    match unreadable {
        Some(problem) if wants_all || found.is_empty() => Err(problem),
        _ if found.is_empty() => {
            let problem = Problem::bad_input(
                "skill-missing",
                phrase!("%{source} has no SKILL.md.", source = fetched.source),
            );
            Err(problem.hint(phrase!("Check the address.")))
        }
        _ => Ok(found),
    }
}

fn describe_file(folder: &Path, path: String) -> skill::SkillFile {
    let (bytes, mode) = folder
        .join(&path)
        .metadata()
        .map_or((0, 0), |file| (file.len(), file.permissions().mode()));
    let script = mode & 0o111 != 0
        || path
            .rsplit_once('.')
            .is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending));
    skill::SkillFile {
        path,
        bytes,
        script,
    }
}
