//! Finds a project's repositories: its own folder, those below it, and those that `monospecs.yaml` lists.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, folder::Repository, phrase, scope::ROOT};
use serde::Deserialize;

use crate::{Result, git, text};

const LISTS: [&str; 2] = ["monospecs.yaml", ".hagicode/monospecs.yaml"];
const NEVER_ENTERED: [&str; 2] = [".git", "node_modules"];
/// Skipped where git ignores them. Other ignored folders are entered: a `repos` folder usually is one.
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
    let mut names: BTreeMap<String, Option<String>> = BTreeMap::new();
    let mut found = Vec::new();
    // The root is the first thing typed of any path, and never a project.
    if project.parent().is_some() {
        search(project, &mut Vec::new(), &mut found);
    }
    names.extend(
        found
            .iter()
            .filter_map(|folder| Some((relative_path(project, folder)?, None))),
    );
    for Listed { path, display_name } in listed(project)? {
        // One that is listed but not cloned yet is left out.
        names.extend(
            relative_path(project, &project.join(path.replace('\\', "/")))
                .map(|path| (path, display_name)),
        );
    }
    let root = (ROOT.to_owned(), names.remove(ROOT).flatten());
    Ok([root]
        .into_iter()
        .chain(names)
        .map(|(path, name)| describe(project, path, name))
        .collect())
}

pub fn describe(project: &Path, path: String, name: Option<String>) -> Repository {
    let folder = project.join(&path);
    let linked = folder
        .canonicalize()
        .is_ok_and(|real| !real.starts_with(project));
    Repository {
        name: name.unwrap_or_else(|| text::file_name(&folder)),
        under_git: git::covers(&folder),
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
        folder
            .parent()?
            .canonicalize()
            .ok()?
            .join(folder.file_name()?)
    };
    let relative = place.strip_prefix(project).ok()?.to_str()?;
    Some(if relative.is_empty() { ROOT } else { relative }.to_owned())
}

/// `ignores` has the rules of each folder on the way down.
fn search(
    folder: &Path,
    ignores: &mut Vec<ignore::gitignore::Gitignore>,
    found: &mut Vec<PathBuf>,
) {
    ignores.push(ignore::gitignore::Gitignore::new(folder.join(".gitignore")).0);
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file())) {
        let (path, name) = (entry.path(), text::file_name(&entry.path()));
        if NEVER_ENTERED.contains(&name.as_str()) {
            continue;
        }
        if git::is_repository(&path) {
            found.push(path.clone());
        }
        let looks_built = BUILD_FOLDERS.contains(&name.as_str()) || name.starts_with('.');
        let is_skipped = looks_built
            && ignores
                .iter()
                .any(|rules| rules.matched(&path, true).is_ignore())
            || path.join("CACHEDIR.TAG").exists();
        if !is_skipped && !path.is_symlink() && ignores.len() < DEEPEST {
            search(&path, ignores, found);
        }
    }
    ignores.pop();
}

fn listed(project: &Path) -> Result<Vec<Listed>> {
    let mut repositories = Vec::new();
    for path in LISTS
        .map(|name| project.join(name))
        .iter()
        .filter(|path| path.is_file())
    {
        let list: Option<List> = serde_saphyr::from_str(&text::read(path)?).map_err(|error| {
            let message = phrase!(
                "Cannot read %{name}: %{error}",
                name = path.display(),
                error
            );
            Problem::bad_input("monospecs-invalid", message)
                .hint(phrase!("Correct the file and try again."))
        })?;
        repositories.extend(list.and_then(|list| list.repositories).unwrap_or_default());
    }
    Ok(repositories)
}
