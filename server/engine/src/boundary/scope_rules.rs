//! The rules for a run's own folders. A later rule for a path replaces an earlier one.

use std::path::{Path, PathBuf};

use goalpost_model::scope::Access;
use goalpost_sandbox::boundary::{Permission, Rules};
use goalpost_workspace::{PrivateCopy, Scope, git_folders};

/// The copy's git folders are its own, so nothing in them needs a guard.
pub fn add_copy(rules: &mut Rules, scope: &Scope, copy: &PrivateCopy) {
    for root in copy.roots() {
        // The user's own files must not answer for the copy's.
        rules.hide(root, &[]);
    }
    if let Some(substitute) = copy.substitute() {
        rules.substitute(substitute);
    }
    for root in copy.roots() {
        rules.set(&copy.path_inside(root), Permission::ReadOnly);
    }
    rules.set(&copy.shared_objects(), Permission::ReadOnly);
    for (folder, access) in &scope.folders {
        let permission = match access {
            Access::Write => Permission::Writable,
            Access::Read => Permission::ReadOnly,
        };
        rules.set(&copy.path_inside(folder), permission);
        if let Some(git) =
            git_folders(folder).filter(|git| !copy.covers(folder) && !copy.covers(&git.common))
        {
            rules.set(&git.common, Permission::ReadOnly);
        }
    }
    // A part of a repository, or a submodule, commits to a git folder that lies above it.
    for folder in scope.writable() {
        for above in folder.ancestors().take_while(|above| copy.covers(above)) {
            if scope.access_to(above) == Access::Read {
                rules.set(&copy.path_inside(&above.join(".git")), Permission::Writable);
            }
        }
    }
}

pub fn add_for_agent(
    rules: &mut Rules,
    copy: &PrivateCopy,
    protected: &[PathBuf],
    shown: &[PathBuf],
) {
    if let Some(folder) = copy.git_log().parent() {
        rules.set(folder, Permission::Writable);
    }
    for path in protected.iter().map(|path| copy.path_inside(path)) {
        if rules.permission_for(&path).shows() {
            rules.set(&path, Permission::ReadOnly);
        }
    }
    for path in shown {
        rules.show(&copy.path_inside(path), Permission::ReadOnly);
    }
}

/// What is `needed` stays open, even inside a hidden folder or under a wildcard.
pub fn hide(rules: &mut Rules, path: &Path, needed: &[PathBuf], copy: Option<&PrivateCopy>) {
    let path = Rules::real(path);
    let needed: Vec<PathBuf> = needed.iter().map(|folder| Rules::real(folder)).collect();
    if needed.contains(&path) {
        return;
    }
    let is_own_already = rules.is_runs_own(&path);
    rules.hide(&path, &needed);
    if is_own_already {
        rules.set(&path, Permission::Fresh);
    } else if let Some(copy) = copy {
        rules.set(&copy.path_inside(&path), Permission::Hidden);
    }
}
