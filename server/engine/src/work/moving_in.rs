//! Gets a run's private copy ready for a stretch of work.

use goalpost_model::{Problem, copy::Workspace, evidence::Proof};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, text::path_text};
use goalpost_workspace::{
    BranchWork, Changes, Claim, Copies, Merge, PrivateCopy, Snapshots, Steps, mark_start_on_branch,
    open_copy, predecessors_of, some_of, start_after, with_work_of_predecessors,
};

use crate::{
    boundary::Role,
    checks::check,
    clock,
    copies::{chain, predecessors, tracking},
    run::{Decision, Ending, FilesState, Reason, Remark, Request, Warning, quote},
    store::{parts, runs, storage::Storage},
    work::{journal::Journal, sandboxes::Sandboxes},
};

/// A run that starts within this time is spared a second search for repositories.
const AT_ONCE_MS: i64 = 1000;

pub struct MovingIn<'a> {
    pub storage: &'a Storage,
    pub request: &'a mut Request,
    pub journal: &'a mut Journal,
    pub changes: &'a mut Changes,
    pub stop: &'a Stop,
}

impl MovingIn<'_> {
    /// Afterwards the stored changes are open: what is written in the copy is the run's.
    pub fn open(mut self, _claim: &Claim) -> Result<PrivateCopy, Ending> {
        self.try_opening().map_err(ending_of)
    }

    fn try_opening(&mut self) -> Result<PrivateCopy> {
        let scope = &self.request.scope;
        let id = self.journal.record.id.clone();
        tracking::read_late_changes(self.storage, &mut self.journal.record, self.changes, scope)?;
        // A task that has not begun starts on the present state anyway.
        self.journal.progress.wants_sync &=
            self.journal.record.task.is_none() || self.changes.has_begun();
        if !self.journal.progress.branch_tips.is_empty() {
            self.sync_with_branch()?;
        } else if self.journal.progress.wants_sync || !self.journal.record.decision.is_open() {
            self.sync()?;
        }
        self.add_new_repositories()?;
        let snapshots = self.storage.snapshots_of(&id).stopped_by(self.stop);
        let predecessor = match self.start_on_plan(&snapshots)? {
            Some(packages) => Some(packages),
            None => self.start_on_predecessor(&snapshots)?,
        };
        let scope = &self.request.scope;
        let order = self
            .storage
            .copy_order(scope, self.journal.record.terms.mounts_copy());
        let copy = open_copy(
            &self.storage.copies_of(&id),
            predecessor.as_ref().map(|(copies, _claim)| copies),
            &snapshots,
            &order,
            self.changes,
        )?;
        if !copy.is_mounted() && self.journal.record.outcome.rounds == 0 {
            let folder = path_text(&copy.path_inside(&scope.project));
            self.journal.notice(Remark::CopyHasOwnPath { folder });
        }

        self.changes.is_open = true;
        self.journal
            .record
            .outcome
            .warnings
            .retain(Warning::outlasts_work);
        self.journal.record.outcome.is_edited_by_hand = false;
        self.journal.save_changes(self.changes)?;
        Ok(copy)
    }

    /// A new copy holds them, and no snapshot would see the agent's work there.
    fn add_new_repositories(&mut self) -> Result<()> {
        let record = &self.journal.record;
        let is_just_submitted =
            record.outcome.rounds == 0 && clock::now() - record.created_at < AT_ONCE_MS;
        let has_copy = self.storage.copies_of(&record.id).has_own();
        // A plan and its tasks must all have the same.
        let is_fixed = record.task.is_some() || (record.plan.is_some() && self.changes.has_begun());
        if is_just_submitted
            || has_copy
            || is_fixed
            || !self.request.scope.add_new_repositories()?
        {
            return Ok(());
        }
        let store = &self.storage.store;
        store.write(|tables| parts::save(tables, &record.id, &*self.request))
    }

    /// A new task starts on its plan's tip. Returns the copy with the packages that a task, a plan or an attempt needs.
    fn start_on_plan(&mut self, snapshots: &Snapshots) -> Result<Option<(Copies, Claim)>> {
        let record = &self.journal.record;
        let mut holder = record
            .plan
            .as_ref()
            .and_then(|plan| plan.packages_from.clone());
        if let Some(task) = record
            .task
            .as_ref()
            .filter(|_| !self.storage.copies_of(&record.id).has_any())
        {
            let (plan, changes, request) = self.storage.store.read(|tables| {
                let plan = runs::load(tables, &task.plan)?.plan.unwrap_or_default();
                Ok((
                    plan,
                    parts::load::<Changes>(tables, &task.plan)?,
                    parts::load::<Request>(tables, &task.plan)?,
                ))
            })?;
            if !self.changes.has_begun() {
                *self.changes = Steps(&changes).start_task(snapshots)?;
                self.request.scope = request.scope;
                self.storage
                    .store
                    .write(|tables| parts::save(tables, &record.id, &*self.request))?;
            }
            holder = changes
                .has_own_packages()
                .then(|| plan.packages_from.unwrap_or(task.plan.clone()));
        }
        if record.outcome.rounds == 0 && self.changes.has_leftovers() {
            holder = holder.or(record.subject.attempt_of.clone());
        }
        let has_copy = self.storage.copies_of(&record.id).has_own();
        let Some(holder) = holder.filter(|holder| *holder != record.id && !has_copy) else {
            return Ok(None);
        };
        let copies = self.storage.copies_of(&holder);
        let claim = copies.wait_for_claim(self.stop)?;
        Ok(Some((copies, claim)))
    }

    /// Returns the predecessor's copy, if that has ignored files to pass on.
    fn start_on_predecessor(&mut self, snapshots: &Snapshots) -> Result<Option<(Copies, Claim)>> {
        if self.changes.has_begun() {
            return Ok(None);
        }
        let record = &self.journal.record;
        let store = &self.storage.store;
        let Some((id, result)) = store.read(|tables| chain::unkept_result(tables, record))? else {
            return Ok(None);
        };
        *self.changes = start_after(&id, &result, snapshots)?;
        let run = id.to_string();
        self.journal.notice(Remark::StartsOn { run });
        if result.has_leftovers() {
            let copies = self.storage.copies_of(&id);
            let claim = copies.wait_for_claim(self.stop)?;
            return Ok(Some((copies, claim)));
        }
        Ok(None)
    }

    /// A sync with the branch that the run was kept on, in place of the project.
    fn sync_with_branch(&mut self) -> Result<()> {
        let (scope, record) = (&self.request.scope, &mut self.journal.record);
        let snapshots = self.storage.snapshots_of(&record.id).stopped_by(self.stop);
        let tips = std::mem::take(&mut self.journal.progress.branch_tips);
        self.journal.progress.wants_sync = false;
        let Some(branch) = record.decision.branch().cloned() else {
            return Ok(());
        };
        let own = BranchWork(self.changes).counted_from_branch(&snapshots)?;
        // The branch has their work too, which from now on is this run's.
        let own = with_work_of_predecessors(&own, &predecessors_of(&own));
        let merge = Merge::onto_commits(&own, &tips, &snapshots, scope)?;
        if !merge.has_project_moved_on && record.decision.is_open() {
            return Ok(());
        }
        self.storage.copies_of(&record.id).set_own_aside()?;
        let conflicts = merge.conflicts.clone();
        let mut synced = merge.into_changes(&own, &snapshots)?;
        synced.kept.clear();
        mark_start_on_branch(&mut synced);
        tracking::list_files(&mut record.outcome, synced.files(&snapshots, scope)?);
        let (earlier, name) = (record.clone(), branch.name.clone());
        record.decision = Decision::OnBranch(branch);
        record.subject.workspace = Workspace::Copy;
        if let Some(plan) = &mut record.plan {
            // Its steps are now one, which no task could make again.
            plan.edited_steps = vec![record.id.clone()];
        }
        self.journal.notice(Remark::SyncedWithBranch {
            name,
            conflicts: some_of(&conflicts),
        });
        self.journal.progress.note_sync(conflicts);
        if let Err(problem) = self.journal.save_changes(&synced) {
            self.journal.record = earlier;
            return Err(problem);
        }
        *self.changes = synced;
        Ok(())
    }

    /// Only the snapshots are merged here. The copy is then made anew from them.
    fn sync(&mut self) -> Result<()> {
        let (scope, record) = (&self.request.scope, &mut self.journal.record);
        let snapshots = self.storage.snapshots_of(&record.id).stopped_by(self.stop);
        let decision = record.decision.clone();
        let was_undone = decision.has_files_in(&FilesState::Undone);
        let own = work_to_sync(self.changes, &decision);
        let brought = predecessors::brought_along(self.storage, record, &own, false)?;
        let merge = match &record.task {
            Some(task) => {
                let plan = self
                    .storage
                    .store
                    .read(|tables| parts::load(tables, &task.plan))?;
                Merge::onto_plan(&own, &plan, &snapshots)?
            }
            None => Merge::of(
                &with_work_of_predecessors(&own, &brought),
                &snapshots,
                scope,
            )?,
        };
        // A run that merges at its end is synced unasked, and need not hear of it if nothing changed.
        let is_news =
            merge.has_project_moved_on || !merge.conflicts.is_empty() || !record.merges_at_end();
        self.journal.progress.wants_sync = false;
        if !is_news && decision.is_open() {
            return Ok(());
        }
        self.storage.copies_of(&record.id).set_own_aside()?;
        let conflicts = merge.conflicts.clone();
        let synced = merge.into_changes(&own, &snapshots)?;
        tracking::list_files(&mut record.outcome, synced.files(&snapshots, scope)?);
        if !decision.is_open() {
            record.decision = match decision.clone() {
                Decision::Branch(branch) => Decision::OnBranch(branch),
                _ => Decision::Continued {
                    branch: decision.branch().cloned(),
                    is_committed: decision.files().is_some_and(|files| files.is_committed),
                },
            };
        }
        self.journal.progress.was_undone |= was_undone;
        if is_news {
            let named = some_of(&conflicts);
            self.journal.notice(Remark::Synced { conflicts: named });
            self.journal.progress.note_sync(conflicts);
        }
        if let Err(problem) = self.journal.save_changes(&synced) {
            self.journal.record.decision = decision;
            return Err(problem);
        }
        *self.changes = synced;
        Ok(())
    }
}

