//! Keeps a run as a new branch in each repository that it changed, and may open pull requests.

use goalpost_model::copy::KeepAs;
use goalpost_support::Result;
use goalpost_workspace::keep::count_unpushed;
use goalpost_workspace::{
    BranchWork,
    keep::{Base, BranchName, Commit},
};

use super::{case::Case, description, on_branch, refusal::KeepRefusal, series};
use crate::{
    boundary::Machine,
    forge::{PullRequest, Remote, open_pull_request},
    run::{Branch, PullRequestLink, Warning},
};

pub fn keep(
    case: &mut Case,
    machine: &Machine,
    way: KeepAs,
    is_unchecked: bool,
    name: Option<BranchName>,
) -> Result<()> {
    let record = &case.record;
    let name = match (
        name,
        record
            .decision
            .branch()
            .filter(|earlier| earlier.is_runs_own()),
    ) {
        (Some(name), _) => name,
        (None, Some(earlier)) => BranchName::parse(&earlier.name)?,
        (None, None) => BranchName::for_run(&record.subject.title, &record.id),
    };
    if let Some(earlier) = record.decision.branch().cloned()
        && earlier.is_runs_own()
        && earlier.name == name.as_str()
        && BranchWork(&case.changes).is_known()
    {
        return on_branch::keep(case, machine, way, is_unchecked, earlier);
    }
    let work = series::of(case, Base::Start)?;
    let draft = |case: &Case| {
        let mut commits = Commit::draft_all(&work.series, Base::Start, &case.snapshots())?;
        if commits.is_empty() {
            return Err(KeepRefusal::NothingToKeep.into());
        }
        for commit in &mut commits {
            commit.claim_name(&name)?;
            if way == KeepAs::Pr {
                remote_of(commit)?;
            }
        }
        Ok(commits)
    };
    let commits = work.checked(case, machine, is_unchecked, draft)?;
    let pushed = commits.iter().filter(|_| way == KeepAs::Pr);
    let remotes: Vec<Remote> = pushed.map(remote_of).collect::<Result<_>>()?;
    for commit in &commits {
        if way == KeepAs::Pr {
            commit.ensure_fit_to_push()?;
        }
        commit.import()?;
    }

    // Before the branches are made, so that a rejected push leaves none behind.
    let mut answers = Vec::new();
    let runs_commits = Commit::all_ids(&commits)?;
    let mut unpushed = 0;
    for (commit, remote) in commits.iter().zip(&remotes) {
        unpushed += count_unpushed(&commit.users_git(), &commit.id, &runs_commits)?;
        if commit.uses_lfs {
            remote.push_large_files(&commit.id, &name)?;
        }
        answers.push(remote.push(&commit.id, &name, true)?);
    }
    let earlier = case
        .record
        .decision
        .branch()
        .filter(|earlier| earlier.name == name.as_str());
    let mut branch = Branch {
        name: name.to_string(),
        pull_request: earlier.and_then(|earlier| earlier.pull_request.clone()),
        is_behind: false,
        commits: Vec::new(),
        is_unpushed: false,
        runs_commits,
    };
    let mut as_kept = case.record.clone();
    as_kept.decision.add_branch(branch.clone());
    let text = description::pull_request(&as_kept, &work.goal);
    let mut pull_requests = Vec::new();
    for (remote, answer) in remotes.iter().zip(&answers) {
        pull_requests.push(open_pull_request(remote, &name, &text, answer)?);
    }
    create_branches(&commits, &name)?;

    let outcome = &mut case.record.outcome;

    if unpushed > 0 {
        outcome
            .warnings
            .push(Warning::OwnCommitsPushed { count: unpushed });
    }
    if way == KeepAs::Pr {
        branch.pull_request = note_pull_requests(&mut outcome.warnings, &pull_requests);
    }
    case.record.decision.add_branch(branch);
    work.note_kept_on(case, name.to_string())
}

fn remote_of(commit: &Commit) -> Result<Remote> {
    Remote::of(&commit.repository, commit.base_branch.as_deref())
}

/// In all repositories or in none.
fn create_branches(commits: &[Commit], name: &BranchName) -> Result<()> {
    let mut created: Vec<&Commit> = Vec::new();
    for commit in commits {
        match commit.create_branch(name) {
            Ok(true) => created.push(commit),
            Ok(false) => {}
            Err(problem) => {
                for earlier in created {
                    earlier.delete_branch(name)?;
                }
                return Err(problem);
            }
        }
    }
    Ok(())
}

/// Returns the first link. While any request is left to the user, all can be asked for again.
pub(super) fn note_pull_requests(
    warnings: &mut Vec<Warning>,
    all: &[PullRequest],
) -> Option<PullRequestLink> {
    warnings.retain(|warning| {
        !matches!(
            warning,
            Warning::PullRequestNotOpened { .. } | Warning::FurtherPullRequest { .. }
        )
    });
    let mut first = None;
    let mut are_all_opened = true;
    for pull_request in all {
        let url = match pull_request {
            PullRequest::Opened { url } => {
                if first.is_some() {
                    warnings.push(Warning::FurtherPullRequest { url: url.clone() });
                }
                Some(url)
            }
            PullRequest::LeftToUser { link } => {
                are_all_opened = false;
                warnings.push(Warning::PullRequestNotOpened { link: link.clone() });
                link.as_ref()
            }
        };
        first = first.or(url);
    }
    let link = if are_all_opened {
        PullRequestLink::Opened
    } else {
        PullRequestLink::Form
    };
    first.cloned().map(link)
}
