//! Which folders a copy is made of.

use std::path::{Path, PathBuf};

use goalpost_model::{Phrase, Problem, phrase};
use goalpost_sandbox::Stop;
use goalpost_support::Result;

use crate::{
    git_folders::{repository_around, users_git},
    scope::Scope,
};

/// The project and all that is writable, each with the whole repository that it is a part of.
pub fn roots_of(scope: &Scope, stop: &Stop) -> Vec<PathBuf> {
    let mut folders = scope.writable();
    folders.push(scope.project.clone());
    let mut roots: Vec<PathBuf> = folders
        .iter()
        .map(|folder| repository_around(folder, stop).unwrap_or(folder).to_owned())
        .collect();
    // What lies in a folder comes right after it.
    roots.sort();
    roots.dedup_by(|inner, outer| inner.starts_with(outer));
    roots
}

/// Refuses with `copy-impossible` where a run can only work in place, and with `git-failed` for a
/// repository that git does not accept.
pub fn ensure_copyable(scope: &Scope, users_home: &Path) -> Result<()> {
    let stop = Stop::default();
    let mut folders = scope.writable();
    folders.insert(0, scope.project.clone());
    let repository = folders
        .iter()
        .find_map(|folder| repository_around(folder, &stop));
    let Some(repository) = repository else {
        let folder = scope.project.display();
        let message = phrase!(
            "%{folder} is not under git, which a private copy needs.",
            folder
        );
        let hint = phrase!("Run `git init` there, or work in place (--workspace in-place).");
        return Err(impossible(message).hint(hint));
    };
    let work_in_place = phrase!("Work in place (--workspace in-place).");
    if let Err(problem) = users_git(repository, &stop).text(&["rev-parse", "--git-dir"]) {
        // No default may pass over this: in place, such a project would not even have undo.
        let refusal = Problem::bad_input("git-failed", problem.message).at("workspace");
        return Err(refusal.hint(work_in_place));
    }
    if roots_of(scope, &stop)
        .iter()
        .any(|root| users_home.starts_with(root))
    {
        let message = phrase!("A private copy of this project would hold your whole home folder.");
        return Err(impossible(message).hint(work_in_place));
    }
    Ok(())
}

fn impossible(message: Phrase) -> Problem {
    Problem::bad_input("copy-impossible", message).at("workspace")
}
