//! Keeps a run as a new branch in each repository that it changed, and may open pull requests.

use goalpost_model::copy::{KeepAs, KeepRequest};
use goalpost_support::Result;
use goalpost_workspace::{
    Direction,
    keep::{Base, BranchName, Commit},
};

use super::{case::Case, description, refusal::KeepRefusal, series, ticks};
use crate::{
    boundary::Machine,
    copies::predecessors,
    forge::{PullRequest, Remote, open_pull_request},
    run::{Branch, PullRequestLink, Remark, Warning},
};

pub fn keep(
    case: &mut Case,
    machine: &Machine,
    asked: &KeepRequest,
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
    let work = series::of(case, Base::Start)?;
    let draft = |case: &Case| {
        let mut commits = Commit::draft_all(&work.series, Base::Start, &case.snapshots())?;
        if commits.is_empty() {
            return Err(KeepRefusal::NothingToKeep.into());
        }
        for commit in &mut commits {
            commit.claim_name(&name)?;
            if asked.way == KeepAs::Pr {
                Remote::of(commit)?;
            }
        }
        Ok(commits)
    };
    let commits = work.checked(case, machine, asked.unchecked, draft)?;
    let pushed = commits.iter().filter(|_| asked.way == KeepAs::Pr);
    let remotes: Vec<Remote> = pushed.map(Remote::of).collect::<Result<_>>()?;
    for commit in &commits {
        if asked.way == KeepAs::Pr {
            commit.ensure_fit_to_push()?;
        }
        commit.import()?;
    }

    // Before the branches are made, so that a rejected push leaves none behind.
    let mut answers = Vec::new();
    let mut unpushed = 0;
    for (commit, remote) in commits.iter().zip(&remotes) {
        unpushed += commit.unpushed_below()?;
        answers.push(remote.push(commit, &name)?);
    }
    let earlier = case.record.decision.branch();
    let mut branch = Branch {
        name: name.to_string(),
        pull_request: earlier.and_then(|earlier| earlier.pull_request.clone()),
        is_behind: false,
        commits: Vec::new(),
    };
    case.record.decision.add_branch(branch.clone());
    let text = description::pull_request(&case.record, &work.goal);
    let mut pull_requests = Vec::new();
    for ((commit, remote), answer) in commits.iter().zip(&remotes).zip(&answers) {
        pull_requests.push(open_pull_request(commit, remote, &name, &text, answer)?);
    }
    create_branches(&commits, &name)?;

    let outcome = &mut case.record.outcome;
    outcome.note_kept();
    if unpushed > 0 {
        outcome
            .warnings
            .push(Warning::OwnCommitsPushed { count: unpushed });
    }
    if asked.way == KeepAs::Pr {
        branch.pull_request = note_pull_requests(&mut outcome.warnings, &pull_requests);
    }
    case.record.decision.add_branch(branch);
    if !work.has_ticks {
        ticks::write(case, Direction::Redo);
    }
    case.store(Some(Remark::KeptAsBranch {
        name: name.to_string(),
    }))?;
    predecessors::mark_brought_along(case.storage, &case.record, &case.changes);
    Ok(())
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
fn note_pull_requests(warnings: &mut Vec<Warning>, all: &[PullRequest]) -> Option<PullRequestLink> {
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
