//! Where in the user's history new commits may start.

use std::path::{Path, PathBuf};

use goalpost_model::phrase;
use goalpost_sandbox::git::Git;
use goalpost_support::Result;

use super::{attributes::branch_impossible, branch_name::BranchName};
use crate::snapshot::GitStart;

pub struct StartingPoint {
    /// The present name of the branch that the run started on, without `refs/heads/`.
    pub branch: Option<String>,
    /// The commit that the run started at, then where its branch is now: the user may since have
    /// committed what the run builds on. None stands for no commit at all.
    pub parents: Vec<Option<String>>,
}

impl StartingPoint {
    /// A branch that does not exist yet starts where a remote has it, or else at the commit that is checked out.
    pub fn at_tip(git: &Git, repository: &Path, name: Option<&BranchName>) -> Result<Self> {
        let head = checked_out_branch(git)?;
        let Some(reference) = name.map(BranchName::reference).or(head.clone()) else {
            let message = phrase!(
                "No branch is checked out in %{folder}, so the commits would be on none.",
                folder = repository.display()
            );
            return Err(branch_impossible(message).hint(phrase!("Check one out, or name one.")));
        };
        let branch = reference.strip_prefix("refs/heads/").unwrap_or(&reference);
        if let Some(folder) = worktree_of(git, &reference)?
            && head.as_ref() != Some(&reference)
        {
            let message = phrase!(
                "The branch %{branch} is checked out in %{folder}.",
                branch,
                folder = folder.display()
            );
            return Err(branch_impossible(message)
                .hint(phrase!("Choose another name for the branch."))
                .on_command_line("--branch NAME"));
        }
        let of_remotes = git.text(&[
            "for-each-ref",
            "--format=%(objectname)",
            &format!("refs/remotes/*/{branch}"),
        ])?;
        let of_remote = of_remotes
            .lines()
            .next()
            .filter(|_| head.as_ref() != Some(&reference));
        let checked_out = commit_named(git, "HEAD")?;
        let tip = (commit_named(git, &reference)?.or(of_remote.map(str::to_owned)))
            .or(checked_out.clone());
        // The outer repository is going to point at the new commit.
        if let (Some(pinned), Some(tip)) = (&checked_out, &tip)
            && !git
                .text(&["rev-parse", "--show-superproject-working-tree"])?
                .is_empty()
            && !is_ancestor(git, pinned, tip)?
        {
            let message = phrase!(
                "The branch %{branch} of the submodule %{folder} lacks the commit that is checked out there.",
                branch,
                folder = repository.display()
            );
            return Err(branch_impossible(message)
                .hint(phrase!("Choose another name for the branch."))
                .on_command_line("--branch NAME"));
        }
        Ok(Self {
            branch: Some(branch.to_owned()),
            parents: vec![tip],
        })
    }

    /// A commit that the user has dropped may hold what must never be pushed, so it is no parent.
    pub fn find(git: &Git, origin: &GitStart) -> Result<Self> {
        let branch = match &origin.branch {
            Some(name) => present_name(git, name)?,
            None => None,
        };
        let tip = commit_named(git, branch.as_deref().unwrap_or("HEAD"))?;
        let mut parents = vec![tip.clone()];
        if let Some(start) = origin.commit.as_ref().map(ToString::to_string)
            && tip.as_ref() != Some(&start)
            && commit_named(git, &start)?.is_some()
        {
            let is_below_tip = match &tip {
                Some(tip) => is_ancestor(git, &start, tip)?,
                None => false,
            };
            if is_below_tip || (origin.branch.is_none() && is_published(git, &start)?) {
                parents.insert(0, Some(start));
            }
        }
        let branch = branch.and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
        Ok(Self { branch, parents })
    }
}

/// Its full name.
pub fn checked_out_branch(git: &Git) -> Result<Option<String>> {
    git.ask_text(&["symbolic-ref", "--quiet", "HEAD"])
}

pub fn commit_named(git: &Git, name: &str) -> Result<Option<String>> {
    let commit = format!("{name}^{{commit}}");
    git.ask_text(&["rev-parse", "--quiet", "--verify", &commit])
}

pub fn is_ancestor(git: &Git, earlier: &str, later: &str) -> Result<bool> {
    Ok(git
        .ask(&["merge-base", "--is-ancestor", earlier, later], &[])?
        .is_some())
}

/// The folder in which the branch is checked out.
pub fn worktree_of(git: &Git, reference: &str) -> Result<Option<PathBuf>> {
    let listed = git.text(&[
        "for-each-ref",
        "--format=%(refname) %(worktreepath)",
        reference,
    ])?;
    let own = format!("{reference} ");
    let folder = listed.lines().find_map(|line| line.strip_prefix(&own));
    Ok(folder
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from))
}

/// The branch itself, or what it was renamed to, or else the one that is checked out.
fn present_name(git: &Git, branch: &str) -> Result<Option<String>> {
    if commit_named(git, branch)?.is_some() {
        return Ok(Some(branch.to_owned()));
    }
    let renaming = format!("--grep-reflog=Branch: renamed {branch} to ");
    let command = ["log", "--walk-reflogs", "--branches", "--fixed-strings"];
    let logged = git.attempt(&[&command[..], &["-1", "--format=%gD", &renaming]].concat())?;
    if let Some((name, _)) = logged.text().rsplit_once("@{") {
        let name = name.trim_start_matches("refs/heads/");
        return Ok(Some(format!("refs/heads/{name}")));
    }
    checked_out_branch(git)
}

fn is_published(git: &Git, commit: &str) -> Result<bool> {
    let command = [
        "for-each-ref",
        "--count=1",
        "--contains",
        commit,
        "refs/remotes",
    ];
    Ok(!git.text(&command)?.is_empty())
}

/// Refuses a commit above one that the user has amended on another branch, and that no remote has.
/// What was amended away may be a secret, and a push cannot be taken back.
pub fn ensure_nothing_amended(git: &Git, commit: &str) -> Result<()> {
    let log = git.attempt(&["log", "--walk-reflogs", "--format=%H %gs", "HEAD"])?;
    let log = log.text();
    let moves: Vec<_> = log
        .lines()
        .filter_map(|line| line.split_once(' '))
        .collect();
    let unseen = git.attempt(&["rev-list", commit, "--not", "--remotes", "HEAD"])?;
    let unseen = unseen.text();
    let amendments = moves
        .windows(2)
        .filter(|pair| pair[0].1.starts_with("commit (amend)"));
    let mut amended = amendments.map(|pair| pair[1].0);
    let Some(commit) = amended.find(|old| unseen.lines().any(|id| id == *old)) else {
        return Ok(());
    };
    let message = phrase!(
        "The branch would publish the commit %{commit}, which you have since amended.",
        commit = &commit[..10]
    );
    Err(branch_impossible(message).hint(phrase!(
        "Keep the run as files, or as a branch that you push yourself."
    )))
}
