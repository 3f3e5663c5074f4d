//! What installing a skill into a folder would do to the files that are there.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_support::Result;

use super::{
    file::SKILL_FILE,
    receipt::{RECEIPT, Receipt, skill_files},
};
use crate::{
    own_files::{Displaced, Inventory, Provenance},
    source::{is_same_source, sha256_of},
};

/// Why an install needs the user's consent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Somebody else put it there.
    ForeignSkill,
    /// The user added or edited files that would be overwritten.
    OwnFiles,
    /// A skill of the same name is there, from this source.
    OtherSource(String),
}

pub struct Survey {
    /// The user's files that stay where they are, such as a file of keys. Relative to the folder.
    pub staying: Vec<PathBuf>,
    pub displaced: Displaced,
    pub obstacle: Option<Obstacle>,
}

impl Survey {
    /// `incoming` holds the files that would be installed in `folder`.
    pub fn take(folder: &Path, incoming: &Path, source: &str) -> Result<Self> {
        if !exists(folder) {
            return Ok(Self::empty(folder));
        }
        if let Some(receipt) = Receipt::read(folder) {
            let mut survey = Self::sort_files(folder, &receipt.inventory, incoming)?;
            if !is_same_source(&receipt.source, source) {
                survey.obstacle = Some(Obstacle::OtherSource(receipt.source));
            }
            return Ok(survey);
        }
        // A removal leaves such a folder, with what the user had added.
        let holds_no_skill =
            folder.is_dir() && !folder.is_symlink() && !exists(&folder.join(SKILL_FILE));
        if holds_no_skill {
            return Self::sort_files(folder, &Inventory::default(), incoming);
        }
        Ok(Self {
            staying: Vec::new(),
            displaced: Displaced::everything_at(folder)?,
            obstacle: Some(Obstacle::ForeignSkill),
        })
    }

    fn empty(folder: &Path) -> Self {
        Self {
            staying: Vec::new(),
            displaced: Displaced::nothing_in(folder),
            obstacle: None,
        }
    }

    fn sort_files(folder: &Path, inventory: &Inventory, incoming: &Path) -> Result<Self> {
        let mut survey = Self::empty(folder);
        for file in skill_files(folder)? {
            let path = folder.join(&file);
            match inventory.provenance(folder, &file)? {
                Provenance::Installed => {}
                Provenance::Added if has_room_for(incoming, &file) => survey.staying.push(file),
                Provenance::Added | Provenance::Edited => {
                    survey.obstacle = Some(Obstacle::OwnFiles);
                    survey.displaced.files.push(path);
                }
                Provenance::Unverified => survey.add_unverified(path, &incoming.join(&file))?,
            }
        }
        Ok(survey)
    }

    /// A file that may have been edited is always kept. But most never were, so it stands in the
    /// way only if it was written after the receipt.
    fn add_unverified(&mut self, file: PathBuf, incoming: &Path) -> Result<()> {
        if incoming.is_file() && sha256_of(incoming)? == sha256_of(&file)? {
            return Ok(());
        }
        let installed_at = fs::metadata(self.displaced.folder.join(RECEIPT))?.modified()?;
        if fs::metadata(&file)?.modified()? > installed_at {
            self.obstacle = Some(Obstacle::OwnFiles);
        }
        self.displaced.files.push(file);
        Ok(())
    }
}

/// A link that leads nowhere exists too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Whether `incoming` has nothing of that name, and no file where it needs a folder.
fn has_room_for(incoming: &Path, file: &Path) -> bool {
    let mut folders_above = file.ancestors().skip(1);
    !exists(&incoming.join(file)) && !folders_above.any(|folder| incoming.join(folder).is_file())
}
