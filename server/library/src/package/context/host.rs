//! The variables that Goalpost itself supplies. They describe the folders of a run.

use std::path::PathBuf;

use goalpost_model::scope::{Access, ROOT};
use goalpost_support::text::{file_name, path_text};
use serde_json::{Value, json};

use super::targets::{NamedFolder, Targets};
use crate::package::spec::TaskPreset;

pub const HOST_VARIABLES: [&str; 18] = [
    "projectPath",
    "projectName",
    "repositoryPath",
    "targetType",
    "targetScopeMarkdown",
    "targetRepositories",
    "targetRepositoriesSelectAll",
    "targetRepositoriesScopeAccess",
    "targetProjects",
    "referenceVaults",
    "vaultId",
    "vaultName",
    "vaultType",
    "outputVaultId",
    "outputVaultName",
    "outputVaultType",
    "reposDirectory",
    "docsDirectory",
];

const VAULT_TYPE: &str = "folder";

/// Values by name. Those of the output vault are left out where there is none.
pub fn variables(task: &TaskPreset, targets: &Targets) -> Vec<(&'static str, Value)> {
    let target_type = task.default_target_type.as_deref().unwrap_or("repository");
    let repository_path = path_text(&first_writable_folder(targets));
    let shared_access = access_shared_by_all(targets);
    let selects_all = shared_access.is_some();
    let scope_access = match shared_access {
        Some(access) => json!(access),
        None => json!(""),
    };
    let mut variables = vec![
        ("projectPath", json!(path_text(&targets.project.path))),
        ("projectName", json!(targets.project.name)),
        ("repositoryPath", json!(repository_path)),
        ("targetType", json!(target_type)),
        ("targetScopeMarkdown", json!(scope_markdown(targets))),
        ("targetRepositories", marked_repositories(targets)),
        ("targetRepositoriesSelectAll", json!(selects_all)),
        ("targetRepositoriesScopeAccess", scope_access),
        ("targetProjects", referenced_projects(targets)),
        ("referenceVaults", reference_vaults(targets)),
    ];
    if let Some(vault) = &targets.output_vault {
        variables.extend(output_vault_variables(vault));
    }
    variables
}

fn output_vault_variables(vault: &NamedFolder) -> Vec<(&'static str, Value)> {
    let repos_directory = path_text(&vault.path.join("repos"));
    let docs_directory = path_text(&vault.path.join("docs"));
    vec![
        ("vaultId", json!(vault.id())),
        ("vaultName", json!(vault.name)),
        ("vaultType", json!(VAULT_TYPE)),
        ("outputVaultId", json!(vault.id())),
        ("outputVaultName", json!(vault.name)),
        ("outputVaultType", json!(VAULT_TYPE)),
        ("reposDirectory", json!(repos_directory)),
        ("docsDirectory", json!(docs_directory)),
    ]
}

/// The project's own folder, if none is writable.
fn first_writable_folder(targets: &Targets) -> PathBuf {
    for (folder, access) in targets.stated_scope() {
        if access == Access::Write {
            return folder;
        }
    }
    targets.project.path.clone()
}

/// The one access that every repository is marked with, if there is one.
fn access_shared_by_all(targets: &Targets) -> Option<Access> {
    let access = targets.marks.first()?.access;
    let all_are_marked = targets.marks.len() == targets.repositories.len();
    let all_are_alike = targets.marks.iter().all(|mark| mark.access == access);
    if all_are_marked && all_are_alike {
        Some(access)
    } else {
        None
    }
}

fn scope_markdown(targets: &Targets) -> String {
    let mut lines = Vec::new();
    for (folder, access) in targets.stated_scope() {
        lines.push(format!("- `{}` ({access})", folder.display()));
    }
    lines.join("\n")
}

pub fn marked_repositories(targets: &Targets) -> Value {
    let mut repositories = Vec::new();
    for mark in &targets.marks {
        let folder = targets.folder_of(&mark.path);
        let listed = targets
            .repositories
            .iter()
            .find(|repository| repository.path == mark.path);
        let display_name = match listed {
            Some(repository) => repository.name.clone(),
            None => file_name(&folder),
        };
        repositories.push(json!({
            "displayName": display_name,
            "path": mark.path,
            "physicalPath": path_text(&folder),
            "accessType": mark.access,
            "isRoot": mark.path == ROOT,
        }));
    }
    Value::Array(repositories)
}

pub fn referenced_projects(targets: &Targets) -> Value {
    let mut projects = Vec::new();
    for (project, access) in &targets.references {
        projects.push(json!({
            "projectId": project.id(),
            "name": project.name,
            "physicalPath": path_text(&project.path),
            "accessType": access,
        }));
    }
    Value::Array(projects)
}

fn reference_vaults(targets: &Targets) -> Value {
    let mut vaults = Vec::new();
    for vault in &targets.reference_vaults {
        vaults.push(json!({
            "id": vault.id(),
            "name": vault.name,
            "type": VAULT_TYPE,
            "physicalPath": path_text(&vault.path),
        }));
    }
    Value::Array(vaults)
}
