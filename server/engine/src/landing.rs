//! Writes a kept run's files into the user's folders, all or none.
//!
//! What is to be written is stored first. So whoever finds a landing unfinished can complete it.

use goalpost_model::copy::KeepAs;
use goalpost_support::Result;
use goalpost_workspace::{Changes, Direction, Restore};

use crate::{
    rescue,
    run::{Record, Remark},
    storage::Storage,
    store::{
        events::{self, NewEvent},
        parts, runs,
    },
};

/// The refusals of a restore that come before any file is touched.
pub const HARMLESS_REFUSALS: [&str; 4] = [
    "undo-conflict",
    "keep-conflict",
    "snapshot-damaged",
    "folder-gone",
];

/// The caller holds the run and its folders, and has planned the landing in `changes`.
pub fn land(storage: &Storage, record: &mut Record, changes: &mut Changes) -> Result<()> {
    record.is_landing = true;
    storage.store.write(|tables| {
        parts::save(tables, &record.id, changes)?;
        runs::update(tables, record)
    })?;
    let Err(problem) = restore(storage, record, changes, Direction::Redo) else {
        return store_as_kept(storage, record, changes);
    };
    if HARMLESS_REFUSALS.contains(&problem.code) {
        store_as_not_kept(storage, record, changes)?;
    } else {
        take_back(storage, record, changes)?;
    }
    Err(problem)
}

/// Completes a landing that was cut short, or else takes it back. The caller holds the run.
pub fn settle(storage: &Storage, record: &mut Record) -> Result<()> {
    if !record.is_landing {
        return Ok(());
    }
    tracing::info!("completing a keep that was cut short");
    let mut changes: Changes = storage
        .store
        .read(|tables| parts::load(tables, &record.id))?;
    match restore(storage, record, &mut changes, Direction::Redo) {
        Ok(()) => store_as_kept(storage, record, &changes),
        Err(_) => take_back(storage, record, &mut changes),
    }
}

fn take_back(storage: &Storage, record: &mut Record, changes: &mut Changes) -> Result<()> {
    let Err(problem) = restore(storage, record, changes, Direction::Undo) else {
        return store_as_not_kept(storage, record, changes);
    };
    // Only the user can say what is to happen to their newer edits, by a forced undo or redo.
    tracing::warn!(%problem, "a keep can neither be completed nor taken back");
    record.is_half_restored = true;
    store_as_kept(storage, record, changes)
}

fn restore(
    storage: &Storage,
    record: &Record,
    changes: &mut Changes,
    direction: Direction,
) -> Result<()> {
    let request = Restore {
        direction,
        force: false,
        is_keep: true,
        rescue_folder: rescue::next_folder(&storage.home, &record.id),
    };
    changes.restore(&storage.snapshots_of(&record.id), &request)
}

fn store_as_kept(storage: &Storage, record: &mut Record, changes: &Changes) -> Result<()> {
    record.mark_kept(KeepAs::Files);
    record.undone = false;
    let news = [NewEvent::status(record.status(), Remark::KeptAsFiles)];
    store(storage, record, changes, &news)
}

fn store_as_not_kept(storage: &Storage, record: &mut Record, changes: &mut Changes) -> Result<()> {
    changes.forget_kept_files();
    store(storage, record, changes, &[])
}

fn store(
    storage: &Storage,
    record: &mut Record,
    changes: &Changes,
    news: &[NewEvent],
) -> Result<()> {
    record.is_landing = false;
    record.can_undo = changes.can_undo();
    storage.store.write_urgently(|tables| {
        parts::save(tables, &record.id, changes)?;
        runs::update(tables, record)?;
        events::append(tables, &record.id, news)
    })
}
