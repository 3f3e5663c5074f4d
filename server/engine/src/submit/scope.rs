//! Decides the access to each of a submission's folders.

use std::collections::BTreeMap;

use goalpost_library::prompt::Targets;
use goalpost_model::scope::{Access, ROOT};
use goalpost_support::Result;
use goalpost_workspace::Scope;

pub fn scope_of(targets: &Targets) -> Result<Scope> {
    let mut folders = BTreeMap::new();
    for vault in &targets.reference_vaults {
        folders.insert(vault.path.clone(), Access::Read);
    }
    for (project, access) in &targets.references {
        folders.insert(project.path.clone(), *access);
    }
    for repository in &targets.repositories {
        let folder = fs_err::canonicalize(targets.folder_of(&repository.path))?;
        let is_marked = targets
            .marks
            .iter()
            .any(|mark| mark.path == repository.path);
        // One that is also a vault or a referenced project keeps that access, unless it is marked.
        let is_only_the_projects = !repository.linked && !folders.contains_key(&folder);
        if is_marked || repository.path == ROOT || is_only_the_projects {
            folders.insert(folder, repository.access(&targets.marks));
        }
    }
    if let Some(vault) = &targets.output_vault {
        folders.insert(vault.path.clone(), Access::Write);
    }
    let project = targets.project.path.clone();
    let mut scope = Scope { project, folders };
    scope.add_inner_repositories()?;
    Ok(scope)
}
