//! Keeps a run's record in step with what has changed in its folders.

use goalpost_model::{copy::Workspace, run::path_in_project};
use goalpost_support::{Result, now};
use goalpost_workspace::{
    ChangedFiles, Changes, Comparison, Protection, Scope, Snapshots, some_of, take_stock,
};

use crate::{
    run::{Record, Warning, quote},
    storage::Storage,
    store::{parts, runs},
};

pub fn list_files(record: &mut Record, files: ChangedFiles) {
    record.changed_files = files.changed;
    record.trespasses = files.trespasses;
    record.files_left_out = 0;
}

/// A run can do without the figure.
pub fn count_lines(record: &mut Record, changes: &Changes, snapshots: &Snapshots) {
    let comparison = Comparison {
        changes,
        snapshots,
        since_follow_up: false,
    };
    record.diffstat = comparison.diffstat().ok();
}

/// Takes the last snapshots, and puts what they show in the record. If they cannot be taken, the
/// changes stay open for [`read_late_changes`].
///
/// `last_heard` is when the work ended, if that was a while ago.
pub fn close(
    storage: &Storage,
    record: &mut Record,
    changes: &mut Changes,
    scope: &Scope,
    last_heard: Option<i64>,
) {
    let snapshots = &storage.snapshots_of(&record.id);
    let mut failure = None;
    if changes.is_open {
        failure = changes.close(snapshots, last_heard).err();
    }
    match changes.files(snapshots, scope) {
        Ok(files) => list_files(record, files),
        Err(problem) => failure = failure.or(Some(problem)),
    }
    count_lines(record, changes, snapshots);
    if record.workspace == Workspace::Copy && failure.is_none() {
        failure = look_over_copy(storage, record, changes, scope).err();
    }
    record.can_undo = changes.can_undo();
    record.changes_unread_since = None;
    if changes.is_open {
        leave_unread(record, last_heard);
    }

    record.warnings = changes
        .warnings()
        .into_iter()
        .map(Warning::Workspace)
        .collect();
    if let Some(problem) = failure {
        let error = quote(&problem.to_string());
        record.warnings.push(Warning::ChangesIncomplete { error });
    }
    let files = some_of(&changed_though_protected(record));
    if !files.is_empty() {
        record.warnings.push(Warning::ProtectedChanged { files });
    }
    let count = record.trespasses.len();
    if count > 0 {
        record.warnings.push(Warning::Trespasses { count });
    }
}

pub fn changed_though_protected(record: &Record) -> Vec<String> {
    let Ok(protection) = Protection::new(&record.protect) else {
        return Vec::new();
    };
    let files = record.changed_files.iter();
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
    let stock = take_stock(&copies, &storage.snapshots_of(&record.id), scope, changes)?;
    record.copy_bytes = stock
        .filter(|stock| !stock.is_untouched)
        .map(|stock| stock.bytes);
    if record.copy_bytes.is_none() {
        copies.free()?;
    }
    Ok(())
}

/// The stored changes are still open. Undo will read them, and then know if there are any.
pub fn leave_unread(record: &mut Record, last_heard: Option<i64>) {
    record.changes_unread_since = Some(last_heard.unwrap_or_else(now));
    record.can_undo = record.workspace == Workspace::InPlace;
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
    let snapshots = storage.snapshots_of(&record.id);
    let last_heard = record.changes_unread_since.or(record.ended_at);
    let earlier = changes.clone();
    changes.close(&snapshots, last_heard)?;
    // Unless the agent's own work went unread, it was a shell that left them open.
    record.is_edited_by_hand |= record.workspace == Workspace::Copy
        && record.changes_unread_since.is_none()
        && !changes.ends_like(&earlier);
    close(storage, record, changes, scope, last_heard);
    storage.store.write(|tables| {
        parts::save(tables, &record.id, changes)?;
        runs::update(tables, record)
    })
}

/// For changes that have just been stored. A failure only wastes room.
pub fn drop_unneeded(changes: &Changes, snapshots: &Snapshots) {
    if let Err(problem) = changes.drop_unneeded(snapshots) {
        tracing::info!(%problem, "cannot free the snapshots that are no longer needed");
    }
}
