//! Brings a task's work into its plan, and takes it out again.

use goalpost_agents::delivery::RESOLVE_MARKERS;
use goalpost_model::plan::Stage;
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, Merge, Steps, keep::unresolved_files, some_of};

use super::board::Board;
use crate::{
    copies::{clearing, tracking},
    run::{Ending, Progress, Reason, Record, Remark, Said},
    store::{StoreResult, Tables, bell::Topic, events, events::NewEvent, parts, runs, transition},
    work::stretch::Stretch,
};

pub const MOST_TIMES_SENT_BACK: u32 = 2;

pub struct Merger<'s, 'a> {
    pub stretch: &'s mut Stretch<'a>,
    pub board: &'s mut Board,
}

impl Merger<'_, '_> {
    /// A conflict goes back to the task's agent.
    pub fn merge(&mut self, task: usize) -> Result<(), Ending> {
        let storage = &self.stretch.assignment.storage;
        let (run, id) = (self.board.tasks[task].id.clone(), self.board.id(task));
        let copies = storage.copies_of(&run);
        let _claim = copies.wait_for_claim(self.stretch.assignment.halt.stop())?;
        let (merge, unresolved) = match self.try_merging(task) {
            Ok(found) => found,
            // What is wrong with one task holds back only those that need it.
            Err(problem) if matches!(problem.code, "run-damaged" | "snapshot-damaged") => {
                return self.change(task, |tables, record| fail(tables, record, problem.into()));
            }
            Err(problem) => return Err(problem.into()),
        };

        if !unresolved.is_empty() {
            let reason = Reason::LeavesConflicts {
                files: some_of(&unresolved),
            };
            return self.change(task, |tables, record| {
                if !count_sending_back(record) {
                    return fail(tables, record, reason.into());
                }
                send_back(tables, record, RESOLVE_MARKERS)
            });
        }
        if merge.conflicts.is_empty() {
            return self.add_step(task, &merge.changes);
        }
        if self.board.state(task).stage == Stage::Withheld && self.board.has_gap() {
            self.board.put_off.insert(task);
            return Ok(());
        }
        let files = some_of(&merge.conflicts);
        self.stretch
            .journal
            .notice(Remark::TaskConflicts { id, files });
        self.change(task, |tables, record| send_back(tables, record, ""))
    }

    /// Also returns the files in which the agent has left conflict markers.
    fn try_merging(&self, task: usize) -> Result<(Merge, Vec<String>)> {
        let (storage, mut record) = (
            &self.stretch.assignment.storage,
            self.board.tasks[task].clone(),
        );
        let mut changes: Changes = storage
            .store
            .read(|tables| parts::load(tables, &record.id))?;
        tracking::read_late_changes(
            storage,
            &mut record,
            &mut changes,
            &self.stretch.request.scope,
        )?;
        let snapshots = storage.snapshots_of(&record.id);
        let merge = Merge::onto_plan(&changes, &self.stretch.changes, &snapshots)?;
        Ok((merge, unresolved_files(&changes, &snapshots)?))
    }

    /// The caller has the claim on the task's copy.
    fn add_step(&mut self, task: usize, merged: &Changes) -> Result<(), Ending> {
        let storage = &self.stretch.assignment.storage;
        let (run, id) = (self.board.tasks[task].id.clone(), self.board.id(task));
        let changes = Steps(&self.stretch.changes).with(&run, merged, &self.stretch.snapshots)?;
        let holder = self
            .stretch
            .journal
            .record
            .plan
            .as_ref()
            .and_then(|plan| plan.packages_from.clone());
        let has_packages = self.has_newest_packages(task, holder.is_some())?;

        let is_merged = self.store(
            changes,
            has_packages.then(|| run.clone()),
            |board, tables| {
                if !board.is_current(tables, task)? {
                    return Ok(false);
                }
                let mut record = runs::load(tables, &run)?;
                record.set_stage(Stage::Merged);
                record.outcome.copy_bytes = None;
                tell(tables, &record, Remark::TaskMerged { id: id.clone() }).map(|()| true)
            },
        )?;
        if !is_merged {
            return Ok(());
        }
        self.stretch.journal.notice(Remark::TaskMerged { id });
        self.board.put_off.clear();

        let mut freed = clearing::save_ignored(storage, &run).map(drop);
        if !has_packages && holder.as_ref() != Some(&run) {
            freed = freed.and_then(|()| storage.copies_of(&run).free());
        }
        if let Err(problem) = freed {
            tracing::warn!(%problem, "cannot free the copy of task {run}");
        }
        Ok(())
    }

    /// Merely running the tests writes among the packages, and must not replace what another task has installed.
    fn has_newest_packages(&self, task: usize, is_there_another: bool) -> Result<bool> {
        let (storage, run) = (&self.stretch.assignment.storage, &self.board.tasks[task].id);
        let own: Changes = storage.store.read(|tables| parts::load(tables, run))?;
        let may_have_installed = !is_there_another
            || own.needs_other_packages()
            || self.board.state(task).times_sent_back > 0;
        Ok(may_have_installed && own.has_own_packages() && storage.copies_of(run).has_own())
    }

