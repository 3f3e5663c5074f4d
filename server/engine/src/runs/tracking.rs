//! Keeps a run's record in step with what has changed in its folders.

use goalpost_model::{Phrase, phrase, scope::Access};

use super::owned::OwnedRun;
use crate::{
    Result,
    bell::Topic,
    changes::{Changes, Keeper},
    text::path_text,
};

/// After a crash, a file written this long after the run's last event is taken for the user's.
const UNHEARD_WORK_MS: i64 = 10_000;

impl OwnedRun {
    pub fn keeper(&self) -> Keeper {
        Keeper::new(&self.engine.home, &self.record.id)
    }

    pub fn take_first_snapshots(&mut self) -> Result<()> {
        if self.changes.is_open {
            self.update_changes()?;
        }
        // After an undo, nothing of the earlier work is left to join.
        let earlier = if self.record.undone {
            Changes::default()
        } else {
            self.changes.clone()
        };
        self.changes = Changes::begin(
            &self.keeper(),
            &self.plan.scope,
            self.record.boundary,
            earlier,
        )?;
        self.record.undone = false;
        self.record.untracked_folders = self
            .changes
            .untracked
            .iter()
            .map(|folder| path_text(folder))
            .collect();
        self.save_with(Topic::Output, |run, tables| {
            tables.save_part(&run.record.id, &run.changes)
        })
    }

    pub fn update_changes(&mut self) -> Result<()> {
        let (keeper, scope) = (&self.keeper(), &self.plan.scope);
        let updated = self.changes.update(keeper);
        (self.record.changed_files, self.record.trespasses) = (
            self.changes.files(keeper, scope, Access::Write)?,
            self.changes.files(keeper, scope, Access::Read)?,
        );
        self.record.files_left_out = 0;
        self.record.can_undo = self.changes.can_undo();
        updated
    }

    /// Reads the changes a last time, and returns what the user should be warned of. If they cannot be read,
    /// they stay open for another try.
    pub fn close_changes(&mut self) -> Vec<Phrase> {
        let mut updated = self.update_changes();
        // Without a clock, this process was not there when the work ended.
        if let Some(last_heard) = self
            .record
            .running_since
            .or(self.record.ended_at)
            .filter(|_| self.clock.is_none())
        {
            updated = updated.and(
                self.changes
                    .contest_newer_than(&self.keeper(), last_heard + UNHEARD_WORK_MS),
            );
        }
        self.changes.is_open = updated.is_err();
        self.record.can_undo |= updated.is_err();
        let (mut warnings, count) = (self.changes.warnings(), self.record.trespasses.len());
        let incomplete = phrase!("The list of changes may be incomplete: %{problem}");
        warnings.extend(
            updated
                .err()
                .map(|problem| incomplete.with("problem", problem.message)),
        );
        warnings.extend(
            (count > 0)
                .then(|| phrase!("Files changed in read-only repositories: %{count}", count)),
        );
        warnings
    }

    /// Catches up on changes that could not be read when the run ended, as on a full disk.
    pub fn read_late_changes(&mut self) -> Result<()> {
        if self.changes.is_open {
            self.update_changes()?;
            let warnings = self.close_changes();
            self.record
                .reason
                .iter_mut()
                .for_each(|reason| reason.warnings.clone_from(&warnings));
            self.save_state()?;
        }
        Ok(())
    }
}
