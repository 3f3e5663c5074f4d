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
    discovery::skills_of,
    receipt::{RECEIPT, Receipt, skill_files},
};
use crate::own_files::{Displaced, Provenance};

pub struct Installation {
    pub folder: PathBuf,
    pub receipt: Receipt,
}

impl Installation {
    /// All of this skill that some agent finds. There is at least one.
    pub fn all_of(roster: &Roster, name: &str, project: Option<&Path>) -> Result<Vec<Self>> {
        let mut folders = BTreeSet::new();
        for agent in roster.all() {
            for found in skills_of(&agent, roster.environment(), project) {
                if found.file.name == name {
                    folders.insert(without_links_above(&found.folder));
                }
            }
        }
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

    /// Whether it lies at `PROJECT/AGENT-FOLDER/skills/NAME`.
    pub fn is_in(&self, project: &Path) -> bool {
        self.folder.ancestors().nth(3) == Some(project)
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
