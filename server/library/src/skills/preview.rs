//! Shows a fetched skill as each agent would get it.

use std::{cmp::Reverse, collections::BTreeMap, os::unix::fs::PermissionsExt, path::Path};

use fs_err as fs;
use goalpost_agents::Roster;
use goalpost_model::skill::{self, SkillText, StagedSkill};
use goalpost_support::{Result, text};

use super::{
    copies::{Copies, SHARED, choose_copy},
    file::SkillFile,
    placement::destination,
    receipt::skill_files,
};
use crate::markdown;

const SCRIPT_ENDINGS: [&str; 12] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1", "bat",
];

pub fn describe_skill(roster: &Roster, name: &str, copies: &Copies) -> Result<StagedSkill> {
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
        texts: texts_for_agents(roster, name, copies)?,
    })
}

/// The one that most agents get comes first.
fn texts_for_agents(roster: &Roster, name: &str, copies: &Copies) -> Result<Vec<SkillText>> {
    let mut readers: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for agent in roster.all() {
        let variety = destination(&agent, roster.environment(), None, name, copies).variety;
        let text = SkillFile::read(choose_copy(copies, Some(variety))?)?.tidy;
        readers.entry(text).or_default().push(agent.name);
    }
    let mut texts: Vec<SkillText> = readers
        .into_iter()
        .map(|(text, agents)| SkillText { agents, text })
        .collect();
    texts.sort_by_key(|text| Reverse(text.agents.len()));
    Ok(texts)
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
