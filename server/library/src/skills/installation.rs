//! A folder in which Goalpost installed a skill.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_agents::Roster;
use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use walkdir::WalkDir;

use super::{
    discovery::{is_users, skills_of},
    receipt::{RECEIPT, Receipt, skill_files},
};
use crate::own_files::{Displaced, Provenance};

pub struct Installation {
    pub folder: PathBuf,
    pub receipt: Receipt,
}

impl Installation {
    /// All of this skill in the project, or all of the user's if the project has none. There is at least one.
    pub fn all_of(roster: &Roster, name: &str, project: Option<&Path>) -> Result<Vec<Self>> {
        let (mut users, mut projects) = (BTreeSet::new(), BTreeSet::new());
        for agent in roster.all() {
            let all = skills_of(&agent, roster.environment(), project).into_iter();
            for found in all.filter(|found| found.file.name == name) {
                let own = if is_users(&agent, roster.environment(), &found.folder) {
                    &mut users
                } else {
                    &mut projects
                };
                own.insert(without_links_above(&found.folder));
            }
        }
        let folders = if projects.is_empty() { users } else { projects };
        let Some(first) = folders.first() else {
            let message = phrase!("No skill “%{name}” is installed.", name);
            return Err(Problem::not_found("skill-unknown", message)
                .hint(phrase!("`goalpost skill list` shows those that are.")));
        };
        let installations: Vec<Self> = folders
            .iter()
            .filter_map(|folder| Self::at(folder))
            .collect();
        if installations.is_empty() {
            let message = phrase!(
                "%{folder} exists, and Goalpost did not put it there.",
                folder = first.display()
            );
            return Err(Problem::conflict("skill-not-ours", message)
                .hint(phrase!("Change it the way it was installed.")));
        }
        Ok(installations)
    }

    fn at(folder: &Path) -> Option<Self> {
        Some(Self {
            folder: folder.to_owned(),
            receipt: Receipt::read(folder)?,
        })
    }

    /// The installed files that the user has edited, or may have.
    pub fn edited_files(&self) -> Result<Displaced> {
        let mut displaced = Displaced::nothing_in(&self.folder);
        for file in skill_files(&self.folder)? {
            let provenance = self.receipt.inventory.provenance(&self.folder, &file)?;
            if matches!(provenance, Provenance::Edited | Provenance::Unverified) {
                displaced.files.push(self.folder.join(file));
            }
        }
        Ok(displaced)
    }

    /// Deletes the installed files, edited or not, and the folders that this leaves empty.
    pub fn uninstall(&self) -> Result<()> {
        for file in skill_files(&self.folder)? {
            if self.receipt.inventory.lists(&file) {
                fs::remove_file(self.folder.join(file))?;
            }
        }
        fs::remove_file(self.folder.join(RECEIPT))?;
        for entry in WalkDir::new(&self.folder).contents_first(true) {
            let entry = entry.map_err(io::Error::from)?;
            if entry.file_type().is_dir() && fs::read_dir(entry.path())?.next().is_none() {
                fs::remove_dir(entry.path())?;
            }
        }
        Ok(())
    }
}

/// One agent's `skills` folder may be a link to another's. A skill that is itself a link stays one.
pub fn without_links_above(folder: &Path) -> PathBuf {
    if let (Some(parent), Some(name)) = (folder.parent(), folder.file_name())
        && let Ok(real_parent) = parent.canonicalize()
    {
        return real_parent.join(name);
    }
    folder.to_owned()
}
