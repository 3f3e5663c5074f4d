//! Where the branch that a run was kept on is now, in each of its repositories.

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use goalpost_workspace::keep::is_ancestor;
use goalpost_workspace::{
    Changes, Tips,
    keep::{BranchName, LocalBranch},
};

use crate::{forge::Remote, run::Branch};

pub struct BranchTips(pub Vec<BranchTip>);

pub struct BranchTip {
    pub local: LocalBranch,
    /// Where the remote has it.
    pub pushed: Option<String>,
    /// What the run goes on from. None in a repository that the branch has not touched.
    pub commit: Option<String>,
    /// Whether the remote's lacks commits of the user's own copy, and has others.
    pub is_rewritten: bool,
}

impl BranchTips {
    /// Fetches a branch that was pushed. Commits that the user has not pushed count only if they have asked.
    pub fn find(changes: &Changes, branch: &Branch, is_asked: bool) -> Result<Self> {
        let name = BranchName::parse(&branch.name)?;
        let mut all = Vec::new();
        for local in LocalBranch::all(changes, &name)? {
            let pushed = fetch(&local, branch, &name)?;
            let (commit, is_rewritten) = match (&local.tip, &pushed) {
                (Some(own), Some(pushed)) if is_ancestor(&local.git(), own, pushed)? => {
                    (Some(pushed), false)
                }
                (Some(own), Some(pushed)) if is_ancestor(&local.git(), pushed, own)? => (
                    Some(if is_asked || branch.is_unpushed {
                        own
                    } else {
                        pushed
                    }),
                    false,
                ),
                (Some(own), Some(_))
                    if branch.is_unpushed || (is_asked && !local.was_pushed(own)?) =>
                {
                    return Err(has_diverged(&name));
                }
                (own, pushed) => (
                    pushed.as_ref().or(own.as_ref()),
                    own.is_some() && pushed.is_some(),
                ),
            };
            all.push(BranchTip {
                commit: commit.cloned(),
                is_rewritten,
                local,
                pushed,
            });
        }
        let is_there = |tip: &BranchTip| {
            tip.pushed.is_some() || (tip.commit.is_some() && branch.pull_request_url().is_none())
        };
        if !all.iter().any(is_there) {
            let message = phrase!("The branch %{name} is gone. It may have been merged.", name);
            return Err(Problem::conflict("branch-gone", message)
                .hint(phrase!("Bring the run up to date with the project instead, and keep it as files or under another name."))
                .on_command_line("`goalpost runs continue ID --sync`"));
        }
        Ok(Self(all))
    }

    /// The other repositories are taken as they are committed.
    pub fn commits(&self) -> Tips {
        let commit_of = |tip: &BranchTip| {
            let commit = tip.commit.as_ref().or(tip.local.tip_of_base.as_ref())?;
            Some((tip.local.repository.clone(), commit.clone()))
        };
        self.0.iter().filter_map(commit_of).collect()
    }
}

impl BranchTip {
    pub fn remote(&self) -> Result<Remote> {
        remote_of(&self.local)
    }
}

fn remote_of(local: &LocalBranch) -> Result<Remote> {
    Remote::of(&local.repository, local.base.as_deref())
}

fn fetch(local: &LocalBranch, branch: &Branch, name: &BranchName) -> Result<Option<String>> {
    let was_pushed = branch.pull_request.is_some() || !local.tracking_references()?.is_empty();
    match remote_of(local) {
        Ok(remote) if was_pushed && branch.is_runs_own() => remote.fetch(name),
        _ => Ok(None),
    }
}

fn has_diverged(name: &BranchName) -> Problem {
    let message = phrase!(
        "Your branch %{name} and the pushed one each have commits that the other lacks.",
        name
    );
    Problem::conflict("branch-diverged", message)
        .hint(phrase!("Run `git pull` on that branch, then try again."))
}
