//! Which folders a copy is made of.

use std::path::{Path, PathBuf};

use goalpost_model::{Problem, phrase};
use goalpost_sandbox::{Stop, git::Git};
use goalpost_support::Result;

use crate::{
    git_folders::{is_repository, repository_around, users_git},
    outside_git::{MOST_FILES, MOST_GIB, contents_of},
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

/// Refuses with `copy-impossible` what is too large to copy, and with `git-failed` a repository that
/// git does not accept. Goalpost's own folder is `left_out`.
pub fn ensure_copyable(scope: &Scope, users_home: &Path, left_out: &Path) -> Result<()> {
    let stop = Stop::default();
    let impossible = |message| Problem::bad_input("copy-impossible", message).at("project");
    for root in roots_of(scope, &stop) {
        let folder = root.display();
        if users_home.starts_with(&root) {
            let message =
                phrase!("A private copy of this project would hold your whole home folder.");
            return Err(impossible(message).hint(phrase!(
                "Choose a folder below it. If your home folder is a repository, run `git init` in that folder."
            )));
        }
        let answer = if is_repository(&root) {
            users_git(&root, &stop).text(&["rev-parse", "--git-dir"])
        } else {
            // Goalpost's own store needs git too.
            Git::at(&root).text(&["version"])
        };
        answer.map_err(|problem| {
            let refusal = Problem::bad_input("git-failed", problem.message).at("project");
            refusal.hint(phrase!(
                "See to it that `git status` works there, then try again."
            ))
        })?;
        if !is_repository(&root) && contents_of(&root, left_out).is_too_large {
            let message = phrase!(
                "%{folder} is too large to copy. Outside git, the limit is %{files} files and %{size} GiB.",
                folder,
                files = format!("{},000", MOST_FILES / 1000),
                size = MOST_GIB
            );
            return Err(impossible(message).hint(phrase!(
                "Choose a smaller folder, or run `git init` there and ignore what is large."
            )));
        }
    }
    Ok(())
}
