//! Moves the queue on: ends the waits that are over, and starts what may start.

use goalpost_support::RunId;

use super::order;
use crate::{
    clock,
    copies::chain,
    run::{Reason, Record, Request},
    store::{
        StoreResult, Tables, parts, queue,
        queue::{Entry, OwnerId, State},
        runs, transition, waits,
    },
};

pub struct Advance<'a> {
    pub owner: &'a OwnerId,
    /// Whether the owner may touch this run now.
    pub is_free: &'a dyn Fn(&Entry) -> bool,
    pub places_for: &'a dyn Fn(&RunId) -> usize,
}

impl Advance<'_> {
    /// Returns the runs whose state has changed.
    pub fn carry_out(&self, tables: &Tables) -> StoreResult<Vec<Record>> {
        let mut changed = Vec::new();
        for entry in waits::due(tables, self.owner, clock::now())? {
            if (self.is_free)(&entry) && !entry.is_cancelled {
                changed.push(end_wait(tables, &entry)?);
            }
        }

        let front = queue::front(tables, 1)?;
        let is_candidate = |entry: &&Entry| entry.state == State::Queued && (self.is_free)(entry);
        let first = front.iter().find(is_candidate);
        let places = first.map_or(0, |first| (self.places_for)(&first.run));
        for entry in order::startable(&front, places) {
            if (self.is_free)(entry) {
                let mut record = runs::load(tables, &entry.run)?;
                record.start_running();
                changed.retain(|other| other.id != entry.run);
                changed.push(record);
            }
        }
        for record in &changed {
            transition::store(tables, record)?;
        }
        Ok(changed)
    }
}

/// Gives the run in its next state, which is yet to be stored.
pub fn end_wait(tables: &Tables, entry: &Entry) -> StoreResult<Record> {
    let mut record = runs::load(tables, &entry.run)?;
    if let Some(hindrance) = chain::hindrance(tables, &record)? {
        record.enter(hindrance);
        return Ok(record);
    }
    // A request that is damaged is found out when the run starts.
    if matches!(entry.state, State::Scheduled(_))
        && let Ok(request) = parts::load::<Request>(tables, &entry.run)
        && let folders = request.folders_to_hold(record.subject.workspace)
        && !folders.is_empty()
    {
        queue::join_line(tables, &entry.run, &folders)?;
    }
    queue::set_state(tables, &entry.run, State::Queued)?;
    record.enter(Reason::Queued.into());
    Ok(record)
}
