//! Fetches skills from a source, so that they can be looked at before they are installed.

use std::{collections::BTreeMap, os::unix::fs::PermissionsExt, path::Path};

use fs_err as fs;
use goalpost_model::{
    Problem, phrase,
    skill::{self, SkillRequest, StagedSkill},
};
use goalpost_support::{Result, text};
use tempfile::TempDir;

use super::{
    copies::{Copies, SHARED, choose_copy, variety_of},
    file::{SKILL_FILE, SkillFile},
    receipt::skill_files,
};
use crate::{
    markdown,
    source::{self, Fetched, Fetcher},
};

const SEARCH_DEPTH: usize = 6;
const SCRIPT_ENDINGS: [&str; 12] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat",
];

pub struct Staged {
    pub source: String,
    pub commit: Option<String>,
    /// By name.
    pub skills: BTreeMap<String, Copies>,
    /// The user's files that the preview of an update named. The update may touch no others.
    pub announced: Vec<String>,
    _scratch: TempDir,
}

impl Staged {
    pub fn fetch(fetcher: &Fetcher, request: &SkillRequest) -> Result<Self> {
        let fetched = fetcher.fetch(&request.source)?;
        let mut skills = find_skills(&fetched, &request.skills)?;
        keep_wanted(&mut skills, &request.skills, &fetched.source)?;

        let scratch = fetcher.scratch()?;
        for (name, copies) in &mut skills {
            ensure_plain(name)?;
            for (number, folder) in copies.values_mut().enumerate() {
                let copy = scratch.path().join(number.to_string()).join(name);
                source::copy_tree(folder, &copy, &fetched.root)?;
                fs::write(copy.join(SKILL_FILE), SkillFile::read(&copy)?.tidy)?;
                *folder = copy;
            }
        }
        Ok(Self {
            source: fetched.source,
            commit: fetched.commit,
            skills,
            announced: Vec::new(),
            _scratch: scratch,
        })
    }

    pub fn describe(&self) -> Result<Vec<StagedSkill>> {
        self.skills.values().map(describe_skill).collect()
    }
}

/// Where only some skills are wanted, another that cannot be read is no obstacle.
fn find_skills(fetched: &Fetched, wanted: &[String]) -> Result<BTreeMap<String, Copies>> {
    let mut skills: BTreeMap<String, Copies> = BTreeMap::new();
    let mut unreadable = None;
    for folder in source::folders_holding(&fetched.folder, SKILL_FILE, SEARCH_DEPTH) {
        match SkillFile::read(&folder) {
            Ok(file) => {
                let variety = variety_of(&folder, &fetched.folder);
                let copies = skills.entry(file.name).or_default();
                copies.entry(variety).or_insert(folder);
            }
            Err(problem) => unreadable = Some(problem),
        }
    }
    if let Some(problem) = unreadable
        && (wanted.is_empty() || skills.is_empty())
    {
        return Err(problem);
    }
    if skills.is_empty() {
        let message = phrase!("%{source} has no SKILL.md.", source = fetched.source);
        return Err(
            Problem::bad_input("skill-missing", message).hint(phrase!("Check the address."))
        );
    }
    Ok(skills)
}

fn keep_wanted(
    skills: &mut BTreeMap<String, Copies>,
    wanted: &[String],
    source: &str,
) -> Result<()> {
    if let Some(name) = wanted.iter().find(|name| !skills.contains_key(*name)) {
        let names: Vec<&str> = skills.keys().map(String::as_str).collect();
        let known = names.join(", ");
        let message = phrase!(
            "%{source} has no skill “%{name}”. It has: %{known}.",
            source,
            name,
            known
        );
        return Err(Problem::bad_input("skill-missing", message)
            .hint(phrase!("Choose one of those, or another source.")));
    }
    if !wanted.is_empty() {
        skills.retain(|name, _| wanted.contains(name));
    }
    Ok(())
}

/// The name becomes a folder's.
fn ensure_plain(name: &str) -> Result<()> {
    if text::is_plain_name(name) {
        return Ok(());
    }
    let message = phrase!("“%{name}” is not a plain name.", name);
    Err(Problem::bad_input("skill-name-invalid", message)
        .hint(phrase!("Use letters, digits and hyphens.")))
}

fn describe_skill(copies: &Copies) -> Result<StagedSkill> {
    // Any of the copies may be installed, so the files of all are shown.
    let mut files = BTreeMap::new();
    for folder in copies.values() {
        for path in skill_files(folder)? {
            let file = describe_file(folder, &path)?;
            files.insert(file.path.clone(), file);
        }
    }
    let skill = SkillFile::read(choose_copy(copies, Some(SHARED))?)?;
    Ok(StagedSkill {
        name: skill.name,
        description: skill.description,
        html: markdown::to_html(&skill.body),
        files: files.into_values().collect(),
    })
}

fn describe_file(folder: &Path, path: &Path) -> Result<skill::SkillFile> {
    let metadata = fs::metadata(folder.join(path))?;
    let path = text::path_text(path);
    let can_be_run = metadata.permissions().mode() & 0o111 != 0;
    let has_script_ending = path
        .rsplit_once('.')
        .is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending));
    Ok(skill::SkillFile {
        path,
        bytes: metadata.len(),
        script: can_be_run || has_script_ending,
    })
}
