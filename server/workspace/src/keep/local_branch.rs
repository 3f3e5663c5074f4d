//! A run's branch in one of the user's repositories. It only ever moves forward.

use std::path::PathBuf;

use goalpost_sandbox::{Stop, git::Git};
use goalpost_support::Result;

use super::{
    branch_name::BranchName,
    starting_point::{StartingPoint, commit_named, is_ancestor, worktree_of},
};
use crate::{
    changes::Changes,
    git_folders::{is_repository, users_git},
    snapshot::folder_gone,
};

pub struct LocalBranch {
    pub repository: PathBuf,
    /// None where the repository does not have the branch.
    pub tip: Option<String>,
    /// The branch that the run started on, without `refs/heads/`, and where that is now.
    pub base: Option<String>,
    pub tip_of_base: Option<String>,
    reference: String,
}

impl LocalBranch {
    /// One for each repository that the run could write, the inner ones first.
    pub fn all(changes: &Changes, name: &BranchName) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for origin in changes.writable().flat_map(|tracked| &tracked.origin) {
            let repository = origin.repository.clone();
            if all.iter().any(|known| known.repository == repository) {
                continue;
            }
            if !is_repository(&repository) {
                return Err(folder_gone(&repository));
            }
            let git = users_git(&repository, &Stop::default());
            let mut start = StartingPoint::find(&git, origin)?;
            all.push(Self {
                tip: commit_named(&git, &name.reference())?,
                base: start.branch,
                tip_of_base: start.parents.pop().flatten(),
                reference: name.reference(),
                repository,
            });
        }
        all.sort_by(|one, other| other.repository.cmp(&one.repository));
        Ok(all)
    }

    pub fn git(&self) -> Git {
        users_git(&self.repository, &Stop::default())
    }

    /// One for each remote that has had the branch.
    pub fn tracking_references(&self) -> Result<Vec<String>> {
        let pattern = self.reference.replacen("refs/heads", "refs/remotes/*", 1);
        let listed = self
            .git()
            .text(&["for-each-ref", "--format=%(refname)", &pattern])?;
        Ok(listed.lines().map(str::to_owned).collect())
    }

    /// Also if the pushed branch has been rebased since.
    pub fn was_pushed(&self, commit: &str) -> Result<bool> {
        let git = self.git();
        for tracking in &self.tracking_references()? {
            if git
                .ask_text(&["merge-base", "--fork-point", tracking, commit])?
                .as_deref()
                == Some(commit)
            {
                return Ok(true);
            }
        }
        Ok(count_unpushed(&git, commit, &[])? == 0)
    }

    /// False if it stays where it is: it has commits of its own, or files are in the way.
    ///
    /// Where it is checked out, its files change too, so the user must have asked for it.
    pub fn move_to(&self, commit: &str, is_asked: bool) -> Result<bool> {
        let tip = self.tip.as_deref().unwrap_or_default();
        if tip == commit {
            return Ok(true);
        }
        if !tip.is_empty() && !is_ancestor(&self.git(), tip, commit)? {
            return Ok(false);
        }
        match worktree_of(&self.git(), &self.reference)? {
            Some(_) if !is_asked => Ok(false),
            Some(folder) => {
                let command = [
                    "merge",
                    "--ff-only",
                    "--no-autostash",
                    "--no-overwrite-ignore",
                    commit,
                ];
                Ok(users_git(&folder, &Stop::default())
                    .attempt(&command)?
                    .success)
            }
            None => {
                let command = [
                    "update-ref",
                    "-m",
                    "goalpost: keep",
                    &self.reference,
                    commit,
                    tip,
                ];
                Ok(self.git().attempt(&command)?.success)
            }
        }
    }
}

/// How many commits a push of this one would be the first to publish, apart from the run's own.
pub fn count_unpushed(git: &Git, commit: &str, runs_commits: &[String]) -> Result<usize> {
    let listed = git.text(&["rev-list", commit, "--not", "--remotes"])?;
    Ok(listed
        .lines()
        .filter(|id| !runs_commits.iter().any(|own| own == id))
        .count())
}
