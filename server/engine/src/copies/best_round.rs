//! The files that a run goes back to while it searches for a better number.

use goalpost_model::metric::RoundFault;
use goalpost_support::{Result, RunId};
use goalpost_workspace::Changes;
use serde::{Deserialize, Serialize};

use super::tracking;
use crate::{
    run::{Next, Progress, Record, Request},
    store::{
        parts::{self, Part},
        runs,
        storage::Storage,
    },
};

/// It is stored only until the run ends.
#[derive(Serialize, Deserialize)]
pub struct BestRound(pub Changes);

impl Part for BestRound {
    const NAME: &str = "best-round";
}

pub fn find(storage: &Storage, id: &RunId) -> Result<Option<Changes>> {
    storage.store.read(|tables| {
        Ok(parts::load(tables, id)
            .ok()
            .map(|BestRound(changes)| changes))
    })
}

/// However a run ends, its result is its best round. The caller stores the record.
pub fn go_back_at_end(storage: &Storage, record: &mut Record) -> Result<()> {
    let id = record.id.clone();
    let Some(best) = find(storage, &id)? else {
        return Ok(());
    };
    let copies = storage.copies_of(&id);
    let _claim = copies.claim_if_any()?;
    let (request, mut changes, mut progress): (Request, Changes, Progress) =
        storage.store.read(|tables| {
            Ok((
                parts::load(tables, &id)?,
                parts::load(tables, &id)?,
                parts::load(tables, &id)?,
            ))
        })?;
    tracking::read_late_changes(storage, record, &mut changes, &request.scope)?;
    if !changes.ends_like(&best) {
        let snapshots = storage.snapshots_of(&id);
        best.hold_in(&snapshots)?;
        copies.set_own_aside()?;
        changes.go_back_to(&best);
        tracking::list_files_and_lines(&mut record.outcome, &changes, &snapshots, &request.scope)?;
        record.outcome.forget_judgement();
        record
            .outcome
            .note_failed_round(RoundFault::Unfinished, String::new());
        progress.next = Next::Improve {
            news: "Your last round was cut short, and its changes were taken back.".to_owned(),
        };
    }
    progress.search.has_best = false;
    storage.store.write_urgently(|tables| {
        parts::save(tables, &id, &changes)?;
        parts::save(tables, &id, &progress)?;
        parts::remove::<BestRound>(tables, &id)?;
        runs::update(tables, record)
    })?;
    storage.snapshots_of_best(&id).release()
}
