//! The folders of a run, as found on disk.

use std::path::PathBuf;

use goalpost_model::{
    folder::Repository,
    scope::{self, Access, Mark},
};
use goalpost_support::text;

#[derive(Clone, Debug, Default)]
pub struct NamedFolder {
    pub name: String,
    pub path: PathBuf,
}

impl NamedFolder {
    /// What templates know a project or a vault by.
    pub(super) fn id(&self) -> String {
        text::file_name(&self.path)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Targets {
    pub project: NamedFolder,
    pub repositories: Vec<Repository>,
    /// Sorted by path.
    pub marks: Vec<Mark>,
    pub references: Vec<(NamedFolder, Access)>,
    pub reference_vaults: Vec<NamedFolder>,
    pub output_vault: Option<NamedFolder>,
}

impl Targets {
    pub fn folder_of(&self, repository: &str) -> PathBuf {
        if repository == scope::ROOT {
            self.project.path.clone()
        } else {
            self.project.path.join(repository)
        }
    }

    /// The folders that the prompt names: those marked, after the project's if that is writable unmarked.
    pub fn stated_scope(&self) -> Vec<(PathBuf, Access)> {
        let root_is_marked = self.marks.iter().any(|mark| mark.path == scope::ROOT);
        let root_access = scope::access_of(scope::ROOT, &self.marks);
        let mut folders = Vec::new();
        if !root_is_marked && root_access == Access::Write {
            folders.push((self.project.path.clone(), Access::Write));
        }
        for mark in &self.marks {
            folders.push((self.folder_of(&mark.path), mark.access));
        }
        folders
    }
}
