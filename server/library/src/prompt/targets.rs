//! The folders of a run, as found on disk.

use std::path::PathBuf;

use goalpost_model::{
    folder::Repository,
    scope::{self, Access, Mark},
};

#[derive(Clone, Debug, Default)]
pub struct NamedFolder {
    pub name: String,
    pub path: PathBuf,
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
        let is_marked = self.marks.iter().any(|mark| mark.path == scope::ROOT);
        let implied = !is_marked && scope::access_of(scope::ROOT, &self.marks) == Access::Write;
        let root = implied.then(|| (self.project.path.clone(), Access::Write));
        root.into_iter()
            .chain(
                self.marks
                    .iter()
                    .map(|mark| (self.folder_of(&mark.path), mark.access)),
            )
            .collect()
    }
}
