//! Carries an ended run on.

use std::{path::Path, sync::Arc};

use goalpost_library::task_list::checks_in;
use goalpost_model::{
    Problem,
    allowance::Allowance,
    evidence::Evidence,
    limits::RequestedLimits,
    phrase,
    plan::ListedTask,
    run::{FollowUp, Recheck, RunRequest},
    scope::Boundary,
};
use goalpost_support::{Result, RunId};

use super::{
    criteria, from_branch, going_on, later,
    limits::raised_limits,
    occasion::Occasion,
    planner::{NewRun, Planner},
    retrying::take_over,
    splitting::Splitter,
    steering,
    submitter::{Accepted, store_new_run},
};
use crate::{
    checks::check,
    copies::predecessors,
    keep::editing,
    run::{Cure, Next, PlanState, Progress, Record, Request, Said, action_of},
    scheduler::Scheduler,
    settings::{Settings, allowed::Audience, config::Config, host::backend_for, project_file},
    store::{
        StoreResult, Tables, attachments::Offered, attempt_sets, bell::Topic, children, events,
        mailbox, parts, queue, runs, storage::Storage,
    },
};

const TITLE_CHARACTERS: usize = 100;

#[derive(Clone)]
pub struct Resumer {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) planner: Planner,
    pub(crate) scheduler: Scheduler,
}

impl Resumer {
    /// Allows some of what an ended run was denied, for its project, and carries it on.
    pub fn allow_and_go_on(&self, id: &RunId, chosen: &[Allowance]) -> Result<Accepted> {
        let ended = self.storage.store.read(|tables| load_ended(tables, id))?;
        let can_be_allowed = |one: &Allowance| {
            let mut denied = ended.outcome.denied.iter();
            denied.any(|denied| denied.subject == *one && denied.cure == Cure::Allow)
        };
        if chosen.is_empty() || !chosen.iter().all(can_be_allowed) {
            let message = phrase!("Choose one or more of the things that this run was denied.");
            return Err(Problem::bad_input("allowance-invalid", message).at("denied"));
        }
        let audience = Audience::Project(ended.subject.project.into());
        let allowances: Vec<_> = chosen
            .iter()
            .map(|one| (one.clone(), audience.clone()))
            .collect();
        self.settings.allow(&allowances)?;
        let actions: Vec<String> = chosen
            .iter()
            .map(|one| action_of(one).to_string())
            .collect();
        let message = format!("You may now {}. Go on.", actions.join(", "));
        let follow_up = FollowUp {
            message: (ended.outcome.rounds > 0
                && !ended.plan.as_ref().is_some_and(PlanState::is_complete))
            .then_some(message),
            ..FollowUp::default()
        };
        self.follow_up(id, &follow_up, None)
    }

    /// Has an ended run's work judged again, as it is. Its agent is not started.
    pub fn recheck(&self, id: &RunId, recheck: Recheck) -> Result<Accepted> {
        let id = &self.storage.leader_of(id)?;
        editing::take_in_edits(&self.storage, &self.scheduler, id)?;
        let config = Arc::new(self.settings.read()?);
        // No shell may be open in the copy.
        drop(self.storage.copies_of(id).claim_if_any()?);
        let accepted = self.storage.store.write(|tables| {
            let mut record = load_ended(tables, id)?;
            let request: Request = parts::load(tables, id)?;
            let mut progress: Progress = parts::load(tables, id)?;
            if !record.decision.is_merged_by_itself() {
                record.decision.ensure_open()?;
            }
            ensure_work_to_check(&record, &progress)?;
            record.terms.pushes_answer = false;
            progress.recheck();
            parts::save(tables, id, &progress)?;
            let terms = &mut record.terms;
            terms.allows_old_failures |=
                criteria::allows_old_failures(recheck.allow_old_failures, terms.proof)?;
            let limits = raised_limits(&record, request.allowance, RequestedLimits::default())?;
            record.terms.limits.timeout_seconds = limits.timeout_seconds;
            if let Some(plan) = &mut record.plan {
                plan.is_recheck = true;
            }
            self.queue_again(tables, record, &config, events::last_seq(tables, id)?)
        })?;
        tracing::info!(%id, "a run is checked again");
        self.storage.bell.ring(Topic::State);
        Ok(accepted)
    }

