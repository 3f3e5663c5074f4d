//! Accepts a run, or a follow-up to one.

use std::{path::Path, sync::Arc};

use goalpost_library::backlog;
use goalpost_model::{
    Locale, Problem,
    allowance::Allowance,
    backlog::BacklogOrder,
    copy::Workspace,
    evidence::Evidence,
    limits::RequestedLimits,
    phrase,
    run::{FollowUp, Recheck, Run, RunRequest},
    scope::Boundary,
    submission::Submission,
};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, start_like};

use super::{
    criteria, later,
    limits::raised_limits,
    planner::{NewRun, Planner},
    retrying::take_over,
    steering,
};
use crate::{
    checks::check,
    copies::predecessors,
    run::{Cure, Next, Progress, Record, Request, Said, action_of, describe},
    scheduler::Scheduler,
    settings::{Settings, allowed::Audience, config::Config, host::backend_for, project_file},
    store::{
        StoreResult, Tables, attachments::Offered, bell::Topic, events, folders, parts, queue,
        runs, storage::Storage,
    },
};

/// A run as it was when it was accepted.
pub struct Accepted {
    record: Record,
    /// The number of its last event before that.
    pub earlier_events: u64,
}

impl Accepted {
    pub fn id(&self) -> &RunId {
        &self.record.id
    }

    pub fn run(&self, locale: Locale) -> Run {
        describe(self.record.clone(), locale)
    }
}

#[derive(Clone)]
pub struct Submitter {
    storage: Arc<Storage>,
    settings: Arc<Settings>,
    planner: Planner,
    scheduler: Scheduler,
}

impl Submitter {
    pub(crate) fn new(
        storage: &Arc<Storage>,
        settings: &Arc<Settings>,
        planner: &Planner,
        scheduler: &Scheduler,
    ) -> Self {
        Self {
            storage: Arc::clone(storage),
            settings: Arc::clone(settings),
            planner: planner.clone(),
            scheduler: scheduler.clone(),
        }
    }

    /// A submission with the key of an earlier one gives that one's run.
    pub fn submit(
        &self,
        submission: &Submission,
        idempotency_key: Option<&str>,
    ) -> Result<Accepted> {
        let store = &self.storage.store;
        if let Some(first) = store.read(|tables| submitted_with(tables, idempotency_key))? {
            return Ok(first);
        }
        let new_run = self.planner.plan(submission)?;
        let accepted = store.write(|tables| match submitted_with(tables, idempotency_key)? {
            Some(first) => Ok(first),
            None => self.insert(tables, new_run, idempotency_key),
        })?;
        self.announce(&accepted);
        Ok(accepted)
    }

    /// Queues a run for each goal, or none at all.
    pub fn submit_backlog(
        &self,
        order: &BacklogOrder,
        idempotency_key: Option<&str>,
    ) -> Result<Vec<Accepted>> {
        backlog::ensure_fitting_count(order.goals.len())?;
        let mut new_runs = Vec::new();
        for (number, goal) in (1..).zip(&order.goals) {
            let submission = self.planner.with_goal(&order.submission, goal)?;
            let key = idempotency_key.map(|key| format!("{key}\n{number}"));
            new_runs.push((self.planner.plan(&submission)?, key));
        }
        let accepted = self.storage.store.write(|tables| {
            let mut accepted = Vec::new();
            for (new_run, key) in new_runs {
                accepted.push(match submitted_with(tables, key.as_deref())? {
                    Some(first) => first,
                    None => self.insert(tables, new_run, key.as_deref())?,
                });
            }
            Ok(accepted)
        })?;
        for run in &accepted {
            self.announce(run);
        }
        Ok(accepted)
    }

    /// Gives a run's goal to another agent, in a copy that starts where that run did.
    pub fn second_opinion(&self, first: &RunId, agent: &str) -> Result<Accepted> {
        let store = &self.storage.store;
        let (request, changes) = store.read(|tables| {
            runs::load(tables, first)?.ensure_sound()?;
            Ok((
                parts::load::<RunRequest>(tables, first)?,
                parts::load::<Changes>(tables, first)?,
            ))
        })?;
        let mut new_run = self.planner.plan(&Submission {
            agent: Some(agent.to_owned()),
            // Each agent has its own names for these.
            model: None,
            effort: None,
            fallbacks: Some(Vec::new()),
            workspace: Some(Workspace::Copy),
            ..request.submission
        })?;
        if !changes.has_begun() {
            let message = phrase!(
                "Run %{id} has not begun, so it has no starting state yet.",
                id = first
            );
            return Err(Problem::conflict("run-not-begun", message)
                .hint(phrase!("Try again once it works.")));
        }
        let snapshots = self.storage.snapshots_of(&new_run.record.id);
        let accepted = start_like(&changes, &snapshots).and_then(|start| {
            new_run.changes = start;
            store.write(|tables| {
                let mut accepted = self.insert(tables, new_run, None)?;
                runs::make_siblings(tables, first, accepted.id())?;
                predecessors::share_deleted(tables, first, accepted.id())?;
                accepted.record = runs::load(tables, accepted.id())?;
                Ok(accepted)
            })
        });
        match &accepted {
            Ok(accepted) => self.announce(accepted),
            Err(_) => snapshots.release()?,
        }
        accepted
    }

    pub(crate) fn announce(&self, accepted: &Accepted) {
        let Record {
            id,
            subject,
            agents,
            ..
        } = &accepted.record;
        tracing::info!(%id, preset = subject.preset, agent = agents.current, "a run is submitted");
        self.storage.bell.ring(Topic::State);
    }

