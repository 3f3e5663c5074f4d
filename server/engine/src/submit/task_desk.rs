//! What the user can do with a task besides continuing it: skip, accept or edit it. Then its plan goes on.

use std::sync::Arc;

use goalpost_library::task_list;
use goalpost_model::{
    Problem,
    attempts::Contender,
    limits::RequestedLimits,
    phrase,
    plan::{ListedTask, Stage, TaskEdit},
    run::RunRequest,
    submission::Submission,
};
use goalpost_support::{Result, RunId};

use super::{
    going_on, limits::raised_limits, resumer::Resumer, splitting::Splitter, steering,
    submitter::Accepted,
};
use crate::{
    checks::check,
    run::{Progress, Reason, Record, Remark, Request, TaskState},
    store::{StoreResult, Tables, bell::Topic, events, events::NewEvent, parts, runs, transition},
};

pub struct TaskDesk(pub(crate) Resumer);

impl TaskDesk {
    /// Those that need it start without its work.
    pub fn skip(&self, id: &RunId) -> Result<Accepted> {
        let remark = |id| Remark::TaskSkipped { id };
        self.change(id, remark, |tables, task| {
            task.set_stage(Stage::Skipped);
            if !task.awaits_its_turn() {
                return runs::update(tables, task);
            }
            task.enter(Reason::Cancelled.into());
            transition::store(tables, task)
        })
    }

    /// Has its work merged, though its proof is in doubt. The plan's level is then no higher than its.
    pub fn accept(&self, id: &RunId) -> Result<Accepted> {
        let remark = |id| Remark::TaskAccepted { id };
        self.change(id, remark, |tables, task| {
            if !matches!(
                task.state.reason(),
                Some(Reason::Doubtful | Reason::TestsChanged { .. })
            ) {
                let message =
                    phrase!("Only a task that is doubtful or has changed tests can be accepted.");
                let hint = phrase!("Continue, edit or skip it.");
                return Err(Problem::conflict("task-unfinished", message)
                    .hint(hint)
                    .into());
            }
            task.set_stage(Stage::Accepted);
            runs::update(tables, task)
        })
    }

    /// Has a task that has failed start over. Its plan does that, in the task's turn.
    pub(super) fn start_over(&self, task: &Record, contender: &Contender) -> Result<Accepted> {
        let agent = self.0.planner.agent_to_take_over(task, &contender.agent)?;
        let next = Contender {
            model: agent.accept_model(contender.model.as_deref())?,
            agent: agent.name,
        };
        self.change(
            &task.id,
            |id| Remark::TaskGetsAttempt { id },
            |tables, task| {
                if !task.is_failed_task() {
                    let message = phrase!("Only a task that has failed gets a further attempt.");
                    return Err(Problem::conflict("run-is-task", message)
                        .hint(phrase!("Do that with the plan, or skip the task."))
                        .into());
                }
                if let Some(state) = &mut task.task {
                    state.contenders.insert(0, next);
                    state.is_attempt_asked = true;
                }
                runs::update(tables, task)
            },
        )
    }

    /// A merged task can get other checks, since a later one may have outdated them.
    pub fn edit(&self, id: &RunId, edit: &TaskEdit) -> Result<Accepted> {
        let task = self.0.storage.store.read(|tables| runs::load(tables, id))?;
        match (&edit.goal, &edit.checks) {
            (None, Some(checks)) if task.stage() == Some(Stage::Merged) => {
                let checks = check::accept_all(None, checks)?;
                let remark = |id| Remark::TaskEdited { id };
                self.change_if(going_on::plan_of_any, id, remark, |tables, task| {
                    going_on::replace_checks(tables, task, &checks)
                })
            }
            _ => self.start_anew(id, edit),
        }
    }

