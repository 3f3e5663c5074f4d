//! Finds a project's repositories: its own folder, those below it, and those that
//! `monospecs.yaml` lists.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, folder::Repository, phrase, scope::ROOT};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, text};
use ignore::gitignore::Gitignore;
use serde::Deserialize;

use crate::git_folders::{is_repository, is_under_git};

const LISTS: [&str; 2] = ["monospecs.yaml", ".hagicode/monospecs.yaml"];
const NEVER_ENTERED: [&str; 2] = [".git", "node_modules"];
/// Skipped where git ignores them. Other ignored folders are entered: a `repos` folder usually is
/// one.
const BUILD_FOLDERS: [&str; 14] = [
    "target",
    "build",
    "dist",
    "out",
    "bin",
    "obj",
    "_build",
    "deps",
    "Pods",
    "venv",
    "__pycache__",
    "coverage",
    "cmake-build-debug",
    "tmp",
];
const DEEPEST: usize = 8;

#[derive(Default, Deserialize)]
#[serde(default)]
struct List {
    repositories: Option<Vec<Listed>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    path: String,
    display_name: Option<String>,
}

/// Sorted by path, after the project's own folder.
pub fn find_repositories(project: &Path) -> Result<Vec<Repository>> {
    let mut found = Vec::new();
    // The root is the first thing typed of any path, and never a project.
    if project.parent().is_some() {
        search(project, &mut Vec::new(), &mut found);
    }

    let mut names: BTreeMap<String, Option<String>> = BTreeMap::new();
    for folder in found {
        if let Some(path) = relative_path(project, &folder) {
            names.insert(path, None);
        }
    }
    for listed in read_lists(project)? {
        let folder = project.join(listed.path.replace('\\', "/"));
        // One that is listed but not cloned yet is left out.
        if let Some(path) = relative_path(project, &folder) {
            names.insert(path, listed.display_name);
        }
    }

    let own_name = names.remove(ROOT).flatten();
    let mut repositories = vec![describe_repository(project, ROOT.to_owned(), own_name)];
    for (path, name) in names {
        repositories.push(describe_repository(project, path, name));
    }
    Ok(repositories)
}

pub fn describe_repository(project: &Path, path: String, name: Option<String>) -> Repository {
    let folder = project.join(&path);
    let linked = folder
        .canonicalize()
        .is_ok_and(|real| !real.starts_with(project));
    Repository {
        name: name.unwrap_or_else(|| text::file_name(&folder)),
        under_git: is_under_git(&folder, &Stop::default()),
        linked,
        path,
    }
}

/// A folder's real place within a project, or the place of the link that leads out to it.
pub fn relative_path(project: &Path, folder: &Path) -> Option<String> {
    let real = folder.canonicalize().ok().filter(|real| real.is_dir())?;
    let place = if real.starts_with(project) {
        real
    } else {
        let real_parent = folder.parent()?.canonicalize().ok()?;
        real_parent.join(folder.file_name()?)
    };
    match place.strip_prefix(project).ok()?.to_str()? {
        "" => Some(ROOT.to_owned()),
        relative => Some(relative.to_owned()),
    }
}

/// `ignores` has the rules of each folder on the way down.
fn search(folder: &Path, ignores: &mut Vec<Gitignore>, found: &mut Vec<PathBuf>) {
    let Ok(entries) = folder.read_dir() else {
        return;
    };
    let (rules, _bad_lines) = Gitignore::new(folder.join(".gitignore"));
    ignores.push(rules);
    for entry in entries.flatten() {
        let is_folder_or_link = entry.file_type().is_ok_and(|kind| !kind.is_file());
        let path = entry.path();
        if !is_folder_or_link || NEVER_ENTERED.iter().any(|name| path.ends_with(name)) {
            continue;
        }
        if is_repository(&path) {
            found.push(path.clone());
        }
        if ignores.len() < DEEPEST && !path.is_symlink() && !is_build_output(&path, ignores) {
            search(&path, ignores, found);
        }
    }
    ignores.pop();
}

fn is_build_output(folder: &Path, ignores: &[Gitignore]) -> bool {
    if folder.join("CACHEDIR.TAG").exists() {
        return true;
    }
    let name = text::file_name(folder);
    let looks_built = BUILD_FOLDERS.contains(&name.as_str()) || name.starts_with('.');
    looks_built
        && ignores
            .iter()
            .any(|rules| rules.matched(folder, true).is_ignore())
}

fn read_lists(project: &Path) -> Result<Vec<Listed>> {
    let mut repositories = Vec::new();
    for name in LISTS {
        let file = project.join(name);
        if file.is_file() {
            repositories.extend(read_list(&file)?);
        }
    }
    Ok(repositories)
}

fn read_list(file: &Path) -> Result<Vec<Listed>> {
    let content = text::read(file)?;
    let list: Option<List> = serde_saphyr::from_str(&content).map_err(|error| {
        let message = phrase!(
            "Cannot read %{name}: %{error}",
            name = file.display(),
            error
        );
        Problem::bad_input("monospecs-invalid", message)
            .hint(phrase!("Correct the file and try again."))
    })?;
    Ok(list.unwrap_or_default().repositories.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn repositories_are_found_and_named_but_not_in_build_output() {
        let project = Folder::temporary();
        project.write(".gitignore", "target\nrepos\n");
        for name in ["repos/api", "target/clone", "node_modules/left", "web"] {
            project.folder(name).git(&["init"]);
        }
        let list = "repositories:\n- path: web\n  displayName: Shop\n- path: not-cloned\n";
        project.write("monospecs.yaml", list);

        let found = find_repositories(project.path()).unwrap();

        let paths: Vec<&str> = found.iter().map(|found| found.path.as_str()).collect();
        assert_eq!(paths, [".", "repos/api", "web"]);
        assert_eq!(found[2].name, "Shop");
        assert!(found[2].under_git);
    }

    #[test]
    fn a_list_that_cannot_be_read_is_refused() {
        let project = Folder::temporary();
        project.write("monospecs.yaml", "repositories: [");
        let problem = find_repositories(project.path()).unwrap_err();
        assert_eq!(problem.code, "monospecs-invalid");
    }
}
