//! Projects and vaults: folders on disk, some of which Goalpost remembers.

use std::sync::Arc;

use goalpost_model::folder::{Folder, FolderKind, Project, ProjectDefaults};
use goalpost_support::{Environment, Result, text};
use goalpost_workspace::find_repositories;

use super::suggested_check::suggest;
use crate::{
    project::init,
    settings::project_file,
    store::{bell::Topic, folders, storage::Storage},
};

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
        let folder = store.write(|tables| folders::remember(tables, folder.kind, &path, name))?;
        self.storage.bell.ring(Topic::Lists);
        Ok(folder)
    }

    /// For a project that got a skill of its own, which the Skills page would otherwise not know of.
    pub(crate) fn note(&self, path: &str) -> Result<()> {
        let project = Folder {
            kind: FolderKind::Project,
            path: path.to_owned(),
            name: String::new(),
        };
        self.remember(&project).map(drop)
    }

    pub fn forget(&self, kind: FolderKind, path: &str) -> Result<()> {
        let store = &self.storage.store;
        store.write(|tables| folders::forget(tables, kind, path))?;
        self.storage.bell.ring(Topic::Lists);
        Ok(())
    }

    pub fn describe(&self, typed: &str) -> Result<Project> {
        let path = self.environment.existing_folder(typed)?;
        let defaults = project_file::read(&path);
        let suggested = suggest(&path, &self.environment).checks;
        Ok(Project {
            path: text::path_text(&path),
            repositories: find_repositories(&path)?,
            suggested_check: suggested.into_iter().next(),
            defaults_error: defaults.as_ref().err().map(ToString::to_string),
            defaults: defaults.unwrap_or_default(),
        })
    }

    /// Whether its `goalpost.toml` names a workspace.
    pub fn sets_workspace(&self, typed: &str) -> bool {
        let defaults = project_file::read(&self.environment.expand_home(typed));
        defaults.is_ok_and(|defaults| defaults.workspace.is_some())
    }

    /// Writes its `goalpost.toml`. Returns that file's path, and what it says.
    pub fn init(&self, typed: &str) -> Result<(String, ProjectDefaults)> {
        let path = self.environment.existing_folder(typed)?;
        let defaults = init::write_project_file(&path, &self.environment)?;
        Ok((text::path_text(&path.join(project_file::NAME)), defaults))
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
