//! Adds a run's later work to the branch that it was kept on, and to that branch's pull request.

use goalpost_model::{Problem, copy::KeepAs, phrase};
use goalpost_support::Result;
use goalpost_workspace::{
    BranchWork, Merge,
    keep::{Base, BranchName, Commit, Series, count_unpushed, ensure_nothing_amended},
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
struct Update<'a> {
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
    if let Some(url) = branch.pull_request_url() {
        forge::ensure_open(url)?;
    }
    let tips = BranchTips::find(&case.changes, &branch, is_asked)?;
    let commits = checked_commits(case, machine, &tips, is_unchecked)?;
    commits.iter().try_for_each(Commit::import)?;
    branch.runs_commits.extend(Commit::all_ids(&commits)?);
    let updates: Vec<Update> = tips
        .0
        .iter()
        .filter_map(|tip| Update::of(tip, &commits))
        .collect();

    if way == KeepAs::Pr {
        push(case, &updates, &name, &mut branch)?;
    }
    for update in &updates {
        if update.tip.local.move_to(update.commit, is_asked)? {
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
    branch.is_unpushed = way != KeepAs::Pr && updates.iter().any(Update::is_ahead_of_pushed);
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
    if case.have_checks_seen(&merge.changes) || !case.must_pass_checks() {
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

fn push(case: &mut Case, updates: &[Update], name: &BranchName, branch: &mut Branch) -> Result<()> {
    let (mut remotes, mut count) = (Vec::new(), 0);
    for update in updates {
        ensure_nothing_amended(
            &update.tip.local.git(),
            update.tip.commit.as_deref().unwrap_or(update.commit),
        )?;
        remotes.push(update.tip.remote()?);
        count += count_unpushed(&update.tip.local.git(), update.commit, &branch.runs_commits)?;
    }
    if count > 0 && case.record.terms.pushes_answer && case.record.outcome.was_kept_unattended {
        let message = phrase!("Pushing its work would also publish commits of yours.");
        return Err(Problem::conflict("push-failed", message));
    }
    let text = description::pull_request(&case.record, &series::goal(case)?);
    let mut pull_requests = Vec::new();
    for (update, remote) in updates.iter().zip(&remotes) {
        if update.uses_lfs {
            remote.push_large_files(update.commit, name)?;
        }
        let answer = remote.push(update.commit, name, update.tip.pushed.is_none())?;

        pull_requests.push(match branch.pull_request_url() {
            Some(url) if updates.len() == 1 => PullRequest::Opened { url: url.clone() },
            // It finds one that is open already.
            _ => forge::open_pull_request(remote, name, &text, &answer)?,
        });
    }
    case.record
        .outcome
        .warnings
        .extend((count > 0).then_some(Warning::OwnCommitsPushed { count }));
    let (evidence, signature) = (
        description::later_evidence(&case.record),
        description::signature(&case.record),
    );
    for (update, request) in updates.iter().zip(&pull_requests) {
        if let (PullRequest::Opened { url }, Some(_)) = (request, &update.tip.pushed)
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

impl<'a> Update<'a> {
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
