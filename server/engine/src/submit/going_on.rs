//! Sets the children of a run going again. The callers have a transaction, and ring the bell after it.

use goalpost_agents::delivery::check_withdrawn;
use goalpost_model::{Problem, limits::RequestedLimits, phrase, plan::Stage, run::Status};
use goalpost_support::RunId;

use super::{limits::raised_limits, retrying::take_over};
use crate::{
    run::{Progress, Reason, Record, Request, Said},
    store::{StoreResult, Tables, children, mailbox, parts, queue, runs, transition},
    work::plan::count,
};

/// The plan of a task that the user wants to change. It refuses if that can no longer be done.
pub fn plan_of(tables: &Tables, task: &Record) -> StoreResult<Record> {
    let plan = plan_of_any(tables, task)?;
    match &task.task {
        Some(state) if state.stage == Stage::Merged => {
            let message = phrase!("Task %{id} is merged.", id = state.id);
            let hint = phrase!(
                "Only its checks can be edited. A message to the plan becomes a further task."
            );
            Err(Problem::conflict("task-merged", message).hint(hint).into())
        }
        _ => Ok(plan),
    }
}

/// The same, also for a task that is merged.
pub fn plan_of_any(tables: &Tables, task: &Record) -> StoreResult<Record> {
    let Some(state) = &task.task else {
        let message = phrase!("Run %{id} is no task of a plan.", id = task.id);
        let hint = phrase!("`goalpost runs show` lists the tasks of a plan, with their runs.");
        return Err(Problem::bad_input("run-is-no-task", message)
            .hint(hint)
            .into());
    };
    let plan = runs::load(tables, &state.plan)?;
    plan.decision.ensure_open()?;
    if queue::find(tables, &task.id)?.is_some() {
        return Err(runs::not_ended(&task.id).into());
    }
    if queue::find(tables, &plan.id)?.is_some() && !mailbox::is_open(tables, &plan.id)? {
        let message = phrase!("The plan is just ending, or is being kept.");
        return Err(Problem::conflict("plan-busy", message)
            .hint(phrase!("Try again in a moment."))
            .into());
    }
    Ok(plan)
}

/// Has a task wait for its turn again.
pub fn reopen(tables: &Tables, task: &mut Record) -> StoreResult<()> {
    if let Some(state) = &mut task.task {
        (state.stage, state.times_sent_back) = (Stage::Open, 0);
    }
    task.outcome.restarts = 0;
    task.enter(Reason::AwaitsTasks.into());
    transition::store(tables, task)
}

/// For a plan that goes on: gives it its tasks' figures, and them its terms. Those that it has held
/// back wait for their turn again. With a `message`, so do those that have failed, and all get that.
pub fn resume_tasks(tables: &Tables, plan: &mut Record, message: Option<&Said>) -> StoreResult<()> {
    let mut all = children::of(tables, &plan.id)?;
    for task in all.iter_mut().filter(|task| !task.is_damaged()) {
        let is_held_back =
            task.state.reason() == Some(&Reason::HeldBack) && task.stage() == Some(Stage::Open);
        let goes_on = is_held_back || (message.is_some() && task.is_failed_task());
        if !goes_on || queue::find(tables, &task.id)?.is_some() {
            continue;
        }
        let (Ok(request), Ok(mut progress)) = (
            parts::load::<Request>(tables, &task.id),
            parts::load::<Progress>(tables, &task.id),
        ) else {
            continue;
        };
        progress.follow_up(message.unwrap_or(&Said::default()));
        progress.wants_sync = true;
        let of_plan = RequestedLimits {
            max_rounds: None,
            timeout_seconds: None,
            ..plan.terms.limits.into()
        };
        task.terms.limits = raised_limits(task, request.allowance, of_plan)?;
        task.terms
            .access
            .services
            .clone_from(&plan.terms.access.services);
        parts::save(tables, &task.id, &progress)?;
        reopen(tables, task)?;
    }
    let state = plan.plan.get_or_insert_default();
    (state.counts, state.is_recheck) = (count(&all), false);
    Ok(())
}

/// Has the attempts that were cut short wait for their set again. With a message, so do all that have
/// ended, or one that has not heard it could win.
pub fn resume_attempts(
    tables: &Tables,
    set: &RunId,
    said: &Said,
    limits: RequestedLimits,
) -> StoreResult<()> {
    for mut attempt in children::of(tables, set)? {
        let is_cut_short = matches!(attempt.status(), Status::Cancelled | Status::Interrupted)
            || attempt.outcome.rounds == 0;
        if (is_cut_short || !said.is_empty())
            && attempt.status().is_final()
            && attempt.decision.is_open()
            && !attempt.is_damaged()
            && queue::find(tables, &attempt.id)?.is_none()
        {
            let (request, mut progress): (Request, Progress) = (
                parts::load(tables, &attempt.id)?,
                parts::load(tables, &attempt.id)?,
            );
            progress.follow_up(said);
            parts::save(tables, &attempt.id, &progress)?;
            attempt.terms.limits = raised_limits(&attempt, request.allowance, limits)?;
            attempt.enter(Reason::AwaitsAttempts.into());
            transition::store(tables, &attempt)?;
        }
    }
    Ok(())
}

/// Gives the tasks that are not at work, and have more to do, to another agent.
pub fn hand_over_tasks(tables: &Tables, plan: &RunId, agent: &str) -> StoreResult<()> {
    for mut task in children::of(tables, plan)? {
        let is_at_work = task.state.running_since().is_some();
        if !is_at_work && !task.status().is_final() && task.agents.current != agent {
            let mut progress: Progress = parts::load(tables, &task.id)?;
            take_over(tables, &mut task, &mut progress, agent)?;
            parts::save(tables, &task.id, &progress)?;
            runs::update(tables, &task)?;
        }
    }
    Ok(())
}

/// Gives a merged task other checks. The tasks that were sent back for its old ones go on without them.
pub fn replace_checks(tables: &Tables, merged: &mut Record, checks: &[String]) -> StoreResult<()> {
    let Some(state) = &mut merged.task else {
        return Ok(());
    };
    let mut dropped = std::mem::replace(&mut state.checks, checks.to_vec());
    dropped.retain(|check| !checks.contains(check));
    for mut task in children::of(tables, &state.plan)? {
        if task
            .task
            .as_ref()
            .is_none_or(|own| own.times_sent_back == 0)
        {
            continue;
        }
        if task.is_failed_task()
            && task
                .terms
                .checks
                .iter()
                .any(|check| dropped.contains(check))
        {
            let mut guards = task.terms.guards.clone();
            guards.retain(|check| !dropped.contains(check));
            task.set_guards(&guards);
            let mut progress: Progress = parts::load(tables, &task.id)?;
            progress.forget_checks();
            progress.follow_up(&Said::from(&*check_withdrawn(&dropped)));
            progress.wants_sync = true;
            parts::save(tables, &task.id, &progress)?;
            reopen(tables, &mut task)?;
        }
    }
    runs::update(tables, merged)
}

/// Has the tasks with more to do guarded by the plan's new checks.
pub fn replace_guards(tables: &Tables, plan: &RunId, guards: &[String]) -> StoreResult<()> {
    for mut task in children::of(tables, plan)?
        .into_iter()
        .filter(Record::awaits_its_turn)
    {
        let mut progress: Progress = parts::load(tables, &task.id)?;
        task.set_guards(guards);
        progress.forget_checks();
        parts::save(tables, &task.id, &progress)?;
        runs::update(tables, &task)?;
    }
    Ok(())
}
