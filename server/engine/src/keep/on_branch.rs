//! Adds a run's later work to the branch that it was kept on, and to that branch's pull request.

use goalpost_model::{Problem, copy::KeepAs, phrase};
use goalpost_support::Result;
use goalpost_workspace::{
    BranchWork, Merge,
    keep::{Base, BranchName, Commit, Series, ensure_nothing_amended},
    mark_on_branch, some_of,
};

use super::{
    as_branch::note_pull_requests, case::Case, description, refusal::KeepRefusal, series,
    trial::Trial,
};
use crate::{
    boundary::Machine,
    copies::branch_tips::{BranchTip, BranchTips},
    forge::{self, PullRequest},
    run::{Branch, Remark, Warning},
};

/// The branch in one repository, and where it is to be.
struct Step<'a> {
    tip: &'a BranchTip,
    commit: &'a str,
    uses_lfs: bool,
}

pub fn keep(
    case: &mut Case,
    machine: &Machine,
    way: KeepAs,
    is_unchecked: bool,
    mut branch: Branch,
) -> Result<()> {
    let name = BranchName::parse(&branch.name)?;
    let is_asked = !case.record.outcome.was_kept_unattended;
    if let Some(url) = branch.opened() {
        forge::ensure_open(url)?;
    }
    let tips = BranchTips::find(&case.changes, &branch, is_asked)?;
    let commits = checked_commits(case, machine, &tips, is_unchecked)?;
    commits.iter().try_for_each(Commit::import)?;
    let steps: Vec<Step> = tips
        .0
        .iter()
        .filter_map(|tip| Step::of(tip, &commits))
        .collect();

    if way == KeepAs::Pr {
        push(case, &steps, &name, &mut branch)?;
    }
    for step in &steps {
        if step.tip.local.move_to(step.commit, is_asked)? {
            continue;
        }
        if way != KeepAs::Pr {
            return Err(cannot_move(&name));
        }
        let name = branch.name.clone();
        case.record
            .outcome
            .warnings
            .push(Warning::LocalBranchLeft { name });
    }
    branch.is_behind = false;
    branch.is_unpushed = way != KeepAs::Pr && steps.iter().any(Step::is_ahead_of_pushed);
    case.record.decision.add_branch(branch);
    case.record.outcome.note_kept();
    mark_on_branch(&mut case.changes);
    case.store(Some(Remark::KeptAsBranch {
        name: name.to_string(),
    }))
}

/// One for each repository with later work. The checks run again if the branch has moved on.
fn checked_commits(
    case: &mut Case,
    machine: &Machine,
    tips: &BranchTips,
    is_unchecked: bool,
) -> Result<Vec<Commit>> {
    let (snapshots, tips) = (case.snapshots(), tips.commits());
    let own = BranchWork(&case.changes).counted_from_branch(&snapshots)?;
    let merge = Merge::onto_commits(&own, &tips, &snapshots, &case.request.scope)?;
    if !merge.conflicts.is_empty() {
        let message = phrase!(
            "Nothing was kept, because the branch has new commits that conflict with the run's work in: %{files}",
            files = some_of(&merge.conflicts)
        );
        return Err(Problem::conflict("branch-conflict", message)
            .hint(phrase!("Continue the run, and the agent resolves that.")));
    }
    let series = Series {
        whole: merge.changes.clone(),
        parts: vec![(merge.changes.clone(), series::message_for_later_work(case)?)],
    };
    let commits = Commit::draft_all(&series, Base::Tips(&tips), &snapshots)?;
    let record = &case.record;
    let is_seen = merge.changes.ends_like(&case.changes)
        && !record.outcome.is_edited_by_hand
        && !record.is_unproven_plan();
    let has_pass =
        record.terms.has_checks() && (record.has_passed_checks() || record.is_unproven_plan());
    if is_seen || !has_pass || commits.is_empty() {
        return Ok(commits);
    }
    if is_unchecked {
        case.record.outcome.note_unchecked_keep();
        return Ok(commits);
    }
    let checked = Trial::of_merge(case, &merge)?.check(machine)?;
    match checked.note_in(case)? {
        Some(check) => Err(KeepRefusal::BranchFails(check).into()),
        None => Ok(commits),
    }
}

fn push(case: &mut Case, steps: &[Step], name: &BranchName, branch: &mut Branch) -> Result<()> {
    let mut remotes = Vec::new();
    for step in steps {
        ensure_nothing_amended(
            &step.tip.local.git(),
            step.tip.commit.as_deref().unwrap_or(step.commit),
        )?;
        remotes.push(step.tip.remote()?);
    }
    let text = description::pull_request(&case.record, &series::goal(case)?);
    let mut pull_requests = Vec::new();
    for (step, remote) in steps.iter().zip(&remotes) {
        let count = if branch.is_unpushed {
            0
        } else {
            step.users_commits()?
        };
        if step.uses_lfs {
            remote.push_large_files(step.commit, name)?;
        }
        let answer = remote.push(step.commit, name, step.tip.pushed.is_none())?;
        let warnings = &mut case.record.outcome.warnings;
        warnings.extend((count > 0).then_some(Warning::OwnCommitsPushed { count }));
        pull_requests.push(match branch.opened() {
            Some(url) if steps.len() == 1 => PullRequest::Opened { url: url.clone() },
            // It finds one that is open already.
            _ => forge::open_pull_request(remote, name, &text, &answer)?,
        });
    }
    let (evidence, signature) = (
        description::later_evidence(&case.record),
        description::signature(&case.record),
    );
    for (step, request) in steps.iter().zip(&pull_requests) {
        if let (PullRequest::Opened { url }, Some(_)) = (request, &step.tip.pushed)
            && let Err(problem) = forge::update_evidence(url, &evidence, &signature)
        {
            case.record
                .outcome
                .warnings
                .push(Warning::PullRequestNotUpdated {
                    cause: problem.message,
                });
        }
    }
    branch.pull_request = note_pull_requests(&mut case.record.outcome.warnings, &pull_requests);
    Ok(())
}

impl<'a> Step<'a> {
    /// None in a repository without the branch and without later work.
    fn of(tip: &'a BranchTip, commits: &'a [Commit]) -> Option<Self> {
        let new = commits
            .iter()
            .find(|commit| commit.repository == tip.local.repository);
        Some(Self {
            tip,
            commit: new.map(|commit| &commit.id).or(tip.commit.as_ref())?,
            uses_lfs: new.is_some_and(|commit| commit.uses_lfs),
        })
    }

    fn is_ahead_of_pushed(&self) -> bool {
        self.tip
            .pushed
            .as_ref()
            .is_some_and(|pushed| pushed != self.commit)
    }

    /// Those that they have added to the pushed branch, and not pushed.
    fn users_commits(&self) -> Result<usize> {
        let (Some(pushed), Some(tip)) = (&self.tip.pushed, &self.tip.commit) else {
            return Ok(0);
        };
        let count = self.tip.local.git().text(&[
            "rev-list",
            "--count",
            tip,
            "--not",
            pushed,
            "--remotes",
        ])?;
        Ok(count.parse().unwrap_or(0))
    }
}

fn cannot_move(name: &BranchName) -> Problem {
    let message = phrase!(
        "The branch %{name} could not be moved on. It has other commits, or is checked out with changes in the way.",
        name
    );
    Problem::conflict("branch-busy", message).hint(phrase!(
        "Bring it in line with `git pull`, or check out another. Then keep the run again."
    ))
}
