//! Keeps a run as commits on a branch of the user's own.

use goalpost_support::Result;
use goalpost_workspace::{
    KeptFiles,
    keep::{Advance, Base, BranchName, Commit, HookRoom, Hooks, unfinished_git_command},
    some_of, with_work_of_predecessors,
};

use super::{as_files, case::Case, refusal::KeepRefusal, series, ticks};
use crate::{
    boundary::Machine,
    run::{Branch, Decision, FilesState, KeptBy, Warning},
};

/// Without a `name`, they go on the branch that is checked out.
pub fn keep(
    case: &mut Case,
    machine: &Machine,
    is_unchecked: bool,
    name: Option<&BranchName>,
) -> Result<()> {
    if let Some((command, folder)) = unfinished_git_command(&case.changes) {
        return Err(KeepRefusal::GitBusy { command, folder }.into());
    }
    let earlier = match &case.record.decision {
        Decision::OnBranch(branch) if !branch.is_runs_own() => {
            Some(BranchName::parse(&branch.name)?)
        }
        _ => None,
    };
    let base = Base::Branch(name.or(earlier.as_ref()));
    let work = series::of(case, base)?;
    let draft = |case: &Case| match Commit::draft_all(&work.series, base, &case.snapshots())? {
        commits if commits.is_empty() => Err(KeepRefusal::NothingToKeep.into()),
        commits => Ok(commits),
    };
    let mut commits = work.checked(case, machine, is_unchecked, draft)?;
    let is_unattended = case.record.outcome.was_kept_unattended;
    let mut rewritten = Vec::new();
    for commit in &mut commits {
        if let Some(hooks) = Hooks::of(commit)? {
            // Nobody has read the agent's work yet, and a hook may run it.
            let confine = |room: &HookRoom| -> Result<_> {
                if !is_unattended {
                    return Ok(None);
                }
                Ok(Some(
                    case.boundary(machine)?.sandbox_for_hooks(room)?.launcher,
                ))
            };
            rewritten.extend(hooks.run_on(commit, confine)?);
        }
    }

    let advances: Vec<Advance> = commits
        .iter()
        .map(Advance::prepare)
        .collect::<Result<_>>()?;
    let is_checked_out = advances.iter().any(Advance::is_checked_out);
    if is_checked_out {
        write_files(case, work.has_ticks)?;
    }
    for advance in &advances {
        advance.carry_out()?;
        if !is_unattended {
            advance.run_post_commit_hook()?;
        }
    }
    if !rewritten.is_empty() && case.record.terms.has_checks() {
        let files = some_of(&rewritten);
        case.record
            .outcome
            .warnings
            .push(Warning::RewrittenByHooks { files });
    }

    let name = commits
        .last()
        .and_then(|outermost| outermost.base_branch.clone())
        .unwrap_or_default();
    case.record.decision.add_branch(Branch {
        name: name.clone(),
        pull_request: None,
        is_behind: false,
        is_unpushed: false,
        runs_commits: Vec::new(),
        commits: commits.iter().map(|commit| commit.id.clone()).collect(),
    });
    if let Decision::Files(files) = &mut case.record.decision {
        files.is_committed |= is_checked_out;
        files.by = if is_checked_out {
            KeptBy::User
        } else {
            files.by
        };
    }
    work.note_kept_on(case, name)
}

/// Also for a run that was kept as files, since the user may have reset them.
fn write_files(case: &mut Case, has_ticks: bool) -> Result<()> {
    let was_written = case.record.decision.has_files_in(&FilesState::Present);
    let (whole, brought) = as_files::work_for_files(case)?;
    let ticked = has_ticks.then(|| ticks::in_steps(case, &case.changes));
    let whole = (ticked.transpose()?.flatten())
        .map_or(whole, |own| with_work_of_predecessors(&own, &brought));
    match as_files::merge_now(case, &whole) {
        Ok(merge) if was_written && merge.files.iter().all(KeptFiles::is_empty) => Ok(()),
        Ok(merge) => as_files::land(case, merge, KeptBy::User, brought),
        // The user has worked on from them.
        Err(problem) if was_written && problem.code == "keep-conflict" => Ok(()),
        Err(problem) => Err(problem),
    }
}