    /// For a task, it is its plan that goes on.
    fn queue_again(
        &self,
        tables: &Tables,
        mut record: Record,
        config: &Arc<Config>,
        earlier_events: u64,
    ) -> StoreResult<Accepted> {
        if record.task.is_some() {
            let plan = going_on::plan_of(tables, &record)?;
            going_on::reopen(tables, &mut record)?;
            return self.resume_plan(tables, plan, config);
        }
        // The user wants it to go on now.
        record.terms.start_at = None;
        record.outcome.restarts = 0;
        later::enter_queue(tables, &mut record)?;
        let request: Request = parts::load(tables, &record.id)?;
        let folders = request.folders_to_hold(record.subject.workspace);
        self.scheduler.enqueue(tables, &record, &folders, config)?;
        Ok(Accepted {
            record,
            earlier_events,
            was_under_way: false,
        })
    }

    /// After the user has seen to one of its tasks.
    pub(super) fn resume_plan(
        &self,
        tables: &Tables,
        mut plan: Record,
        config: &Arc<Config>,
    ) -> StoreResult<Accepted> {
        let earlier_events = events::last_seq(tables, &plan.id)?;
        if queue::find(tables, &plan.id)?.is_some() {
            children::wake_parent(tables, &plan.id)?;
            return Ok(Accepted {
                record: plan,
                earlier_events,
                was_under_way: true,
            });
        }
        let request: Request = parts::load(tables, &plan.id)?;
        plan.terms.limits = raised_limits(&plan, request.allowance, RequestedLimits::default())?;
        going_on::resume_tasks(tables, &mut plan, None)?;
        self.queue_again(tables, plan, config, earlier_events)
    }

    /// A set that ended before its attempts did goes on with all that were cut short. None for any other run.
    fn resume_attempts(
        &self,
        id: &RunId,
        text: &str,
        follow_up: &FollowUp,
    ) -> Result<Option<Accepted>> {
        let is_cut_short = |set: &Record| {
            set.attempt_set
                .as_ref()
                .is_some_and(|set| !set.is_compared && !set.has_winner)
        };
        if !is_cut_short(&self.storage.store.read(|tables| runs::load(tables, id))?) {
            return Ok(None);
        }
        if follow_up.agent.is_some()
            || follow_up.sync
            || follow_up.done_when.is_some()
            || !follow_up.checks.is_empty()
            || !follow_up.attachments.is_empty()
        {
            let message =
                phrase!("These attempts were cut short, and can all go on only as they were.");
            return Err(Problem::bad_input("request-invalid", message).hint(phrase!(
                "Give only a message, or continue one of the attempts."
            )));
        }
        let config = Arc::new(self.settings.read()?);
        let accepted = self.storage.store.write(|tables| {
            let mut set = load_ended(tables, id)?;
            let (earlier_events, said) = (events::last_seq(tables, id)?, Said::from(text));
            going_on::resume_attempts(tables, id, &said, follow_up.limits)?;
            steering::write_down(tables, id, &said, None)?;
            set.reopen_set();
            self.queue_again(tables, set, &config, earlier_events)
        })?;
        self.storage.bell.ring(Topic::State);
        Ok(Some(accepted))
    }

