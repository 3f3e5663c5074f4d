//! The commits that a run becomes, and the check of what they hold.
//!
//! A plan has one for each task. On a branch of the user's own, each run that comes along has its own too.

use goalpost_model::run::RunRequest;
use goalpost_support::{Result, RunId};
use goalpost_workspace::{
    BranchWork, Changes, Direction, Steps,
    keep::{Base, Commit, Message, Series, work_for_branch},
    mark_on_branch, with_work_of_predecessors, work_of_each,
};

use super::{
    case::Case,
    description,
    refusal::KeepRefusal,
    ticks,
    trial::{MOST_CHECKS, Trial},
};
use crate::{
    boundary::Machine,
    copies::predecessors,
    run::{Decision, Progress, Record, Remark},
    store::{StoreResult, Tables, children, parts, runs},
};

pub struct Work {
    pub series: Series,
    /// What a pull request says was asked for.
    pub goal: String,
    /// Whether the commits tick the tasks in the plan's file.
    pub has_ticks: bool,
    /// As the checks have seen them: without the ticks.
    unticked: Changes,
}

pub fn of(case: &mut Case, base: Base) -> Result<Work> {
    // A branch needs their work too, even if the user's files have it.
    let mut brought =
        predecessors::brought_along(case.storage, &mut case.record, &case.changes, true)?;
    let (record, store) = (&case.record, &case.storage.store);
    let files = case.changes.not_put_back();
    if !files.is_empty() {
        let run = record.id.clone();
        return Err(KeepRefusal::Conflict { run, files }.into());
    }
    if has_earlier_work(case, base) {
        let later = BranchWork(&case.changes).later(&case.snapshots())?;
        return Ok(Work {
            series: Series {
                whole: later.clone(),
                parts: vec![(later.clone(), message_for_later_work(case)?)],
            },
            goal: goal(case)?,
            has_ticks: false,
            unticked: later,
        });
    }
    if let Base::Branch(name) = base {
        let is_there = |run: &RunId| {
            let decision = store
                .read(|tables| decision_that_counts(tables, run))
                .unwrap_or_default();
            (decision.branch()).is_some_and(|branch| case.has_commits_of(branch, name))
        };
        brought.drain(
            ..brought
                .iter()
                .rposition(is_there)
                .map_or(0, |last| last + 1),
        );
    }

    let plain = work_for_branch(&case.changes, &case.snapshots())?;
    let ticked = ticks::in_steps(case, &plain)?;
    let own = ticked.as_ref().unwrap_or(&plain);
    let (parts, goal) = store.read(|tables| {
        let mut parts = Vec::new();
        let steps = Steps(own);
        if steps.tasks().is_empty() && matches!(base, Base::Start) {
            parts.push((
                with_work_of_predecessors(own, &brought),
                message_of(tables, record, record)?,
            ));
            return Ok((parts, goal_of(tables, record)?));
        }
        for (run, work) in brought.iter().zip(work_of_each(own, &brought)) {
            let earlier = runs::find(tables, run)?;
            parts.push((
                work,
                message_of(tables, earlier.as_ref().unwrap_or(record), record)?,
            ));
        }
        for (place, task) in steps.tasks().iter().enumerate() {
            parts.push((
                steps.one(place),
                message_of(tables, &runs::load(tables, task)?, record)?,
            ));
        }
        if steps.tasks().is_empty() {
            parts.push((own.clone(), message_of(tables, record, record)?));
        }
        Ok((parts, goal_of(tables, record)?))
    })?;
    Ok(Work {
        series: Series {
            whole: with_work_of_predecessors(own, &brought),
            parts,
        },
        unticked: with_work_of_predecessors(&plain, &brought),
        has_ticks: ticked.is_some(),
        goal,
    })
}

