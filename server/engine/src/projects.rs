//! Projects and vaults: folders on disk, some of which Goalpost remembers.

use std::sync::Arc;

use goalpost_model::folder::{Folder, FolderKind, Project};
use goalpost_support::{Environment, Result, text};
use goalpost_workspace::{find_repositories, suggested_check};

use crate::{storage::Storage, store::folders};

const MOST_COMPLETIONS: usize = 50;

#[derive(Clone)]
pub struct Projects {
    storage: Arc<Storage>,
    environment: Environment,
}

impl Projects {
    pub(crate) fn new(storage: &Arc<Storage>, environment: &Environment) -> Self {
        Self {
            storage: Arc::clone(storage),
            environment: environment.clone(),
        }
    }

    /// The most recently used first.
    pub fn remembered(&self) -> Result<Vec<Folder>> {
        self.storage.store.read(folders::all)
    }

    /// Adds a folder, or renames one that is known.
    pub fn remember(&self, folder: &Folder) -> Result<Folder> {
        let path = self.environment.existing_folder(&folder.path);
        let path = path.map_err(|problem| problem.at("path"))?;
        let name = Some(folder.name.trim()).filter(|name| !name.is_empty());
        let store = &self.storage.store;
        store.write(|tables| folders::remember(tables, folder.kind, &path, name))
    }

    pub fn forget(&self, kind: FolderKind, path: &str) -> Result<()> {
        let store = &self.storage.store;
        store.write(|tables| folders::forget(tables, kind, path))
    }

    pub fn describe(&self, typed: &str) -> Result<Project> {
        let path = self.environment.existing_folder(typed)?;
        Ok(Project {
            path: text::path_text(&path),
            repositories: find_repositories(&path)?,
            suggested_check: suggested_check(&path),
        })
    }

    /// The folders whose path starts as `typed` does.
    pub fn complete_path(&self, typed: &str) -> Vec<String> {
        let Some((parent, start)) = typed.rsplit_once('/') else {
            return vec![text::path_text(&self.environment.home)];
        };
        let Ok(entries) = self
            .environment
            .expand_home(format!("{parent}/"))
            .read_dir()
        else {
            return Vec::new();
        };
        let start = start.to_lowercase();
        let mut paths = Vec::new();
        for entry in entries.flatten() {
            let Ok(name) = entry.file_name().into_string() else {
                continue;
            };
            let is_hidden = name.starts_with('.') && start.is_empty();
            if !is_hidden && name.to_lowercase().starts_with(&start) && entry.path().is_dir() {
                paths.push(format!("{parent}/{name}"));
            }
        }
        paths.sort();
        paths.truncate(MOST_COMPLETIONS);
        paths
    }
}
