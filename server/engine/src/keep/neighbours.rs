//! The other kept runs that changed the same files. An undo or redo may take their lines out too, or
//! bring them back, and their state must then say so.

use std::{collections::BTreeSet, path::PathBuf};

use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, Restored, find_missing};

use crate::{
    run::{FilesState, Record, Remark},
    store::{
        events::{self, NewEvent},
        parts, queue, runs,
        storage::Storage,
    },
};

/// Each must be compared with the files twice, so only the newest are.
const MOST_NEIGHBOURS: usize = 30;

pub struct Neighbours<'a> {
    storage: &'a Storage,
    /// Each with the files that lacked its lines before.
    runs: Vec<(RunId, BTreeSet<PathBuf>)>,
}

impl<'a> Neighbours<'a> {
    pub fn of(storage: &'a Storage, run: &Record) -> Result<Self> {
        let mut others = storage
            .store
            .read(|tables| runs::kept_as_files(tables, &run.subject.project))?;
        // Of the runs that came along with one, only their own records list the files.
        let has_brought = |run: &Record| {
            run.decision
                .files()
                .is_some_and(|files| !files.brought.is_empty())
        };
        let own: BTreeSet<_> = run.outcome.changed_files.iter().collect();
        others.retain(|other| {
            let shares_file = other
                .outcome
                .changed_files
                .iter()
                .any(|file| own.contains(file));
            other.id != run.id
                && !other.decision.has_files_in(&FilesState::Undone)
                && (shares_file || has_brought(run) || has_brought(other))
        });
        let newest = others.into_iter().take(MOST_NEIGHBOURS);
        let lacking =
            |other: Record| Some((other.id.clone(), lacking_files(storage, &other.id).ok()?));
        let runs = newest.filter_map(lacking).collect();
        Ok(Self { storage, runs })
    }

    /// After the files of the run `by` were restored.
    pub fn tell_of(&self, by: &RunId, restored: &Restored) {
        for (id, lacked) in self.runs.iter().filter(|_| restored.has_written) {
            if let Err(problem) = self.update(id, lacked, by, &restored.overwritten) {
                tracing::warn!(%problem, "cannot tell whether the changes of run {id} are still there");
            }
        }
    }

    fn update(
        &self,
        id: &RunId,
        lacked: &BTreeSet<PathBuf>,
        by: &RunId,
        overwritten: &BTreeSet<PathBuf>,
    ) -> Result<()> {
        let lacks = lacking_files(self.storage, id)?;
        let has_lost = !lacks.is_subset(lacked) || !lacks.is_disjoint(overwritten);
        self.storage.store.write(|tables| {
            let mut record = runs::load(tables, id)?;
            let overwritten = FilesState::Overwritten { by: by.clone() };
            let (state, remark) = if queue::find(tables, id)?.is_some() {
                return Ok(());
            } else if has_lost && record.decision.has_files_in(&FilesState::Present) {
                (overwritten, Remark::Overwritten { by: by.to_string() })
            } else if lacks.is_empty() && record.decision.is_undone() {
                (FilesState::Present, Remark::Redone)
            } else {
                return Ok(());
            };
            record.decision.set_files_state(state);
            runs::update(tables, &record)?;
            events::append(tables, id, &[NewEvent::status(record.status(), remark)])
        })
    }
}

fn lacking_files(storage: &Storage, id: &RunId) -> Result<BTreeSet<PathBuf>> {
    let changes: Changes = storage.store.read(|tables| parts::load(tables, id))?;
    let missing = find_missing(&changes.kept, &storage.snapshots_of(id))?;
    Ok(&missing.absent | &missing.overlapped)
}
