//! Fetches skills from a source, so that they can be looked at before they are installed.

use std::collections::BTreeMap;

use fs_err as fs;
use goalpost_model::{Problem, phrase, skill::SkillRequest};
use goalpost_support::{Result, text};
use tempfile::TempDir;

use super::{
    copies::Copies,
    file::{SKILL_FILE, SkillFile},
    found::Found,
    installation::Installation,
    successor::successor_of,
};
use crate::source::{self, Fetched, Fetcher};

pub struct Staged {
    pub source: String,
    pub commit: Option<String>,
    /// By name.
    pub skills: BTreeMap<String, Copies>,
    /// The names of all skills of the source, wanted or not.
    pub offered: Vec<String>,
    /// Why each of the others cannot be installed.
    pub skipped: BTreeMap<String, Problem>,
    /// The name that the one skill of an update now has at its source, if that is another.
    pub renamed_to: Option<String>,
    /// The user's files that the preview of an update named. The update may touch no others.
    pub announced: Vec<String>,
    scratch: TempDir,
}

impl Staged {
    /// Fails only if none of the wanted skills can be installed.
    pub fn fetch(fetcher: &Fetcher, request: &SkillRequest) -> Result<Self> {
        let fetched = fetcher.fetch(&request.source)?;
        let found = Found::in_source(&fetched)?;
        let mut wanted = request.skills.clone();
        if wanted.is_empty() {
            wanted.extend(found.skills.keys().chain(found.unreadable.keys()).cloned());
        }
        let mut staged = Self::empty(fetcher, &fetched, &found)?;
        for name in wanted {
            let copies = found.copies_of(&name, &fetched.source);
            if let Err(problem) = copies.and_then(|copies| staged.add(&name, copies, &fetched)) {
                staged.skipped.insert(name, problem);
            }
        }
        match staged.skipped.values().next() {
            Some(problem) if staged.skills.is_empty() => Err(problem.clone()),
            _ => Ok(staged),
        }
    }

    /// The present version of an installed skill, wherever in its source that now lies.
    pub fn fetch_update(fetcher: &Fetcher, name: &str, installed: &Installation) -> Result<Self> {
        let source = &installed.receipt.source;
        let stage = |fetched: Fetched, is_whole| {
            let found = Found::in_source(&fetched)?;
            let present_name = successor_of(name, installed, &found, is_whole);
            let mut staged = Self::empty(fetcher, &fetched, &found)?;
            staged.add(name, found.copies_of(&present_name, source)?, &fetched)?;
            staged.renamed_to = (present_name != name).then_some(present_name);
            // The source's path may be spelled otherwise by now, and must still match the receipts.
            staged.source.clone_from(source);
            Ok(staged)
        };
        let in_its_folder: Result<Self> = fetcher.fetch(source).and_then(|part| stage(part, false));
        match in_its_folder {
            Err(problem) if ["source-unknown", "skill-missing"].contains(&problem.code) => fetcher
                .fetch_whole(source)
                .and_then(|whole| stage(whole, true)),
            result => result,
        }
    }

    fn empty(fetcher: &Fetcher, fetched: &Fetched, found: &Found) -> Result<Self> {
        Ok(Self {
            offered: found.skills.keys().cloned().collect(),
            source: fetched.source.clone(),
            commit: fetched.commit.clone(),
            skills: BTreeMap::new(),
            skipped: BTreeMap::new(),
            renamed_to: None,
            announced: Vec::new(),
            scratch: fetcher.scratch()?,
        })
    }

    fn add(&mut self, name: &str, originals: &Copies, fetched: &Fetched) -> Result<()> {
        ensure_plain(name)?;
        let mut copies = Copies::new();
        for (number, (variety, folder)) in originals.iter().enumerate() {
            let copy = self.scratch.path().join(number.to_string()).join(name);
            source::copy_tree(folder, &copy, &fetched.root)?;
            fs::write(copy.join(SKILL_FILE), SkillFile::read_as(&copy, name)?.tidy)?;
            copies.insert(variety.clone(), copy);
        }
        self.skills.insert(name.to_owned(), copies);
        Ok(())
    }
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
