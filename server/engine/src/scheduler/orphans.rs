//! Sees to it that every run reaches a final state, also after its process has crashed.

use goalpost_support::{Result, RunId};
use goalpost_workspace::Changes;

use super::{keepers::Keepers, owners::Owners};
use crate::{
    copies::{clearing, rescue, tracking},
    keep::{at_end, landing},
    run::{FilesState, Reason, Record, Remark, Request},
    store::{
        bell::Topic,
        events,
        events::NewEvent,
        parts, queue,
        queue::{Entry, OwnerId, State, SubmittedBy},
        runs,
        storage::Storage,
        transition,
    },
};

/// A run may be what brings Goalpost down.
const MOST_RESTARTS: u32 = 3;

/// Frees the runs of those `suspects` that have ended. Ends the runs without an owner that are
/// cancelled or cannot go on, and leaves the others in the queue for a keeper to adopt.
pub fn settle(
    storage: &Storage,
    owners: &Owners,
    keepers: &Keepers,
    suspects: &[OwnerId],
) -> Result<()> {
    for owner in suspects {
        if !owners.is_alive(owner) {
            owners.wait_for_sweep(owner);
            tracing::info!(%owner, "a Goalpost has ended and left runs behind");
            storage
                .store
                .write_urgently(|tables| queue::disown(tables, owner))?;
            storage.bell.ring(Topic::State);
        }
    }
    let entries = storage
        .store
        .read(|tables| Ok([queue::active(tables)?, queue::cancelled(tables)?].concat()))?;
    for orphan in entries.iter().filter(|entry| entry.owner.is_none()) {
        let _span = tracing::info_span!("run", id = %orphan.run).entered();
        if orphan.state == State::Restoring {
            end_restoring(storage, orphan)?;
        } else if orphan.state == State::Deciding {
            end_deciding(storage, &owners.own()?.id, orphan)?;
        } else if let Some((entry, record)) = claim(storage, &owners.own()?.id, &orphan.run)? {
            let is_awaited = entry.origin == SubmittedBy::Terminal && !keepers.has_server();
            end_run(storage, &entry, record, is_awaited);
        }
    }
    Ok(())
}

/// None if another process was quicker.
fn claim(storage: &Storage, owner: &OwnerId, run: &RunId) -> Result<Option<(Entry, Record)>> {
    storage.store.write_urgently(|tables| {
        let Some(entry) = queue::find(tables, run)? else {
            return Ok(None);
        };
        let needs_ending = entry.state == State::Running || entry.is_cancelled;
        if entry.owner.is_some() || !needs_ending {
            return Ok(None);
        }
        queue::set_owner(tables, run, owner)?;
        if !entry.state.is_active() {
            // Or this process's dispatcher would end it a second time.
            queue::set_state(tables, run, State::Running)?;
        }
        Ok(Some((entry, runs::load(tables, run)?)))
    })
}

fn end_restoring(storage: &Storage, orphan: &Entry) -> Result<()> {
    let id = &orphan.run;
    storage.store.write_urgently(|tables| {
        if queue::find(tables, id)?.as_ref() != Some(orphan) {
            // Another process was quicker.
            return Ok(());
        }
        let mut record = runs::load(tables, id)?;
        if !orphan.folders.is_empty() {
            record.decision.set_files_state(FilesState::HalfRestored);
        }
        record.outcome.rescued_edits = rescue::folders(&storage.home, id);
        runs::update(tables, &record)?;
        queue::remove(tables, id)
    })?;
    storage.bell.ring(Topic::State);
    Ok(())
}

/// A keep that had begun to write the user's files is completed.
fn end_deciding(storage: &Storage, owner: &OwnerId, orphan: &Entry) -> Result<()> {
    let id = &orphan.run;
    let claimed = storage.store.write_urgently(|tables| {
        if queue::find(tables, id)?.as_ref() != Some(orphan) {
            return Ok(None);
        }
        queue::set_owner(tables, id, owner)?;
        runs::load(tables, id).map(Some)
    })?;
    let Some(mut record) = claimed else {
        return Ok(());
    };
    let settled = landing::settle(storage, &mut record);
    storage
        .store
        .write_urgently(|tables| queue::remove(tables, id))?;
    storage.bell.ring(Topic::State);
    settled.and_then(|()| clearing::clear_abandoned(storage))
}

/// A run `is_awaited` if its user sat before it, and no server is there to carry it on.
fn end_run(storage: &Storage, entry: &Entry, mut record: Record, is_awaited: bool) {
    if entry.state == State::Running
        && let Err(problem) = read_changes(storage, &mut record)
    {
        tracing::info!(%problem, "cannot read the changes of a run that crashed");
        record.outcome.has_unread_changes = true;
    }
    let reason = if entry.is_cancelled {
        Reason::Cancelled
    } else if is_awaited || record.merges_at_end() || !record.decision.is_open() {
        Reason::Interrupted
    } else if record.outcome.restarts >= MOST_RESTARTS {
        let times = record.outcome.restarts + 1;
        Reason::CrashedOften { times }
    } else if queue_again(storage, record.clone()).is_ok() {
        return;
    } else {
        Reason::Interrupted
    };
    at_end::enter(storage, &mut record, reason.into(), None);
    transition::store_ending(storage, &record);
}

fn queue_again(storage: &Storage, mut record: Record) -> Result<()> {
    record.outcome.restarts += 1;
    record.enter(Reason::Restarting.into());
    storage.store.write_urgently(|tables| {
        events::append(
            tables,
            &record.id,
            &[NewEvent::notice(Remark::GoesOnAfterCrash)],
        )?;
        transition::store(tables, &record)?;
        queue::let_go(tables, &record.id)
    })?;
    tracing::info!(record.outcome.restarts, "the run goes on after a crash");
    storage.bell.ring(Topic::State);
    Ok(())
}

fn read_changes(storage: &Storage, record: &mut Record) -> Result<()> {
    let id = record.id.clone();
    let request: Request = storage.store.read(|tables| parts::load(tables, &id))?;
    let mut changes: Changes = storage.store.read(|tables| parts::load(tables, &id))?;
    let copies = storage.copies_of(&id);
    let _claim = copies.claim_if_any()?;
    if !changes.is_open {
        copies.free_unfinished()?;
        // The crash came before the first snapshots or after the last, so the record is right.
        return Ok(());
    }
    let snapshots = storage.snapshots_of(&id);
    tracking::close(storage, record, &mut changes, &request.scope);
    storage.store.write(|tables| {
        parts::save(tables, &id, &changes)?;
        runs::update(tables, record)
    })?;
    tracking::drop_unneeded(&changes, &snapshots);
    Ok(())
}
