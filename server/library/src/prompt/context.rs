//! The values that templates and preludes can name.

use goalpost_model::{
    answers::Answers,
    form::{Form, Widget},
    scope::{Access, ROOT},
    submission::Submission,
};
use serde_json::{Value, json};

use super::{NamedFolder, Targets};
use crate::{
    package::{Package, print, spec::Binding},
    text::{file_name, path_text},
};

pub type Context = serde_json::Map<String, Value>;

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

/// Every name that a package's templates can use, with nothing answered.
pub fn blank_context(package: &Package) -> Context {
    let form = package.form("");
    build(
        package,
        &form,
        &Answers::read(&form, &Submission::default()),
        &Targets::default(),
    )
}

pub fn build(package: &Package, form: &Form, answers: &Answers, targets: &Targets) -> Context {
    let declared = package
        .prompts
        .inputs
        .iter()
        .map(|input| input.name.as_str());
    let mut context: Context = declared
        .chain(HOST_VARIABLES)
        .map(|name| (name.to_owned(), json!("")))
        .collect();
    let host = host_variables(package, targets);
    for field in form.fields() {
        let ids = |folders: &[NamedFolder]| folders.iter().map(id_of).collect::<Value>();
        let value = match field.widget {
            Widget::Project => json!(id_of(&targets.project)),
            Widget::Repositories => host["targetRepositories"].clone(),
            Widget::ProjectReferences => host["targetProjects"].clone(),
            Widget::ReferenceVaults => ids(&targets.reference_vaults),
            Widget::OutputVault => {
                json!(targets.output_vault.as_ref().map(id_of).unwrap_or_default())
            }
            _ => answers
                .values
                .get(&field.name)
                .map_or_else(|| json!(""), |value| json!(value)),
        };
        let value = package.bindings_of(&field.name).fold(value, transform);
        context.extend(
            field
                .aliases
                .iter()
                .chain([&field.name])
                .map(|name| (name.clone(), value.clone())),
        );
    }
    context.extend(host);
    for binding in &package.task.input_bindings {
        let value = context.entry(&binding.input).or_insert(json!("")).clone();
        context.extend(binding.prompt_parameter.clone().map(|name| (name, value)));
    }
    context
}

fn transform(value: Value, binding: &Binding) -> Value {
    match binding
        .transform
        .as_deref()
        .or(binding.value_type.as_deref())
    {
        Some("string-list") if value.is_string() => print(&value)
            .lines()
            .map(str::trim)
            .filter(|l| !l.is_empty())
            .collect(),
        Some("url-list") if value.is_string() => print(&value)
            .split_whitespace()
            .map(|url| url.trim_end_matches(','))
            .filter(|url| !url.is_empty())
            .collect(),
        _ => value,
    }
}

fn id_of(folder: &NamedFolder) -> String {
    file_name(&folder.path)
}

fn host_variables(package: &Package, targets: &Targets) -> Context {
    let scope = targets.stated_scope();
    let scope_lines: Vec<String> = scope
        .iter()
        .map(|(path, access)| format!("- `{}` ({access})", path.display()))
        .collect();
    let first_writable = scope
        .iter()
        .find(|(_, access)| *access == Access::Write)
        .map(|(path, _)| path);
    let marks = &targets.marks;
    let shared_access = marks.first().map(|mark| mark.access).filter(|access| {
        marks.len() == targets.repositories.len() && marks.iter().all(|mark| mark.access == *access)
    });
    let repositories = marks.iter().map(|mark| {
        let folder = targets.folder_of(&mark.path);
        let listed = targets.repositories.iter().find(|repository| repository.path == mark.path);
        json!({
            "displayName": listed.map_or_else(|| file_name(&folder), |repository| repository.name.clone()),
            "path": mark.path,
            "physicalPath": path_text(&folder),
            "accessType": mark.access,
            "isRoot": mark.path == ROOT,
        })
    });
    let projects = targets.references.iter().map(|(project, access)| {
        json!({ "projectId": id_of(project), "name": project.name, "physicalPath": path_text(&project.path), "accessType": access })
    });
    let vaults = targets.reference_vaults.iter().map(|vault| {
        json!({ "id": id_of(vault), "name": vault.name, "type": VAULT_TYPE, "physicalPath": path_text(&vault.path) })
    });

    let mut variables = vec![
        ("projectPath", json!(path_text(&targets.project.path))),
        ("projectName", json!(targets.project.name)),
        (
            "repositoryPath",
            json!(path_text(first_writable.unwrap_or(&targets.project.path))),
        ),
        (
            "targetType",
            json!(
                package
                    .task
                    .default_target_type
                    .as_deref()
                    .unwrap_or("repository")
            ),
        ),
        ("targetScopeMarkdown", json!(scope_lines.join("\n"))),
        ("targetRepositories", repositories.collect()),
        (
            "targetRepositoriesSelectAll",
            json!(shared_access.is_some()),
        ),
        (
            "targetRepositoriesScopeAccess",
            shared_access.map_or_else(|| json!(""), |access| json!(access)),
        ),
        ("targetProjects", projects.collect()),
        ("referenceVaults", vaults.collect()),
    ];
    if let Some(vault) = &targets.output_vault {
        variables.extend(["vaultId", "outputVaultId"].map(|name| (name, json!(id_of(vault)))));
        variables.extend(["vaultName", "outputVaultName"].map(|name| (name, json!(vault.name))));
        variables.extend(["vaultType", "outputVaultType"].map(|name| (name, json!(VAULT_TYPE))));
        variables.push((
            "reposDirectory",
            json!(path_text(&vault.path.join("repos"))),
        ));
        variables.push(("docsDirectory", json!(path_text(&vault.path.join("docs")))));
    }
    variables
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .collect()
}
