//! A run's folders, and the access to each.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::scope::{self, Access};
use serde::{Deserialize, Serialize};

use crate::{Result, git, projects::find_repositories, prompt::Targets, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub project: PathBuf,
    /// The nearest of these above a file decides.
    pub folders: BTreeMap<PathBuf, Access>,
}

impl Scope {
    pub fn of(targets: &Targets) -> Result<Self> {
        let mut folders = BTreeMap::new();
        let vaults = targets
            .reference_vaults
            .iter()
            .map(|vault| (vault, Access::Read));
        let references = targets
            .references
            .iter()
            .map(|(project, access)| (project, *access));
        for (folder, access) in vaults.chain(references) {
            folders.insert(folder.path.clone(), access);
        }
        for repository in &targets.repositories {
            let is_marked = targets
                .marks
                .iter()
                .any(|mark| mark.path == repository.path);
            let folder = targets.folder_of(&repository.path).canonicalize()?;
            // One that is also a vault or a referenced project keeps that access, unless it is marked.
            if is_marked
                || repository.path == scope::ROOT
                || !repository.linked && !folders.contains_key(&folder)
            {
                folders.insert(folder, repository.access(&targets.marks));
            }
        }
        folders.extend(
            targets
                .output_vault
                .iter()
                .map(|vault| (vault.path.clone(), Access::Write)),
        );

        let mut scope = Self {
            project: targets.project.path.clone(),
            folders,
        };
        // The repositories inside a writable vault or other project need snapshots and guards too.
        for folder in scope
            .writable()
            .into_iter()
            .filter(|folder| !folder.starts_with(&targets.project.path))
        {
            for repository in find_repositories(&folder)?
                .iter()
                .skip(1)
                .filter(|repository| !repository.linked)
            {
                let path = folder.join(&repository.path);
                let access = scope.access_to(&path);
                scope.folders.entry(path).or_insert(access);
            }
        }
        Ok(scope)
    }

    pub fn access_to(&self, path: &Path) -> Access {
        path.ancestors()
            .find_map(|folder| self.folders.get(folder))
            .copied()
            .unwrap_or(Access::Read)
    }

    pub fn writable(&self) -> Vec<PathBuf> {
        self.folders
            .iter()
            .filter(|(_, access)| **access == Access::Write)
            .map(|(folder, _)| folder.clone())
            .collect()
    }

    /// The writable folders that lie in a repository whose git folder stays read-only.
    pub fn parts_of_repositories(&self) -> Vec<PathBuf> {
        let is_part = |folder: &PathBuf| {
            folder
                .ancestors()
                .find(|above| git::is_repository(above))
                .is_some_and(|root| self.access_to(root) == Access::Read)
        };
        self.writable().into_iter().filter(is_part).collect()
    }

    /// A folder as users see it: relative to the project, or absolute outside it.
    pub fn name_of(&self, folder: &Path) -> String {
        if folder == self.project {
            scope::ROOT.to_owned()
        } else {
            text::path_text(folder.strip_prefix(&self.project).unwrap_or(folder))
        }
    }

    /// The folders outside the project, without those that lie in another of them.
    pub fn beyond_project(&self) -> Vec<(PathBuf, bool)> {
        let is_outermost = |folder: &Path| {
            !folder
                .ancestors()
                .skip(1)
                .any(|above| self.folders.contains_key(above))
        };
        let others = self
            .folders
            .iter()
            .filter(|(folder, _)| **folder != self.project && is_outermost(folder));
        others
            .map(|(folder, access)| (folder.clone(), *access == Access::Write))
            .collect()
    }

    /// A folder that the run cannot do without, and that no longer exists.
    pub fn vanished(&self) -> Option<PathBuf> {
        [self.project.clone()]
            .into_iter()
            .chain(self.writable())
            .find(|folder| !folder.is_dir())
    }
}
