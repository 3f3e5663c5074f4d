//! Whether a folder is under git, and where git keeps what it knows of it.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_sandbox::{Stop, git::Git};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitFolders {
    /// The repository's own git folder.
    pub own: PathBuf,
    /// The one that it shares with its other worktrees.
    pub common: PathBuf,
}

/// An agent may have written a `.git` file, so one counts only if the folder it names points back.
pub fn git_folders(repository: &Path) -> Option<GitFolders> {
    let dot_git = repository.join(".git");
    if dot_git.symlink_metadata().ok()?.is_dir() {
        return Some(GitFolders {
            own: dot_git.clone(),
            common: dot_git,
        });
    }
    let own = follow_pointer(&dot_git, "gitdir:")?;
    let is_worktree = follow_pointer(&own.join("gitdir"), "").is_some_and(|back| back == dot_git);
    if is_worktree {
        let worktrees = own
            .parent()
            .filter(|parent| parent.ends_with("worktrees"))?;
        let common = worktrees.parent()?.to_owned();
        return Some(GitFolders { own, common });
    }
    if submodule_work_tree(&own)? != repository {
        return None;
    }
    Some(GitFolders {
        common: own.clone(),
        own,
    })
}

/// The real path that a file names after `prefix`.
fn follow_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let content = fs::read_to_string(file).ok()?;
    let target = content.strip_prefix(prefix)?.trim();
    file.parent()?.join(target).canonicalize().ok()
}

fn submodule_work_tree(git_folder: &Path) -> Option<PathBuf> {
    let config = fs::read_to_string(git_folder.join("config")).ok()?;
    let work_tree = config
        .lines()
        .find_map(|line| line.trim().strip_prefix("worktree = "))?;
    git_folder
        .join(work_tree.trim_matches('"'))
        .canonicalize()
        .ok()
}

/// As for git, a `.git` file that leads nowhere makes none. Packages are published with such files.
pub fn is_repository(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    dot_git
        .metadata()
        .is_ok_and(|found| found.is_dir() || follow_pointer(&dot_git, "gitdir:").is_some())
}

/// Whether git covers a folder's files: it is a repository, or lies in one that does not ignore it.
pub fn is_under_git(folder: &Path, stop: &Stop) -> bool {
    if is_repository(folder) {
        return true;
    }
    if !folder.ancestors().any(is_repository) {
        return false;
    }
    let answer = users_git(folder, stop).ask(&["check-ignore", "."], &[]);
    !matches!(answer, Ok(Some(_)))
}

/// The repository that covers a folder's files, which may be the folder itself.
pub fn repository_around<'a>(folder: &'a Path, stop: &Stop) -> Option<&'a Path> {
    let nearest = folder.ancestors().find(|above| is_repository(above))?;
    is_under_git(folder, stop).then_some(nearest)
}

/// Git in one of the user's folders. It fetches nothing that a partial clone lacks.
pub fn users_git(folder: &Path, stop: &Stop) -> Git {
    let git = Git::at(folder)
        .stopped_by(stop)
        .with("GIT_NO_LAZY_FETCH", "1");
    match folder.parent() {
        // Git would pass over a broken `.git`, and work on the repository around it instead.
        Some(parent) if is_repository(folder) => git.with("GIT_CEILING_DIRECTORIES", parent),
        _ => git,
    }
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    #[test]
    fn a_pointer_counts_only_if_it_is_pointed_back_at() {
        let root = Folder::temporary();
        let main = root.repository("main", &[("a.txt", "a\n")]);
        main.git(&["worktree", "add", "../linked"]);
        root.write("forged/.git", root.read("linked/.git"));

        let expected = GitFolders {
            own: main.at(".git/worktrees/linked"),
            common: main.at(".git"),
        };
        assert_eq!(git_folders(&root.at("linked")), Some(expected));
        assert_eq!(git_folders(&root.at("forged")), None);
        assert_eq!(git_folders(main.path()).unwrap().own, main.at(".git"));
    }
}