    /// What the user says to a plan that has nothing left to do becomes a task after all the others.
    fn further_task(
        &self,
        plan: &Record,
        said: &Said,
        occasion: Occasion,
    ) -> Result<Option<NewRun>> {
        if said.is_empty() || !plan.plan.as_ref().is_some_and(PlanState::is_complete) {
            return Ok(None);
        }
        let (request, submitted, all) = self.storage.store.read(|tables| {
            let submitted: RunRequest = parts::load(tables, &plan.id)?;
            Ok((
                parts::load(tables, &plan.id)?,
                submitted.submission,
                children::of(tables, &plan.id)?,
            ))
        })?;
        let states = || all.iter().flat_map(|task| &task.task);
        let mut ids = (1..=all.len() + 1).map(|number| format!("F{number}"));
        let last_ones =
            states().filter(|task| states().all(|other| !other.after.contains(&task.id)));
        let text = said.for_agent();
        let item = ListedTask {
            id: ids
                .find(|id| states().all(|task| task.id != *id))
                .unwrap_or_default(),
            title: text
                .lines()
                .next()
                .unwrap_or_default()
                .chars()
                .take(TITLE_CHARACTERS)
                .collect(),
            after: last_ones.map(|task| task.id.clone()).collect(),
            // A reviewer cannot set a check.
            checks: if occasion.is_review() {
                Vec::new()
            } else {
                checks_in(&text)
            },
            text,
            ..ListedTask::default()
        };
        let splitter = Splitter(&self.planner);
        let item = splitter.with_command(item, &submitted)?;
        splitter.task(plan, &request, &submitted, &item).map(Some)
    }

    /// Carries an ended run on, in the same conversation where the agent can resume it.
    /// A follow-up with the key of an earlier message does nothing.
    pub fn follow_up(
        &self,
        id: &RunId,
        follow_up: &FollowUp,
        idempotency_key: Option<&str>,
    ) -> Result<Accepted> {
        let repeated = self.storage.store.read(|tables| {
            let record = runs::load(tables, id)?;
            let was_sent = |run: &RunId| mailbox::was_sent(tables, run, idempotency_key);
            Ok(record
                .leader()
                .into_iter()
                .chain([id])
                .any(was_sent)
                .then(|| record.clone()))
        })?;
        match repeated {
            Some(record) => Ok(Accepted {
                record,
                earlier_events: 0,
                was_under_way: true,
            }),
            None => self.go_on(id, follow_up, Occasion::User { idempotency_key }),
        }
    }

