//! Accepts new runs.

use std::sync::Arc;

use goalpost_model::{Locale, backlog::BacklogOrder, run::Run, submission::Submission};
use goalpost_support::{Result, RunId};

use super::{
    later,
    planner::{NewRun, Planner},
    splitting::Splitter,
};
use crate::{
    run::{Paper, Record, describe},
    scheduler::Scheduler,
    store::{StoreResult, Tables, bell::Topic, folders, parts, runs, storage::Storage},
};

/// A run as it was when it was accepted.
pub struct Accepted {
    pub(super) record: Record,
    /// The number of its last event before that.
    pub earlier_events: u64,
    /// Whether it is a plan that had not ended, so that it stays with the Goalpost that has it.
    pub was_under_way: bool,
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
    pub(crate) storage: Arc<Storage>,
    pub(crate) planner: Planner,
    pub(crate) scheduler: Scheduler,
}

impl Submitter {
    /// A submission with the key of an earlier one gives that one's run.
    pub fn submit(
        &self,
        submission: &Submission,
        idempotency_key: Option<&str>,
    ) -> Result<Accepted> {
        self.submit_once(idempotency_key, || Splitter(&self.planner).one(submission))
    }

    /// Has an agent study the project, and answer with a plan for the submission's goal.
    pub fn draft_plan(
        &self,
        submission: &Submission,
        idempotency_key: Option<&str>,
    ) -> Result<Accepted> {
        self.submit_once(idempotency_key, || {
            Splitter(&self.planner).draft(submission)
        })
    }

    fn submit_once(
        &self,
        idempotency_key: Option<&str>,
        new_run: impl FnOnce() -> Result<NewRun>,
    ) -> Result<Accepted> {
        let store = &self.storage.store;
        if let Some(first) = store.read(|tables| submitted_with(tables, idempotency_key))? {
            return Ok(first);
        }
        let new_run = new_run()?;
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
        let new_runs =
            Splitter(&self.planner).backlog(&order.submission, order.goals.as_deref())?;
        let accepted = self.storage.store.write(|tables| {
            let mut accepted = Vec::new();
            for (number, new_run) in (1..).zip(new_runs) {
                let key = idempotency_key.map(|key| format!("{key}\n{number}"));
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
        mut run: NewRun,
        idempotency_key: Option<&str>,
    ) -> StoreResult<Accepted> {
        later::ensure_can_follow(tables, &run.record, &run.request)?;
        later::enter_queue(tables, &mut run.record)?;

        self.store_with_children(tables, &mut run, idempotency_key)?;
        let NewRun {
            record,
            request,
            config,
            ..
        } = &run;
        folders::remember(tables, run.project_kind, &request.scope.project, None)?;
        let folders = request.folders_to_hold(record.subject.workspace);
        self.scheduler.enqueue(tables, record, &folders, config)?;
        Ok(Accepted {
            record: run.record,
            earlier_events: 0,
            was_under_way: false,
        })
    }

    fn store_with_children(
        &self,
        tables: &Tables,
        run: &mut NewRun,
        idempotency_key: Option<&str>,
    ) -> StoreResult<()> {
        let (home, id) = (&self.storage.home, &run.record.id);
        let attachments = run.offered.store(home, id)?;
        run.submitted.submission.attachments =
            attachments.iter().map(|file| file.path.clone()).collect();
        run.submitted.attachments.clone_from(&attachments);
        run.request.attachments.clone_from(&attachments);
        if let Some(outline) = &mut run.request.outline {
            let papers = run.papers.store(home, id)?.into_iter();
            outline.papers = papers
                .map(|file| Paper {
                    name: file.name,
                    path: file.path.into(),
                })
                .collect();
        }
        store_new_run(tables, run, idempotency_key)?;
        let attempts = run.record.subject.attempts.clone();
        for child in &mut run.children {
            if child.record.task.is_some() {
                child.request.attachments.clone_from(&attachments);
                store_new_run(tables, child, None)?;
            } else {
                self.store_with_children(tables, child, None)?;
                runs::make_siblings(tables, &attempts[0], &child.record.id)?;
            }
        }
        Ok(())
    }
}

/// It is not in the queue yet.
pub(super) fn store_new_run(
    tables: &Tables,
    run: &NewRun,
    idempotency_key: Option<&str>,
) -> StoreResult<()> {
    parts::store_run(
        tables,
        &run.record,
        &run.submitted,
        &run.request,
        &run.changes,
        idempotency_key,
    )
}

fn submitted_with(tables: &Tables, idempotency_key: Option<&str>) -> StoreResult<Option<Accepted>> {
    let Some(id) = runs::with_idempotency_key(tables, idempotency_key)? else {
        return Ok(None);
    };
    let record = runs::load(tables, &id)?;
    Ok(Some(Accepted {
        record,
        earlier_events: 0,
        was_under_way: false,
    }))
}
