//! What the user can do about attempts: add one, or pick one.

use goalpost_model::{
    Problem, attempts::Contender, phrase, run::RunRequest, submission::Submission,
};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, start_like};

use super::{
    attempts::for_contender,
    planner::NewRun,
    splitting::Splitter,
    submitter::{Accepted, Submitter},
    task_desk::TaskDesk,
};
use crate::{
    copies::predecessors,
    run::{AttemptSet, Decision, Reason, Record},
    store::{
        StoreResult, Tables, attempt_sets, bell::Topic, children, mailbox, parts, queue, runs,
    },
};

pub struct AttemptDesk {
    pub(crate) submitter: Submitter,
    pub(crate) tasks: TaskDesk,
}

impl AttemptDesk {
    /// Gives a run's goal to another agent, in a copy that starts where that run did. Returns the new
    /// attempt, or for a task its plan.
    pub fn second_opinion(&self, id: &RunId, contender: &Contender) -> Result<Accepted> {
        let Submitter {
            storage, planner, ..
        } = &self.submitter;
        let (asked, parent) = storage.store.read(|tables| {
            let record = runs::load(tables, id)?;
            let parent = record
                .subject
                .attempt_of
                .as_ref()
                .map(|parent| runs::load(tables, parent))
                .transpose()?;
            Ok((record, parent))
        })?;
        asked.ensure_sound()?;
        if let Some(task) = parent.iter().chain([&asked]).find(|run| run.task.is_some()) {
            return self.tasks.start_over(task, contender);
        }
        // An attempt has its share of the limits.
        let first = asked.subject.attempts.first().unwrap_or(id);
        let (request, changes): (RunRequest, Changes) = storage
            .store
            .read(|tables| Ok((parts::load(tables, first)?, parts::load(tables, first)?)))?;
        let submission = Submission {
            effort: None,
            fallbacks: Some(Vec::new()),
            ..for_contender(&request.submission, contender)
        };
        let new_run_of = if asked.subject.drafts_plan {
            Splitter::draft
        } else {
            Splitter::one
        };
        let mut attempt = new_run_of(&Splitter(planner), &submission)?;
        if !changes.has_begun() {
            return Err(runs::not_begun(id));
        }
        let set_id = RunId::random();
        let snapshots = [&attempt.record.id, &set_id].map(|run| storage.snapshots_of(run));
        let accepted = start_like(&changes, &snapshots[0]).and_then(|start| {
            start.hold_in(&snapshots[1])?;
            attempt.changes = start;
            storage
                .store
                .write(|tables| self.add(tables, first, attempt, &set_id))
        });
        if accepted.as_ref().is_err() {
            snapshots[0].release()?;
        }
        if !accepted
            .as_ref()
            .is_ok_and(|accepted| accepted.record.parent() == Some(&set_id))
        {
            snapshots[1].release()?;
        }
        accepted.inspect(|accepted| self.submitter.announce(accepted))
    }

    /// Beside a run that is decided, or that decides itself, the attempt stands alone.
    fn add(
        &self,
        tables: &Tables,
        first: &RunId,
        mut attempt: NewRun,
        new_set: &RunId,
    ) -> StoreResult<Accepted> {
        let record = runs::load(tables, first)?;
        let set = match &record.subject.attempt_of {
            Some(set) => self.reopen(tables, runs::load(tables, set)?, &attempt)?,
            None if can_compete(&record) => {
                self.form_set(tables, &record, &attempt, new_set)?;
                Some(new_set.clone())
            }
            None => None,
        };
        attempt.record.subject.attempt_of = set;
        let mut accepted = self.submitter.insert(tables, attempt, None)?;
        runs::make_siblings(tables, first, accepted.id())?;
        predecessors::share_deleted(tables, first, accepted.id())?;
        accepted.record = runs::load(tables, accepted.id())?;
        Ok(accepted)
    }

    /// Of the first run, and of its earlier second opinions that are still open.
    fn form_set(
        &self,
        tables: &Tables,
        first: &Record,
        attempt: &NewRun,
        id: &RunId,
    ) -> StoreResult<()> {
        let mut record = Record {
            subject: first.subject.clone(),
            terms: attempt.record.terms.clone(),
            agents: first.agents.clone(),
            attempt_set: Some(AttemptSet {
                earlier_result: Some(first.id.clone()),
                ..AttemptSet::default()
            }),
            ..Record::new(id.clone())
        };
        record.subject.schedule = None;
        parts::store_run(
            tables,
            &record,
            &parts::load(tables, &first.id)?,
            &attempt.request,
            &attempt.changes,
            None,
        )?;
        for run in first.subject.siblings.iter().chain([&first.id]) {
            let sibling = runs::load(tables, run)?;
            if can_compete(&sibling) && sibling.parent().is_none() {
                children::adopt(tables, id, run)?;
            }
        }
        self.submitter
            .scheduler
            .enqueue(tables, &record, &[], &attempt.config)
    }

    /// None if the set is decided.
    fn reopen(
        &self,
        tables: &Tables,
        mut set: Record,
        attempt: &NewRun,
    ) -> StoreResult<Option<RunId>> {
        if set.decision != Decision::Open {
            return Ok(None);
        }
        if queue::find(tables, &set.id)?.is_none() {
            set.reopen_set();
            set.terms.keep = None;
            set.enter(Reason::Queued.into());
            self.submitter
                .scheduler
                .enqueue(tables, &set, &[], &attempt.config)?;
        } else if !mailbox::is_open(tables, &set.id)? {
            let message = phrase!("The attempts are just being ranked.");
            return Err(Problem::conflict("attempts-busy", message)
                .hint(phrase!("Try again in a moment."))
                .into());
        }
        Ok(Some(set.id))
    }

    /// Makes an attempt the result of its set. Returns the set.
    pub fn pick(&self, id: &RunId) -> Result<RunId> {
        let storage = &self.submitter.storage;
        let set = storage.store.write(|tables| {
            let attempt = runs::load(tables, id)?;
            let Some(set) = attempt.subject.attempt_of.clone() else {
                let message = phrase!("Run %{id} is not one of several attempts.", id);
                return Err(Problem::bad_input("run-is-no-attempt", message)
                    .hint(phrase!("`goalpost runs show` lists the attempts of a run."))
                    .into());
            };
            if queue::find(tables, &set)?.is_some() {
                return Err(runs::not_ended(&set).into());
            }
            if !attempt.decision.has_been_kept() {
                attempt.decision.ensure_open()?;
            }
            attempt_sets::pick(tables, &attempt)?;
            Ok(set)
        })?;
        storage.bell.ring(Topic::State);
        Ok(set)
    }
}

fn can_compete(run: &Record) -> bool {
    let keeps_itself =
        run.merges_at_end() || (run.terms.keep.is_some() && !run.status().is_final());
    run.decision == Decision::Open && !keeps_itself && !run.subject.drafts_plan
}