    pub(crate) fn insert(
        &self,
        tables: &Tables,
        run: NewRun,
        idempotency_key: Option<&str>,
    ) -> StoreResult<Accepted> {
        let NewRun {
            mut record,
            mut request,
            mut submitted,
            offered,
            changes,
            project_kind,
            config,
        } = run;
        later::ensure_can_follow(tables, &record, &request)?;
        later::enter_queue(tables, &mut record)?;
        let id = &record.id;
        request.attachments = offered.store(&self.storage.home, id)?;
        submitted.attachments.clone_from(&request.attachments);
        submitted.submission.attachments = request
            .attachments
            .iter()
            .map(|file| file.path.clone())
            .collect();
        let goal = submitted.goal.as_deref().unwrap_or_default();
        runs::insert(tables, &record, goal, idempotency_key)?;
        parts::save(tables, id, &submitted)?;
        parts::save(tables, id, &request)?;
        parts::save(tables, id, &Progress::default())?;
        parts::save(tables, id, &changes)?;
        folders::remember(tables, project_kind, &request.scope.project, None)?;
        self.scheduler.enqueue(
            tables,
            &record,
            &request.folders_to_hold(record.subject.workspace),
            &config,
        )?;
        Ok(Accepted {
            record,
            earlier_events: 0,
        })
    }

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
            message: (ended.outcome.rounds > 0).then_some(message),
            ..FollowUp::default()
        };
        self.follow_up(id, &follow_up)
    }

    /// Has an ended run's work judged again, as it is. Its agent is not started.
    pub fn recheck(&self, id: &RunId, recheck: Recheck) -> Result<Accepted> {
        let config = Arc::new(self.settings.read()?);
        // No shell may be open in the copy.
        drop(self.storage.copies_of(id).claim_if_any()?);
        let accepted = self.storage.store.write(|tables| {
            let mut record = load_ended(tables, id)?;
            let request: Request = parts::load(tables, id)?;
            let mut progress: Progress = parts::load(tables, id)?;
            ensure_work_to_check(&record, &progress)?;
            progress.recheck();
            parts::save(tables, id, &progress)?;
            let terms = &mut record.terms;
            terms.allows_old_failures |=
                criteria::allows_old_failures(recheck.allow_old_failures, terms.proof)?;
            let limits = raised_limits(&record, request.allowance, RequestedLimits::default())?;
            record.terms.limits.timeout_seconds = limits.timeout_seconds;
            let earlier_events = events::last_seq(tables, id)?;
            self.queue_again(tables, &mut record, &request, &config)?;
            Ok(Accepted {
                record,
                earlier_events,
            })
        })?;
        tracing::info!(%id, "a run is checked again");
        self.storage.bell.ring(Topic::State);
        Ok(accepted)
    }

    fn queue_again(
        &self,
        tables: &Tables,
        record: &mut Record,
        request: &Request,
        config: &Arc<Config>,
    ) -> StoreResult<()> {
        // The user wants it to go on now.
        record.terms.start_at = None;
        record.outcome.restarts = 0;
        later::enter_queue(tables, record)?;
        let folders = request.folders_to_hold(record.subject.workspace);
        self.scheduler.enqueue(tables, record, &folders, config)
    }

    /// Carries an ended run on, in the same conversation where the agent can resume it.
    pub fn follow_up(&self, id: &RunId, follow_up: &FollowUp) -> Result<Accepted> {
        let text = steering::accept_text(follow_up.message.as_deref().unwrap_or_default())?;
        let store = &self.storage.store;
        let ended = store.read(|tables| load_ended(tables, id))?;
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

        let accepted = store.write(|tables| {
            let mut record = load_ended(tables, id)?;
            let request: Request = parts::load(tables, id)?;
            let mut progress: Progress = parts::load(tables, id)?;
            progress.follow_up(&said);
            progress.wants_sync = follow_up.sync || record.merges_at_end();
            if replaces_checks {
                record.set_checks(checks.clone());
                progress.forget_baseline();
                if progress.next != Next::BeginStep {
                    progress.next = Next::CarryOn;
                }
            }
            let earlier_events = events::last_seq(tables, id)?;
            if agent.name != record.agents.current {
                take_over(tables, &mut record, &mut progress, &agent.name)?;
            }
            parts::save(tables, id, &progress)?;

            record.terms.limits = raised_limits(&record, request.allowance, follow_up.limits)?;
            record.terms.set_backend(backend);
            if let Ok(needs) = needs {
                record.terms.access.services = needs.services;
            }
            steering::write_down(tables, id, &said, None)?;
            self.queue_again(tables, &mut record, &request, &config)?;
            Ok(Accepted {
                record,
                earlier_events,
            })
        })?;
        tracing::info!(%id, "a run is continued");
        self.storage.bell.ring(Topic::State);
        Ok(accepted)
    }
}

fn submitted_with(tables: &Tables, idempotency_key: Option<&str>) -> StoreResult<Option<Accepted>> {
    let Some(id) = runs::with_idempotency_key(tables, idempotency_key)? else {
        return Ok(None);
    };
    let record = runs::load(tables, &id)?;
    Ok(Some(Accepted {
        record,
        earlier_events: 0,
    }))
}

fn ensure_work_to_check(record: &Record, progress: &Progress) -> Result<()> {
    let id = &record.id;
    // Otherwise a pass would call an unfinished goal met.
    let is_claimed = progress.awaits_judgement
        || record.has_passed_checks()
        || record
            .outcome
            .evidence
            .as_ref()
            .is_some_and(Evidence::has_judged_work)
        || (!progress.round_is_open && matches!(progress.next, Next::FixCheck { .. }));
    let message = if !record.terms.has_checks() {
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
    if queue::find(tables, id)?.is_some() {
        return Err(runs::not_ended(id).into());
    }
    record.decision.ensure_can_go_on()?;
    Ok(record)
}
