//! Keeps a run as a new branch in each repository that it changed, and may open pull requests.

use goalpost_model::{
    copy::{KeepAs, KeepRequest},
    run::RunRequest,
};
use goalpost_support::Result;
use goalpost_workspace::{
    Changes,
    keep::{BranchName, Commit, Message, work_for_branch},
    with_work_of_predecessors,
};

use super::{
    case::Case,
    description,
    refusal::KeepRefusal,
    trial::{MOST_CHECKS, Trial},
};
use crate::{
    boundary::Machine,
    copies::predecessors,
    forge::{PullRequest, Remote, open_pull_request},
    run::{Branch, PullRequestLink, Remark, Warning},
    store::parts,
};

pub fn keep(
    case: &mut Case,
    machine: &Machine,
    asked: &KeepRequest,
    name: Option<BranchName>,
) -> Result<()> {
    // A branch needs their work too, even if the user's files have it.
    let brought = predecessors::brought_along(case.storage, &mut case.record, &case.changes, true)?;
    let record = &case.record;
    let files = case.changes.not_put_back();
    if !files.is_empty() {
        let run = record.id.clone();
        return Err(KeepRefusal::Conflict { run, files }.into());
    }
    let name = match (name, record.decision.branch()) {
        (Some(name), _) => name,
        (None, Some(earlier)) => BranchName::parse(&earlier.name)?,
        (None, None) => BranchName::for_run(&record.subject.title, &record.id),
    };
    let submitted: RunRequest = case
        .storage
        .store
        .read(|tables| parts::load(tables, &record.id))?;
    let goal = submitted.goal.unwrap_or_default();
    let message = description::commit_message(record, &goal);
    let own = work_for_branch(&case.changes, &case.snapshots())?;
    let drafts = Drafts {
        work: with_work_of_predecessors(&own, &brought),
        message,
        name,
        way: asked.way,
    };
    let (commits, remotes) = drafts.checked(case, machine, asked.unchecked)?;
    let name = drafts.name;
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
    };
    case.record.decision.add_branch(branch.clone());
    let text = description::pull_request(&case.record, &goal);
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
    case.store(Some(Remark::KeptAsBranch {
        name: name.to_string(),
    }))?;
    predecessors::mark_brought_along(case.storage, &case.record, &case.changes);
    Ok(())
}

/// What the commits are made of.
struct Drafts {
    work: Changes,
    message: Message,
    name: BranchName,
    way: KeepAs,
}

impl Drafts {
    /// With a remote for each, if they are to be pushed.
    fn commits(&self, case: &Case) -> Result<(Vec<Commit>, Vec<Remote>)> {
        let mut commits = Commit::draft_all(&self.work, &case.snapshots(), &self.message)?;
        if commits.is_empty() {
            return Err(KeepRefusal::NothingToKeep.into());
        }
        let mut remotes = Vec::new();
        for commit in &mut commits {
            commit.claim_name(&self.name)?;
            if self.way == KeepAs::Pr {
                remotes.push(Remote::of(commit)?);
            }
        }
        Ok((commits, remotes))
    }

    /// The checks passed with the user's uncommitted work, which a branch leaves out. While they run
    /// again, the user may drop the commit that it starts on.
    fn checked(
        &self,
        case: &mut Case,
        machine: &Machine,
        is_unchecked: bool,
    ) -> Result<(Vec<Commit>, Vec<Remote>)> {
        let mut drafted = self.commits(case)?;
        if !case.record.terms.has_checks() || !case.record.has_passed_checks() {
            return Ok(drafted);
        }
        for _ in 0..MOST_CHECKS {
            let trial = Trial::of_branches(case, &self.work, &drafted.0)?;
            let is_seen =
                trial.changes.ends_like(&case.changes) && !case.record.outcome.is_edited_by_hand;
            if is_seen || is_unchecked {
                drop(trial);
                if !is_seen {
                    case.record.outcome.note_unchecked_keep();
                }
                return Ok(drafted);
            }
            let checked = trial.check(machine)?;
            let earlier = std::mem::replace(&mut drafted, self.commits(case)?).0;
            let is_steady = earlier.len() == drafted.0.len()
                && earlier
                    .iter()
                    .zip(&drafted.0)
                    .all(|(one, other)| one.is_like(other));
            if is_steady {
                return match checked.note_in(case)? {
                    Some(check) => Err(KeepRefusal::BranchFails(check).into()),
                    None => Ok(drafted),
                };
            }
        }
        Err(KeepRefusal::ProjectBusy.into())
    }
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
