//! Keeps an ended run, and some folders, from everybody else while it is undone or deleted.

use std::{path::PathBuf, sync::Arc};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId};

use super::order::overlap;
use crate::{
    bell::Topic,
    storage::Storage,
    store::{
        queue::{self, OwnerId, State},
        runs,
    },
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
    ) -> Result<Option<Self>> {
        let is_taken = storage.store.write_urgently(|tables| {
            let record = runs::load(tables, run)?;
            match queue::find(tables, run)?.map(|entry| entry.state) {
                Some(State::Restoring) => return Ok(false),
                // Nobody will ever start it.
                Some(State::Queued | State::Waiting(_)) if record.is_damaged() => {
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
                queue::add(tables, run, owner, State::Restoring, folders)?;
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
        let store = &self.storage.store;
        if let Err(problem) = store.write_urgently(|tables| queue::remove(tables, &self.run)) {
            tracing::error!(%problem, "run {} keeps its folders until Goalpost ends", self.run);
        }
        self.storage.bell.ring(Topic::State);
    }
}

fn folder_busy(id: &RunId) -> Problem {
    let message = phrase!("Run %{id} is working in the same folders.", id);
    Problem::conflict("folder-busy", message).hint(phrase!("Wait for it to end, or cancel it."))
}
