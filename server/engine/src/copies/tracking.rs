//! Keeps a run's record in step with what has changed in its folders.

use goalpost_model::run::path_in_project;
use goalpost_support::Result;
use goalpost_workspace::{
    ChangedFiles, Changes, Comparison, Protection, Scope, Snapshots, Steps, inspect_copy,
    put_back_uncommitted_work, some_of,
};

use crate::{
    run::{Outcome, Record, Warning, quote},
    store::{attachments, parts, runs, storage::Storage},
};

pub fn list_files(outcome: &mut Outcome, files: ChangedFiles) {
    outcome.changed_files = files.changed;
    outcome.trespasses = files.trespasses;
    outcome.files_left_out = 0;
}

pub fn list_files_and_lines(
    outcome: &mut Outcome,
    changes: &Changes,
    snapshots: &Snapshots,
    scope: &Scope,
) -> Result<()> {
    count_lines(outcome, changes, snapshots);
    list_files(outcome, changes.files(snapshots, scope)?);
    Ok(())
}

/// A run can do without the figure.
fn count_lines(outcome: &mut Outcome, changes: &Changes, snapshots: &Snapshots) {
    let comparison = Comparison {
        changes,
        snapshots,
        since_follow_up: false,
    };
    outcome.diffstat = comparison.diffstat().ok();
}

fn take_last_snapshots(storage: &Storage, record: &Record, changes: &mut Changes) -> Result<()> {
    let snapshots = &storage.snapshots_of(&record.id);
    put_back_uncommitted_work(&storage.copies_of(&record.id), snapshots, changes)?;
    changes.close(snapshots)
}

/// Takes the last snapshots, and puts what they show in the record. If they cannot be taken, the
/// changes stay open for [`read_late_changes`].
pub fn close(storage: &Storage, record: &mut Record, changes: &mut Changes, scope: &Scope) {
    let snapshots = &storage.snapshots_of(&record.id);
    let mut failure = None;
    if changes.is_open {
        failure = take_last_snapshots(storage, record, changes).err();
    }
    failure =
        failure.or(list_files_and_lines(&mut record.outcome, changes, snapshots, scope).err());
    if failure.is_none() {
        failure = look_over_copy(storage, record, changes, scope).err();
    }
    record.outcome.has_unread_changes = changes.is_open;

    let files = some_of(&changed_though_protected(record));
    let count = record.outcome.trespasses.len();
    let warnings = &mut record.outcome.warnings;
    warnings.retain(Warning::outlasts_work);
    warnings.extend(changes.warnings().into_iter().map(Warning::Workspace));
    if let Some(problem) = failure {
        let error = quote(&problem.to_string());
        warnings.push(Warning::ChangesIncomplete { error });
    }
    if !files.is_empty() {
        warnings.push(Warning::ProtectedChanged { files });
    }
    if count > 0 {
        warnings.push(Warning::Trespasses { count });
    }
}

pub fn changed_though_protected(record: &Record) -> Vec<String> {
    let Ok(protection) = Protection::new(&record.terms.protect) else {
        return Vec::new();
    };
    let files = record.outcome.changed_files.iter();
    let names = files.map(|file| path_in_project(&file.repository, &file.path));
    names.filter(|name| protection.covers(name)).collect()
}

/// A copy in which nothing was written is freed. It can be made again as it was.
fn look_over_copy(
    storage: &Storage,
    record: &mut Record,
    changes: &mut Changes,
    scope: &Scope,
) -> Result<()> {
    let copies = storage.copies_of(&record.id);
    let found = inspect_copy(&copies, &storage.snapshots_of(&record.id), scope, changes)?;
    if let Some(found) = &found {
        attachments::keep_pictures(
            &storage.home,
            &record.id,
            &found.pictures,
            &mut record.outcome.pictures,
        );
    }
    record.outcome.copy_bytes = found
        .filter(|found| !found.is_untouched)
        .map(|found| found.bytes);
    if record.outcome.copy_bytes.is_none() {
        copies.free()?;
    }
    Ok(())
}

/// Catches up on changes that could not be read when the work ended, as on a full disk.
pub fn read_late_changes(
    storage: &Storage,
    record: &mut Record,
    changes: &mut Changes,
    scope: &Scope,
) -> Result<()> {
    if !changes.is_open {
        return Ok(());
    }
    let earlier = changes.clone();
    take_last_snapshots(storage, record, changes)?;
    // Unless the agent's own work went unread, it was a shell that left them open.
    if !record.outcome.has_unread_changes && !changes.ends_like(&earlier) {
        note_edit_by_hand(record, changes);
    }
    close(storage, record, changes, scope);
    storage.store.write(|tables| {
        parts::save(tables, &record.id, changes)?;
        runs::update(tables, record)
    })
}

pub fn note_edit_by_hand(record: &mut Record, changes: &Changes) {
    record.outcome.note_edit_by_hand();
    if let Some(plan) = &mut record.plan {
        plan.edited_steps
            .push(Steps(changes).tasks().last().unwrap_or(&record.id).clone());
    }
}

/// For changes that have just been stored. A failure only wastes room.
pub fn drop_unneeded(changes: &Changes, snapshots: &Snapshots) {
    if let Err(problem) = changes.drop_unneeded(snapshots) {
        tracing::info!(%problem, "cannot free the snapshots that are no longer needed");
    }
}
