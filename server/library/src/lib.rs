//! Packages, prompts, the gate, skills, and the sources that they come from.

pub mod command_search;
pub mod gate;
pub mod markdown;
mod own_files;
pub mod package;
pub mod presets;
pub mod prompt;
pub mod skills;
mod source;
pub mod task_list;
#[cfg(test)]
mod testing;
mod web;

use std::{path::PathBuf, sync::Arc};

use goalpost_support::{Environment, Result};

use self::{own_files::Backups, source::Fetcher};
pub use self::{
    presets::{PresetInstaller, Presets},
    skills::SkillInstaller,
    web::web_client,
};

/// Where the library's files are. The first two folders must exist.
pub struct LibraryFolders {
    /// The installed presets. Copies of the user's own files go to a folder `kept` beside it.
    pub installed: PathBuf,
    /// What was fetched, until it is installed.
    pub staging: PathBuf,
    /// Packages, or folders of packages, given with `--presets`.
    pub extra: Vec<PathBuf>,
}

/// The parts of the library that hold state.
pub struct Library {
    pub presets: Arc<Presets>,
    pub preset_installer: PresetInstaller,
    pub skill_installer: SkillInstaller,
}

impl Library {
    pub fn open(folders: &LibraryFolders, environment: &Environment) -> Result<Self> {
        let presets = Arc::new(Presets::new(&folders.installed, &folders.extra)?);
        let fetcher = Fetcher::new(&folders.staging, environment);
        let backups = Backups::at(folders.installed.with_file_name("kept"));
        Ok(Self {
            preset_installer: PresetInstaller::new(
                Arc::clone(&presets),
                fetcher.clone(),
                backups.clone(),
            ),
            skill_installer: SkillInstaller::new(fetcher, backups),
            presets,
        })
    }

    /// Deletes all that was fetched to be looked at.
    pub fn discard_staged(&self) {
        self.preset_installer.discard_staged();
        self.skill_installer.discard_staged();
    }
}
