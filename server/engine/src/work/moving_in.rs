//! Gets a run's private copy ready for a stretch of work.

use goalpost_model::{Problem, evidence::Proof};
use goalpost_sandbox::{Stop, boundary::Launcher};
use goalpost_support::{Result, text::path_text};
use goalpost_workspace::{
    Changes, Claim, Copies, Merge, PrivateCopy, Snapshots, open_copy, some_of, start_after,
    with_work_of_predecessors,
};

use crate::{
    chain, check, copying,
    journal::Journal,
    run::{Outcome, Plan, Reason, Remark, quote},
    storage::Storage,
    tracking,
};

pub struct MovingIn<'a> {
    pub storage: &'a Storage,
    pub plan: &'a Plan,
    pub journal: &'a mut Journal,
    pub changes: &'a mut Changes,
    pub stop: &'a Stop,
}

impl MovingIn<'_> {
    /// Afterwards the stored changes are open: what is written in the copy is the run's.
    pub fn open(mut self, _claim: &Claim) -> Result<PrivateCopy, Outcome> {
        self.try_opening().map_err(outcome_of)
    }

    fn try_opening(&mut self) -> Result<PrivateCopy> {
        let scope = &self.plan.scope;
        let id = self.journal.record.id.clone();
        tracking::read_late_changes(self.storage, &mut self.journal.record, self.changes, scope)?;
        if self.journal.progress.wants_sync {
            self.sync()?;
        }
        let snapshots = self.storage.snapshots_of(&id).stopped_by(self.stop);
        let order = copying::order(self.storage, scope, self.journal.record.boundary);
        let predecessor = self.start_on_predecessor(&snapshots)?;
        let copy = open_copy(
            &self.storage.copies_of(&id),
            predecessor.as_ref().map(|(copies, _claim)| copies),
            &snapshots,
            &order,
            self.changes,
        )?;
        if !copy.is_mounted() && self.journal.record.rounds == 0 {
            let folder = path_text(&copy.path_inside(&scope.project));
            self.journal.notice(Remark::CopyHasOwnPath { folder });
        }

        self.changes.is_open = true;
        self.journal.record.warnings.clear();
        self.journal.record.is_edited_by_hand = false;
        self.journal.save_changes(self.changes)?;
        Ok(copy)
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

    /// Only the snapshots are merged here. The copy is then made anew from them.
    fn sync(&mut self) -> Result<()> {
        let id = &self.journal.record.id;
        let snapshots = self.storage.snapshots_of(id).stopped_by(self.stop);
        let store = &self.storage.store;
        let unkept = store.read(|tables| chain::unkept_predecessors(tables, self.changes))?;
        let whole = with_work_of_predecessors(self.changes, &unkept);
        let merge = Merge::of(&whole, &snapshots, &self.plan.scope)?;
        self.storage.copies_of(id).set_own_aside()?;
        tracking::list_files(
            &mut self.journal.record,
            merge.changes.files(&snapshots, &self.plan.scope)?,
        );
        self.journal.notice(Remark::Synced {
            conflicts: some_of(&merge.conflicts),
        });
        self.journal.progress.note_sync(merge.conflicts);
        self.journal.save_changes(&merge.changes)?;
        *self.changes = merge.changes;
        Ok(())
    }
}

/// For a copy that could not be made.
pub fn outcome_of(problem: Problem) -> Outcome {
    match problem.code {
        "git-failed" | "keep-conflict" => {
            let error = quote(&problem.to_string());
            Reason::CopyFailed { error }.into()
        }
        _ => problem.into(),
    }
}

/// Runs the project's `setup` in a copy that needs it.
pub fn set_up(
    plan: &Plan,
    copy: &PrivateCopy,
    launcher: &Launcher,
    journal: &mut Journal,
    stop: &Stop,
) -> Result<(), Outcome> {
    let is_due = !copy.is_mounted() && !copy.is_set_up();
    let Some(command) = plan.setup.clone().filter(|_| is_due) else {
        return Ok(());
    };
    journal.notice(Remark::SettingUp {
        command: command.clone(),
    });
    journal.save_events()?;
    let seconds = journal.record.limits.check_seconds;
    let result = check::run_to_end(
        &copy.text_inside(&command),
        Proof::Basic,
        launcher,
        seconds,
        stop,
    )
    .map_err(Problem::from)?;
    if !result.has_passed() {
        let command = quote(&command);
        return Err(Outcome::with_detail(
            Reason::SetupFailed { command },
            &result.output,
        ));
    }
    Ok(copy.mark_set_up().map_err(Problem::from)?)
}
