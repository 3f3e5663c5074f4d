//! Keeps an ended run, and some folders, from everybody else while it is undone, kept or deleted.

use std::{path::PathBuf, sync::Arc};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId, lock};

use crate::store::{
    bell::Topic,
    queue,
    queue::{OwnerId, State, overlap},
    runs,
    storage::Storage,
};

/// Dropping it lets go.
pub struct Hold {
    storage: Arc<Storage>,
    run: RunId,
}

impl Hold {
    /// None while another hold is in the way, which is worth waiting for.
    pub fn try_take(
        storage: &Arc<Storage>,
        owner: &OwnerId,
        run: &RunId,
        folders: &[PathBuf],
        state: State,
    ) -> Result<Option<Self>> {
        let is_taken = storage.store.write_urgently(|tables| {
            let record = runs::load(tables, run)?;
            match queue::find(tables, run)?.map(|entry| entry.state) {
                Some(State::Restoring | State::Deciding) => return Ok(false),
                // Nobody will ever start it.
                Some(State::Queued | State::Waiting(_) | State::Scheduled(_))
                    if record.is_damaged() =>
                {
                    queue::remove(tables, run)?;
                }
                Some(_) => return Err(runs::not_ended(run).into()),
                None => {}
            }
            let mut others = queue::active(tables)?;
            others.retain(|other| overlap(&other.folders, folders));
            if let Some(other) = others.iter().find(|other| other.state == State::Running) {
                return Err(folder_busy(&other.run).into());
            }
            if others.is_empty() {
                queue::add(tables, run, owner, state, folders)?;
            }
            Ok(others.is_empty())
        })?;
        if !is_taken {
            return Ok(None);
        }
        // So that the others watch this process, and notice if it is killed.
        storage.bell.ring(Topic::State);
        Ok(Some(Self {
            storage: Arc::clone(storage),
            run: run.clone(),
        }))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        lock(&self.storage.unreleased_holds).push(self.run.clone());
        if let Err(problem) = release_late(&self.storage) {
            tracing::warn!(%problem, "run {} keeps its folders for now", self.run);
            self.storage.bell.ring_here(Topic::State);
        }
    }
}

/// Releases the holds that were dropped. On a full disk that takes more than one try.
pub fn release_late(storage: &Storage) -> Result<()> {
    let mut unreleased = lock(&storage.unreleased_holds);
    while let Some(run) = unreleased.last() {
        storage
            .store
            .write_urgently(|tables| queue::remove(tables, run))?;
        unreleased.pop();
        storage.bell.ring(Topic::State);
    }
    Ok(())
}

fn folder_busy(id: &RunId) -> Problem {
    let message = phrase!("Run %{id} is working in the same folders.", id);
    Problem::conflict("folder-busy", message).hint(phrase!("Wait for it to end, or cancel it."))
}
