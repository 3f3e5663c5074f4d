//! Accepts a run, or a follow-up to one.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem,
    limits::ANSWER_BYTES,
    phrase,
    run::{Boundary, FollowUp, Run},
    submission::Submission,
};
use goalpost_support::{Result, RunId};
use goalpost_workspace::Changes;

use super::{
    limits::raised_limits,
    planner::{NewRun, Planner},
};
use crate::{
    bell::Topic,
    host::best_boundary,
    run::{Plan, Progress, Reason, Record},
    scheduler::Scheduler,
    settings::Settings,
    storage::Storage,
    store::{StoreResult, Tables, events, folders, parts, queue, runs},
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
        self.record.clone().into_run(locale)
    }
}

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
        let Record {
            id, preset, agent, ..
        } = &accepted.record;
        tracing::info!(%id, preset, agent, "a run is submitted");
        self.storage.bell.ring(Topic::State);
        Ok(accepted)
    }

    fn insert(
        &self,
        tables: &Tables,
        run: NewRun,
        idempotency_key: Option<&str>,
    ) -> StoreResult<Accepted> {
        let NewRun {
            record,
            plan,
            request,
            project_kind,
            config,
        } = run;
        let id = &record.id;
        let goal = request.goal.as_deref().unwrap_or_default();
        runs::insert(tables, &record, goal, idempotency_key)?;
        parts::save(tables, id, &request)?;
        parts::save(tables, id, &plan)?;
        parts::save(tables, id, &Progress::default())?;
        parts::save(tables, id, &Changes::default())?;
        folders::remember(tables, project_kind, &plan.scope.project, None)?;
        self.scheduler
            .enqueue(tables, &record, &plan.scope.writable(), &config)?;
        Ok(Accepted {
            record,
            earlier_events: 0,
        })
    }

    /// Carries an ended run on, in the same conversation where the agent can resume it.
    pub fn follow_up(&self, id: &RunId, follow_up: &FollowUp) -> Result<Accepted> {
        let message = follow_up
            .message
            .as_deref()
            .unwrap_or_default()
            .replace("\r\n", "\n");
        if message.len() > ANSWER_BYTES {
            let message = phrase!("This answer is over the limit of 1 MiB.");
            return Err(Problem::too_large(message).at("message"));
        }
        let store = &self.storage.store;
        let ended = store.read(|tables| load_ended(tables, id))?;
        let config = Arc::new(self.settings.read()?);
        let roster = config.roster(&self.settings.environment);
        roster.installed_program(&roster.agent(&ended.agent)?)?;
        // A boundary may tighten, and never loosens.
        let boundary = match ended.boundary {
            Boundary::Enforced => Boundary::Enforced,
            Boundary::Advisory => best_boundary(),
        };

        let accepted = store.write(|tables| {
            let mut record = load_ended(tables, id)?;
            let plan: Plan = parts::load(tables, id)?;
            let mut progress: Progress = parts::load(tables, id)?;
            progress.follow_up(&message);
            parts::save(tables, id, &progress)?;

            record.limits = raised_limits(&record, plan.allowance, follow_up.limits)?;
            record.boundary = boundary;
            if parts::load::<Changes>(tables, id)?.is_open {
                // Version 1 kept that time only as the end, which is about to be cleared.
                record.changes_unread_since = record.changes_unread_since.or(record.ended_at);
            }
            record.enter(Reason::Queued.into());
            let earlier_events = events::last_seq(tables, id)?;
            self.scheduler
                .enqueue(tables, &record, &plan.scope.writable(), &config)?;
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

fn load_ended(tables: &Tables, id: &RunId) -> StoreResult<Record> {
    let record = runs::load(tables, id)?;
    record.ensure_sound()?;
    if queue::find(tables, id)?.is_some() {
        return Err(runs::not_ended(id).into());
    }
    if record.is_half_restored {
        let message = phrase!("An undo or redo was cut short. Repeat it to complete it.");
        return Err(Problem::conflict("undo-unfinished", message).into());
    }
    Ok(record)
}