    /// It starts a fresh conversation, on the files as it has left them.
    fn start_anew(&self, id: &RunId, edit: &TaskEdit) -> Result<Accepted> {
        let (task, old, plan, request, submitted) = self.0.storage.store.read(|tables| {
            let task = runs::load(tables, id)?;
            let plan = going_on::plan_of(tables, &task)?;
            let (request, submitted): (Request, RunRequest) = (
                parts::load(tables, &plan.id)?,
                parts::load(tables, &plan.id)?,
            );
            Ok((
                task,
                parts::load::<RunRequest>(tables, id)?,
                plan,
                request,
                submitted.submission,
            ))
        })?;
        let state = task
            .task
            .ok_or_else(|| Problem::internal("a task does not know its plan"))?;
        let mut item = ListedTask {
            id: state.id,
            title: task.subject.title,
            after: state.after,
            checks: state.checks,
            text: old.goal.unwrap_or_default(),
            ..ListedTask::default()
        };
        if let Some(goal) = &edit.goal {
            item.text = steering::accept_text(goal)?;
            item.title = task_list::title_in(&item.text);
            let named = task_list::checks_in(&item.text);
            item.checks = if named.is_empty() { item.checks } else { named };
        }
        item.checks = edit.checks.clone().unwrap_or(item.checks);

        let splitter = Splitter(&self.0.planner);
        // It stays a run of its own preset, unless its new title names a command.
        let submitted = Submission {
            preset: old.submission.preset,
            commands: old.submission.commands,
            values: old.submission.values,
            ..submitted
        };
        let new = splitter.task(
            &plan,
            &request,
            &submitted,
            &splitter.with_command(item, &submitted)?,
        )?;
        let remark = |id| Remark::TaskEdited { id };
        self.change(id, remark, |tables, task| {
            let earlier: Progress = parts::load(tables, id).unwrap_or_default();
            let progress = Progress {
                wants_sync: true,
                is_taken_over: task.outcome.rounds > 0,
                unheard: earlier.unheard,
                ..Progress::default()
            };
            task.subject = new.record.subject;
            let has_started_over = task.task.as_ref().is_some_and(|task| task.has_started_over);
            task.task = new.record.task.map(|new| TaskState {
                has_started_over,
                ..new
            });
            task.set_guards(&new.record.terms.guards);
            task.terms.limits =
                raised_limits(task, new.request.allowance, RequestedLimits::default())?;
            let scope = parts::load::<Request>(tables, id)
                .map_or(new.request.scope.clone(), |old| old.scope);
            parts::save(
                tables,
                id,
                &Request {
                    scope,
                    ..new.request
                },
            )?;
            parts::save(tables, id, &new.submitted)?;
            parts::save(tables, id, &progress)?;
            going_on::reopen(tables, task)
        })
    }

    fn change(
        &self,
        id: &RunId,
        remark: fn(String) -> Remark,
        change: impl FnOnce(&Tables, &mut Record) -> StoreResult<()>,
    ) -> Result<Accepted> {
        self.change_if(going_on::plan_of, id, remark, change)
    }

    /// `plan_of` refuses a task that cannot be changed.
    fn change_if(
        &self,
        plan_of: fn(&Tables, &Record) -> StoreResult<Record>,
        id: &RunId,
        remark: fn(String) -> Remark,
        change: impl FnOnce(&Tables, &mut Record) -> StoreResult<()>,
    ) -> Result<Accepted> {
        let (storage, config) = (&self.0.storage, Arc::new(self.0.settings.read()?));
        let accepted = storage.store.write(|tables| {
            let mut task = runs::load(tables, id)?;
            task.ensure_sound()?;
            let plan = plan_of(tables, &task)?;
            change(tables, &mut task)?;
            let remark = remark(
                task.task
                    .as_ref()
                    .map(|task| task.id.clone())
                    .unwrap_or_default(),
            );
            events::append(
                tables,
                id,
                &[NewEvent::status(task.status(), remark.clone())],
            )?;
            let accepted = self.0.resume_plan(tables, plan, &config)?;
            events::append(tables, accepted.id(), &[NewEvent::notice(remark)])?;
            Ok(accepted)
        })?;
        storage.bell.ring(Topic::State);
        Ok(accepted)
    }
}