    /// Takes out the steps from this place on. Their tasks keep their work, and are merged again in
    /// their turn. `and_first` says what else becomes of the first of them.
    pub fn take_out_from(
        &mut self,
        place: usize,
        and_first: impl FnOnce(&Tables, &mut Record) -> StoreResult<()>,
    ) -> Result<(), Ending> {
        let (storage, steps) = (
            &self.stretch.assignment.storage,
            Steps(&self.stretch.changes),
        );
        let mut handed_back = Vec::new();
        for (step, run) in steps.tasks().iter().enumerate().skip(place) {
            handed_back.push((
                run.clone(),
                steps.hand_back(step, &storage.snapshots_of(run))?,
            ));
        }
        if handed_back.is_empty() {
            return Ok(());
        }
        self.store(steps.first(place), None, |_, tables| {
            let mut and_first = Some(and_first);
            for (run, changes) in &handed_back {
                let mut record = runs::load(tables, run)?;
                record.set_stage(Stage::Withheld);
                parts::save(tables, run, changes)?;
                let remark = record.reason().map_or(Remark::Started, Remark::Reason);
                tell(tables, &record, remark)?;
                if let Some(and_first) = and_first.take() {
                    and_first(tables, &mut record)?;
                }
            }
            Ok(true)
        })?;
        Ok(())
    }

    /// Stores the plan's new files together with what becomes of its tasks, unless that returns false.
    fn store(
        &mut self,
        changes: Changes,
        packages_from: Option<RunId>,
        with_tasks: impl FnOnce(&Board, &Tables) -> StoreResult<bool>,
    ) -> Result<bool, Ending> {
        let Stretch {
            assignment,
            journal,
            request,
            snapshots,
            ..
        } = &mut *self.stretch;
        let storage = &assignment.storage;
        let mut record = journal.record.clone();
        tracking::list_files_and_lines(&mut record.outcome, &changes, snapshots, &request.scope)?;
        record.outcome.forget_judgement();
        record.outcome.is_edited_by_hand = false;
        let state = record.plan.get_or_insert_default();
        state.packages_from = packages_from.or(state.packages_from.take());

        let copies = storage.copies_of(&record.id);
        if copies.has_own() {
            let _claim = copies.wait_for_claim(assignment.halt.stop())?;
            copies.set_own_aside()?;
        }
        let is_stored = storage.store.write(|tables| {
            if !with_tasks(self.board, tables)? {
                return Ok(false);
            }
            parts::save(tables, &record.id, &changes)?;
            runs::update(tables, &record).map(|()| true)
        })?;
        if is_stored {
            journal.record = record;
            self.stretch.changes = changes;
            storage.bell.ring(Topic::Output);
        }
        Ok(is_stored)
    }

    /// It does nothing if the user has just changed the task.
    fn change(
        &self,
        task: usize,
        change: impl FnOnce(&Tables, &mut Record) -> StoreResult<()>,
    ) -> Result<(), Ending> {
        let storage = &self.stretch.assignment.storage;
        storage.store.write(|tables| {
            if self.board.is_current(tables, task)? {
                change(tables, &mut runs::load(tables, &self.board.tasks[task].id)?)?;
            }
            Ok(())
        })?;
        storage.bell.ring(Topic::Output);
        Ok(())
    }
}

/// False once it has been sent back too often.
pub fn count_sending_back(record: &mut Record) -> bool {
    record.task.as_mut().is_some_and(|task| {
        task.times_sent_back += 1;
        task.times_sent_back <= MOST_TIMES_SENT_BACK
    })
}

/// The task goes on in its own conversation, with its work on top of the plan's tip.
pub fn send_back(tables: &Tables, record: &mut Record, message: &str) -> StoreResult<()> {
    let mut progress: Progress = parts::load(tables, &record.id)?;
    progress.follow_up(&Said::from(message));
    // A cancel must not withdraw it, as it would the user's own words.
    progress.last_message_is_new = false;
    progress.wants_sync = true;
    parts::save(tables, &record.id, &progress)?;
    record.set_stage(Stage::Open);
    record.enter(Reason::AwaitsTasks.into());
    transition::store(tables, record)
}

pub fn fail(tables: &Tables, record: &mut Record, ending: Ending) -> StoreResult<()> {
    record.set_stage(Stage::Open);
    record.outcome.forget_judgement();
    record.enter(ending);
    transition::store(tables, record)
}

/// Stores a task whose stage has changed.
fn tell(tables: &Tables, record: &Record, remark: Remark) -> StoreResult<()> {
    runs::update(tables, record)?;
    events::append(
        tables,
        &record.id,
        &[NewEvent::status(record.status(), remark)],
    )
}
