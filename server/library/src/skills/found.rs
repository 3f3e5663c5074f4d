//! Finds the skills in a fetched source.

use std::{collections::BTreeMap, path::Path};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text};

use super::{
    copies::{Copies, variety_of},
    file::{SKILL_FILE, SkillFile},
};
use crate::source::{self, Fetched};

const SEARCH_DEPTH: usize = 6;

/// The skills of a source, where they lie in it.
#[derive(Default)]
pub struct Found {
    pub skills: BTreeMap<String, Copies>,
    /// By the name of the folder.
    pub unreadable: BTreeMap<String, Problem>,
}

impl Found {
    pub fn in_source(fetched: &Fetched) -> Result<Self> {
        let mut found = Self::default();
        for folder in source::folders_holding(&fetched.folder, SKILL_FILE, SEARCH_DEPTH) {
            found.add(&folder, &fetched.folder);
        }
        if found.skills.is_empty() && found.unreadable.is_empty() {
            let message = phrase!("%{source} has no SKILL.md.", source = fetched.source);
            return Err(
                Problem::bad_input("skill-missing", message).hint(phrase!("Check the address."))
            );
        }
        Ok(found)
    }

    fn add(&mut self, folder: &Path, root: &Path) {
        match SkillFile::read(folder) {
            Ok(file) => {
                let copies = self.skills.entry(file.name).or_default();
                copies
                    .entry(variety_of(folder, root))
                    .or_insert(folder.to_owned());
            }
            Err(problem) => drop(self.unreadable.insert(text::file_name(folder), problem)),
        }
    }

    pub fn copies_of(&self, name: &str, source: &str) -> Result<&Copies> {
        if let Some(copies) = self.skills.get(name) {
            return Ok(copies);
        }
        if let Some(problem) = self.unreadable.get(name) {
            return Err(problem.clone());
        }
        let names = self.skills.keys().chain(self.unreadable.keys());
        let known = names.map(String::as_str).collect::<Vec<_>>().join(", ");
        let message = phrase!(
            "%{source} has no skill “%{name}”. It has: %{known}.",
            source,
            name,
            known
        );
        Err(Problem::bad_input("skill-missing", message)
            .hint(phrase!("Choose one of those, or another source.")))
    }
}