/// The changes, with how much of them the user's files have.
fn work_to_sync(changes: &Changes, decision: &Decision) -> Changes {
    let mut own = changes.clone();
    match decision {
        Decision::Continued { .. } => {}
        Decision::Files(files) if files.state == FilesState::Undone => own.drop_all_work(),
        Decision::Files(_) => own.mark_merged(),
        _ => {
            own = own.whole();
            own.kept.clear();
        }
    }
    own
}

/// For a copy that could not be made.
pub fn ending_of(problem: Problem) -> Ending {
    match problem.code {
        "git-failed" | "keep-conflict" | "predecessor-changed" => {
            let error = quote(&problem.to_string());
            Reason::CopyFailed { error }.into()
        }
        _ => problem.into(),
    }
}

/// Runs the project's `setup` in a copy that needs it.
pub fn set_up(
    sandboxes: Sandboxes,
    copy: &PrivateCopy,
    journal: &mut Journal,
) -> Result<(), Ending> {
    let is_due = !copy.is_mounted() && !copy.is_set_up();
    let Some(command) = sandboxes.request.setup.clone().filter(|_| is_due) else {
        return Ok(());
    };
    journal.notice(Remark::SettingUp {
        command: command.clone(),
    });
    journal.save_events()?;
    let seconds = journal.record.terms.limits.check_seconds;
    let sandbox = sandboxes.of(Role::Setup, copy, journal)?;
    let result = check::run_to_end(
        &copy.text_inside(&command),
        Proof::Basic,
        &sandbox,
        seconds,
        sandboxes.assignment.halt.stop(),
    )
    .map_err(Problem::from)?;
    journal.take_in(sandbox.news(&result.output))?;
    if !result.has_passed() {
        let command = quote(&command);
        return Err(Ending::with_detail(
            Reason::SetupFailed { command },
            &result.output,
        ));
    }
    Ok(copy.mark_set_up().map_err(Problem::from)?)
}