    pub(crate) fn go_on(
        &self,
        id: &RunId,
        follow_up: &FollowUp,
        occasion: Occasion,
    ) -> Result<Accepted> {
        let text = steering::accept_text(follow_up.message.as_deref().unwrap_or_default())?;
        if let Some(accepted) = self.resume_attempts(id, &text, follow_up)? {
            return Ok(accepted);
        }
        let id = &self.storage.leader_of(id)?;
        editing::take_in_edits(&self.storage, &self.scheduler, id)?;
        let store = &self.storage.store;
        let ended = store.read(|tables| load_ended(tables, id))?;
        let from_branch = from_branch::find(store, &ended, follow_up.sync, occasion)?;
        if follow_up.sync {
            let changes = store.read(|tables| parts::load(tables, id))?;
            predecessors::brought_along(&self.storage, &mut ended.clone(), &changes, false)?;
        }
        let replaces_checks = follow_up.done_when.is_some() || !follow_up.checks.is_empty();
        let checks = check::accept_all(follow_up.done_when.as_deref(), &follow_up.checks)?;
        // No shell may be open in the copy.
        drop(self.storage.copies_of(id).claim_if_any()?);
        let config = Arc::new(self.settings.read()?);
        let other = follow_up.agent.as_deref().filter(|name| !name.is_empty());
        let agent = self
            .planner
            .agent_to_take_over(&ended, other.unwrap_or(&ended.agents.current))?;
        let offered = Offered::read(&follow_up.attachments, &agent, &self.settings.environment)?;
        let attachments = offered.store(&self.storage.home, id)?;
        let said = Said { text, attachments };
        // A boundary may tighten, and never loosens.
        let backend = match ended.terms.backend() {
            None => backend_for(Some(Boundary::Advisory))?,
            enforced => enforced,
        };
        // The user may have corrected the services.
        let needs = project_file::read_needs(Path::new(&ended.subject.project));

        let further_task = self.further_task(&ended, &said, occasion)?;
        let accepted = store.write(|tables| {
            let mut record = load_ended(tables, id)?;
            let request: Request = parts::load(tables, id)?;
            let mut progress: Progress = parts::load(tables, id)?;
            // A plan has no agent to hear it.
            let heard = record.plan.is_none().then(|| said.clone());
            progress.follow_up(&heard.unwrap_or_default());
            progress.wants_sync = follow_up.sync
                || record.merges_at_end()
                || record.task.is_some()
                || !record.decision.is_open();
            from_branch::prepare(tables, &record, &mut progress, from_branch.as_ref())?;
            occasion.note_in(tables, &mut record, &mut progress)?;
            if replaces_checks {
                replace_checks(&mut record, &checks);
                progress.forget_checks();
            }
            let earlier_events = events::last_seq(tables, id)?;
            let has_new_agent = agent.name != record.agents.current;
            if has_new_agent {
                take_over(tables, &mut record, &mut progress, &agent.name)?;
            }
            parts::save(tables, id, &progress)?;
            record.terms.limits = raised_limits(&record, request.allowance, follow_up.limits)?;
            record.terms.set_backend(backend);
            if let Ok(needs) = needs {
                record.terms.access.services = needs.services;
            }
            steering::write_down(tables, id, &said, None)?;

            if record.plan.is_some() {
                if let Some(task) = further_task {
                    store_new_run(tables, &task, None)?;
                }
                going_on::resume_tasks(tables, &mut record, Some(&said))?;
                if has_new_agent {
                    going_on::hand_over_tasks(tables, id, &agent.name)?;
                }
                if replaces_checks {
                    going_on::replace_guards(tables, id, &checks)?;
                }
            }
            attempt_sets::pick(tables, &record)?;
            self.queue_again(tables, record, &config, earlier_events)
        })?;
        tracing::info!(%id, "a run is continued");
        self.storage.bell.ring(Topic::State);
        Ok(accepted)
    }
}

fn replace_checks(record: &mut Record, checks: &[String]) {
    if let Some(plan) = &mut record.plan {
        plan.checks = checks.to_vec();
    }
    let mut guards = Vec::new();
    if let Some(task) = &mut record.task {
        task.checks = checks.to_vec();
        guards.clone_from(&record.terms.guards);
    }
    record.set_guarded_checks(checks, &guards);
}

fn ensure_work_to_check(record: &Record, progress: &Progress) -> Result<()> {
    let id = &record.id;
    // Otherwise a pass would call an unfinished goal met.
    let is_claimed = record.plan.is_some()
        || progress.awaits_judgement
        || record.outcome.is_edited_by_hand
        || record.has_passed_checks()
        || record
            .outcome
            .evidence
            .as_ref()
            .is_some_and(Evidence::has_judged_work)
        || (!progress.round_is_open && matches!(progress.next, Next::FixCheck { .. }));
    let has_number = record
        .outcome
        .metric
        .as_ref()
        .is_some_and(|metric| metric.rounds.iter().any(|round| round.kept));
    let message = if has_number {
        return Ok(());
    } else if !record.terms.has_checks() {
        phrase!("Run %{id} has no check to run again.", id)
    } else if !is_claimed {
        phrase!(
            "The agent of run %{id} has not said that its latest work is done.",
            id
        )
    } else {
        return Ok(());
    };
    Err(Problem::conflict("nothing-to-check", message).hint(phrase!("Continue it instead.")))
}

fn load_ended(tables: &Tables, id: &RunId) -> StoreResult<Record> {
    let record = runs::load(tables, id)?;
    record.ensure_sound()?;
    if queue::find(tables, id)?.is_some() || record.awaits_its_turn() {
        return Err(runs::not_ended(id).into());
    }
    record.decision.ensure_can_go_on()?;
    Ok(record)
}