/// Whether the run has gone on after a keep, and the `base` has what was kept then.
fn has_earlier_work(case: &Case, base: Base) -> bool {
    let work = BranchWork(&case.changes);
    let Some(branch) = case.record.decision.branch().filter(|_| work.is_known()) else {
        return false;
    };
    if let Base::Branch(name) = base
        && case.has_commits_of(branch, name)
    {
        return true;
    }
    let message = description::commit_message(&case.record.subject.title, "", 0);
    let earlier = Series {
        whole: work.earlier(),
        parts: vec![(work.earlier(), message)],
    };
    Commit::draft_all(&earlier, base, &case.snapshots()).is_ok_and(|commits| commits.is_empty())
}

/// It has only the first line of what was asked for. The rest may be other people's words.
pub fn message_for_later_work(case: &Case) -> Result<Message> {
    let record = &case.record;
    let asked = case.storage.store.read(|tables| {
        let progress: Progress = parts::load(tables, &record.id)?;
        let of_plan = children::of(tables, &record.id)?
            .pop()
            .map(|task| task.subject.title);
        Ok(of_plan.or(progress
            .answered_messages
            .into_iter()
            .chain(progress.open_messages)
            .next_back()))
    })?;
    let title = asked.as_deref().and_then(|asked| asked.lines().next());
    Ok(description::commit_message(
        title.unwrap_or(&record.subject.title),
        "",
        time_of(record),
    ))
}

pub fn goal(case: &Case) -> Result<String> {
    case.storage
        .store
        .read(|tables| goal_of(tables, &case.record))
}

fn time_of(kept: &Record) -> i64 {
    kept.state.ended_at().unwrap_or(kept.created_at) / 1000
}

impl Work {
    /// The checks passed with the user's uncommitted work, which commits leave out. While they run
    /// again, the user may move or drop the commit that these start on.
    pub fn checked(
        &self,
        case: &mut Case,
        machine: &Machine,
        is_unchecked: bool,
        draft: impl Fn(&Case) -> Result<Vec<Commit>>,
    ) -> Result<Vec<Commit>> {
        let mut drafted = draft(case)?;
        if !case.must_pass_checks() {
            return Ok(drafted);
        }
        for _ in 0..MOST_CHECKS {
            let trial = Trial::of_branches(case, &self.unticked, &drafted)?;
            let is_seen = case.have_checks_seen(&trial.changes);
            if is_seen || is_unchecked {
                drop(trial);
                if !is_seen {
                    case.record.outcome.note_unchecked_keep();
                }
                return Ok(drafted);
            }
            let checked = trial.check(machine)?;
            let earlier = std::mem::replace(&mut drafted, draft(case)?);
            let is_steady = earlier.len() == drafted.len()
                && earlier
                    .iter()
                    .zip(&drafted)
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

    /// The last step of a keep, once the commits are on the branch with this name.
    pub fn note_kept_on(&self, case: &mut Case, name: String) -> Result<()> {
        if case.record.decision.is_open() {
            mark_on_branch(&mut case.changes);
        }
        if !self.has_ticks {
            ticks::write(case, Direction::Redo);
        }
        case.record.outcome.note_kept();
        case.store(Some(Remark::KeptAsBranch { name }))?;
        predecessors::mark_brought_along(case.storage, &case.record, &case.changes);
        Ok(())
    }
}

fn decision_that_counts(tables: &Tables, run: &RunId) -> StoreResult<Decision> {
    match runs::load(tables, run)?.decision {
        Decision::With { run, branch: None } => Ok(runs::load(tables, &run)?.decision),
        own => Ok(own),
    }
}

/// All have the time of the run that is `kept`, so that they stand in order.
fn message_of(tables: &Tables, run: &Record, kept: &Record) -> StoreResult<Message> {
    Ok(description::commit_message(
        &run.subject.title,
        &goal_of(tables, run)?,
        time_of(kept),
    ))
}

fn goal_of(tables: &Tables, run: &Record) -> StoreResult<String> {
    if run.plan.is_some() {
        return Ok(description::list_of_tasks(
            run,
            &children::of(tables, &run.id)?,
        ));
    }
    Ok(parts::load::<RunRequest>(tables, &run.id)?
        .goal
        .unwrap_or_default())
}
