//! A run's folders, and the access to each.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::scope::{Access, ROOT};
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};

use crate::{git_folders::is_repository, repositories::find_repositories};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub project: PathBuf,
    /// The nearest of these above a file decides.
    pub folders: BTreeMap<PathBuf, Access>,
}

impl Scope {
    /// The repositories inside a writable vault or other project need snapshots and guards too.
    pub fn add_inner_repositories(&mut self) -> Result<()> {
        let mut folders = self.writable();
        folders.retain(|folder| !folder.starts_with(&self.project));
        self.add_repositories_in(&folders)
    }

    /// Those that the user has made since the run was submitted. Returns whether there were any.
    pub fn add_new_repositories(&mut self) -> Result<bool> {
        let known = self.folders.len();
        self.add_repositories_in(&self.writable())?;
        Ok(self.folders.len() > known)
    }

    fn add_repositories_in(&mut self, folders: &[PathBuf]) -> Result<()> {
        for folder in folders {
            for repository in find_repositories(folder)? {
                if repository.path == ROOT || repository.linked {
                    continue;
                }
                let inner = folder.join(&repository.path);
                let access = self.access_to(&inner);
                self.folders.insert(inner, access);
            }
        }
        Ok(())
    }

    pub fn access_to(&self, path: &Path) -> Access {
        let nearest = path.ancestors().find_map(|folder| self.folders.get(folder));
        nearest.copied().unwrap_or(Access::Read)
    }

    pub fn writable(&self) -> Vec<PathBuf> {
        self.folders
            .iter()
            .filter(|(_, access)| **access == Access::Write)
            .map(|(folder, _)| folder.clone())
            .collect()
    }

    /// Whether a writable folder lies in a repository that is otherwise read-only.
    fn has_part_of_repository(&self) -> bool {
        self.writable().iter().any(|folder| {
            let repository = folder.ancestors().find(|above| is_repository(above));
            repository.is_some_and(|repository| self.access_to(repository) == Access::Read)
        })
    }

    /// Whether a folder of the scope has snapshots of its own, or is just a part of the one around it.
    pub(crate) fn is_tracked_apart(&self, folder: &Path) -> bool {
        let mut above = folder.ancestors().skip(1);
        let around = above.find_map(|above| self.folders.get(above));
        around != self.folders.get(folder) || is_repository(folder)
    }

    /// What the snapshots of a folder in a copy leave to others, relative to it.
    pub(crate) fn parts_tracked_apart(&self, folder: &Path) -> Vec<PathBuf> {
        let inner = self.folders.keys().filter(|inner| *inner != folder);
        inner
            .filter(|inner| inner.starts_with(folder) && self.is_tracked_apart(inner))
            .filter_map(|inner| Some(inner.strip_prefix(folder).ok()?.to_owned()))
            .collect()
    }

    /// Whether the work may rest on files that it cannot write.
    pub fn has_read_only_parts(&self) -> bool {
        let is_marked = self.folders.values().any(|access| *access == Access::Read);
        is_marked || self.has_part_of_repository()
    }

    /// A folder as users see it: relative to the project, or absolute outside it.
    pub fn name_of(&self, folder: &Path) -> String {
        if folder == self.project {
            return ROOT.to_owned();
        }
        path_text(folder.strip_prefix(&self.project).unwrap_or(folder))
    }

    /// The folders outside the project, without those that lie in another of them.
    pub fn beyond_project(&self) -> Vec<(PathBuf, Access)> {
        let mut outermost = Vec::new();
        for (folder, access) in &self.folders {
            let mut folders_above = folder.ancestors().skip(1);
            let lies_in_another = folders_above.any(|above| self.folders.contains_key(above));
            if *folder != self.project && !lies_in_another {
                outermost.push((folder.clone(), *access));
            }
        }
        outermost
    }

    /// A folder that the run cannot do without, and that no longer exists.
    pub fn vanished(&self) -> Option<PathBuf> {
        if !self.project.is_dir() {
            return Some(self.project.clone());
        }
        self.writable().into_iter().find(|folder| !folder.is_dir())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_folder_decides() {
        let stored = r#"{"project": "/shop", "folders":
            {"/shop": "write", "/shop/api": "read", "/vault": "write", "/vault/inner": "read"}}"#;
        let scope: Scope = serde_json::from_str(stored).unwrap();

        assert_eq!(scope.access_to(Path::new("/shop/a.txt")), Access::Write);
        assert_eq!(scope.access_to(Path::new("/shop/api/a.txt")), Access::Read);
        assert_eq!(scope.access_to(Path::new("/elsewhere")), Access::Read);
        assert_eq!(scope.name_of(Path::new("/shop")), ".");
        assert_eq!(scope.name_of(Path::new("/shop/api")), "api");
        assert_eq!(
            scope.beyond_project(),
            [(PathBuf::from("/vault"), Access::Write)]
        );
    }
}
