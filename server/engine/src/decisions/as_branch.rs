//! Keeps a run as a new branch in each repository that it changed, and may open pull requests.

use goalpost_model::{
    copy::{KeepAs, KeepRequest},
    phrase,
    run::{RunRequest, Status},
};
use goalpost_support::Result;
use goalpost_workspace::keep::{BranchName, Commit, PullRequest, Remote, open_pull_request};

use super::{
    as_files::nothing_to_keep,
    case::Case,
    description,
    trial::{Trial, check_failed},
};
use crate::{
    run::{Remark, Warning},
    store::parts,
};

pub fn keep(case: &mut Case, request: &KeepRequest, name: Option<BranchName>) -> Result<()> {
    let record = &case.record;
    let name = match (name, &record.branch) {
        (Some(name), _) => name,
        (None, Some(earlier)) => BranchName::parse(earlier)?,
        (None, None) => BranchName::for_run(&record.title, &record.id),
    };
    let asked: RunRequest = case
        .tools
        .storage
        .store
        .read(|tables| parts::load(tables, &record.id))?;
    let goal = asked.goal.unwrap_or_default();
    let message = description::commit_message(record, &goal);
    let mut commits = Commit::draft_all(
        &case.changes_with_predecessors(),
        &case.snapshots(),
        &message,
    )?;
    if commits.is_empty() {
        return Err(nothing_to_keep());
    }
    let mut remotes = Vec::new();
    for commit in &mut commits {
        commit.claim_name(&name)?;
        if request.way == KeepAs::Pr {
            remotes.push(Remote::of(commit)?);
        }
    }
    if !request.unchecked {
        check_without_uncommitted_work(case, &commits)?;
    }
    for commit in &commits {
        commit.import()?;
    }

    // Before the branches are made, so that a rejected push leaves none behind.
    let mut answers = Vec::new();
    let mut unpushed = 0;
    for (commit, remote) in commits.iter().zip(&remotes) {
        unpushed += commit.unpushed_below()?;
        answers.push(remote.push(commit, &name)?);
    }
    let text = description::pull_request(record, &goal, request.unchecked);
    let mut pull_requests = Vec::new();
    for ((commit, remote), answer) in commits.iter().zip(&remotes).zip(&answers) {
        pull_requests.push(open_pull_request(commit, remote, &name, &text, answer)?);
    }
    create_branches(&commits, &name)?;

    // One that is left to the user can be asked for again, once a client works.
    let is_opened = |pull_request: &PullRequest| matches!(pull_request, PullRequest::Opened { .. });
    let way = if pull_requests.iter().all(is_opened) {
        request.way
    } else {
        KeepAs::Branch
    };
    case.record.mark_kept(way);
    if unpushed > 0 {
        case.record
            .warnings
            .push(Warning::OwnCommitsPushed { count: unpushed });
    }
    case.record.branch = Some(name.to_string());
    if request.way == KeepAs::Pr {
        note_pull_requests(case, pull_requests);
    }
    case.store(Remark::KeptAsBranch {
        name: name.to_string(),
    })
}

/// The check passed with the user's uncommitted work, which the branch leaves out.
fn check_without_uncommitted_work(case: &Case, commits: &[Commit]) -> Result<()> {
    let record = &case.record;
    if record.done_when.is_none() || record.status() != Status::Verified {
        return Ok(());
    }
    let trial = Trial::of_branches(case, commits)?;
    if trial.changes.ends_like(&case.changes) && !record.is_edited_by_hand {
        return Ok(());
    }
    let Some((command, output)) =
        trial.first_failure(|command| Remark::CheckingBranch { command })?
    else {
        return Ok(());
    };
    let message = phrase!(
        "No branch was made, because `%{command}` fails on it. A branch has none of your uncommitted work.",
        command
    );
    Err(check_failed(message, &output).hint(phrase!(
        "Keep the run as files, or keep it anyway (--unchecked)."
    )))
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

fn note_pull_requests(case: &mut Case, pull_requests: Vec<PullRequest>) {
    let record = &mut case.record;
    record.pull_request_url = None;
    record.warnings.retain(|warning| {
        !matches!(
            warning,
            Warning::PullRequestNotOpened { .. } | Warning::FurtherPullRequest { .. }
        )
    });
    for pull_request in pull_requests {
        let url = match pull_request {
            PullRequest::Opened { url } => {
                if record.pull_request_url.is_some() {
                    record
                        .warnings
                        .push(Warning::FurtherPullRequest { url: url.clone() });
                }
                Some(url)
            }
            PullRequest::LeftToUser { link } => {
                record
                    .warnings
                    .push(Warning::PullRequestNotOpened { link: link.clone() });
                link
            }
        };
        record.pull_request_url = record.pull_request_url.take().or(url);
    }
}
