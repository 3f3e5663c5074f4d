//! Gives the user's editor a folder with a run's work. What they save there becomes part of the run.

use std::path::{Path, PathBuf};

use goalpost_support::{Result, RunId, text::path_text};
use goalpost_workspace::Changes;

use crate::{
    copies::tracking,
    keep::case::Case,
    run::{FilesState, Remark, Request, Warning},
    scheduler::Scheduler,
    store::{parts, queue, runs, storage::Storage},
};

/// For a run whose work is in the user's files, that is the project.
pub fn open(storage: &Storage, scheduler: &Scheduler, id: &RunId) -> Result<PathBuf> {
    let _hold = scheduler.hold_to_decide(id, &[])?;
    let mut case = Case::load(storage, id)?;
    if case.record.decision.has_files_in(&FilesState::Present) {
        return Ok(case.request.scope.project);
    }
    case.ensure_fit_to_edit()?;
    let (editor, copies) = (storage.editor_copy_of(id), case.copies());
    let _claim = copies.claim()?;
    case.read_late_changes()?;
    if !case.changes.has_begun() {
        return Err(runs::not_begun(id));
    }
    if editor.exists() && editor.place_of(&case.request.scope.project).exists() {
        editor.catch_up(&case.changes, &case.snapshots())?;
    } else {
        // As a mounted copy, it gets no large build output.
        editor.make(
            &copies,
            &storage.copy_order(&case.request.scope, true),
            &case.changes,
        )?;
    }
    Ok(editor.place_of(&case.request.scope.project))
}

/// Makes what the user has saved a part of the run's changes. While the run works, that must wait.
pub fn take_in_edits(storage: &Storage, scheduler: &Scheduler, id: &RunId) -> Result<()> {
    let editor = storage.editor_copy_of(id);
    let is_idle = || {
        storage.store.read(|tables| {
            Ok(runs::load(tables, id)?.decision.is_open() && queue::find(tables, id)?.is_none())
        })
    };
    if !editor.exists() || !is_idle()? || !editor.has_edits()? {
        return Ok(());
    }
    let _hold = scheduler.hold_to_decide(id, &[])?;
    let mut case = Case::load(storage, id)?;
    let copies = case.copies();
    let _claim = copies.claim()?;
    case.read_late_changes()?;
    let edited = editor.catch_up(&case.changes, &case.snapshots())?;
    if case.record.decision.is_open() && !edited.ends_like(&case.changes) {
        // The run's copy is made anew from the snapshots.
        copies.set_own_aside()?;
        case.changes = edited;
        tracking::note_edit_by_hand(&mut case.record, &case.changes);
        let (snapshots, outcome) = (case.snapshots(), &mut case.record.outcome);
        tracking::list_files_and_lines(outcome, &case.changes, &snapshots, &case.request.scope)?;
        case.store(Some(Remark::EditedByHand))?;
        editor.note_taken(&case.changes)?;
    }
    Ok(())
}

/// After the run's files have changed. A failure leaves the editor with the earlier ones, and loses nothing.
pub fn show_later_work(storage: &Storage, id: &RunId) {
    let editor = storage.editor_copy_of(id);
    if editor.exists() {
        let changes = storage
            .store
            .read(|tables| parts::load::<Changes>(tables, id));
        if let Err(problem) =
            changes.and_then(|changes| editor.catch_up(&changes, &storage.snapshots_of(id)))
        {
            tracing::warn!(%problem, "cannot bring the editor's folder up to date");
        }
    }
}

/// A folder with edits that the run lacks stays, and the warning says where.
pub fn free(storage: &Storage, id: &RunId, project: &Path) -> Result<Option<Warning>> {
    let editor = storage.editor_copy_of(id);
    if !editor.exists() {
        return Ok(None);
    }
    let is_spare = || -> Result<bool> {
        let request: Request = storage.store.read(|tables| parts::load(tables, id))?;
        Ok(!editor.has_edits()? && !editor.has_work_aside(&request.scope)?)
    };
    if !is_spare().unwrap_or(false) {
        return Ok(Some(Warning::EditsLeftInEditor {
            folder: path_text(&editor.place_of(project)),
        }));
    }
    editor.free().map(|()| None)
}
