//! Frees the copies that are no longer needed.

use std::path::Path;

use goalpost_support::{Result, RunId, text};
use goalpost_workspace::{Changes, save_new_sources, some_of};

use super::rescue;
use crate::{
    run::{Decision, Record, Request, Warning},
    store::{StoreResult, Tables, parts, queue, runs, storage::Storage},
};

/// Saves the ignored files that only the copy has, and returns the stored warning that tells of them.
/// The caller has the claim.
pub fn free_kept(storage: &Storage, id: &RunId) -> Result<Option<Warning>> {
    let warning = save_ignored(storage, id)?;
    storage.copies_of(id).free()?;
    Ok(warning)
}

/// The same, for a copy that stays.
pub fn save_ignored(storage: &Storage, id: &RunId) -> Result<Option<Warning>> {
    let copies = storage.copies_of(id);
    let (record, request, changes) = storage.store.read(|tables| {
        let request: Request = parts::load(tables, id)?;
        let changes: Changes = parts::load(tables, id)?;
        Ok((runs::load(tables, id)?, request, changes))
    })?;
    let named = record.outcome.evidence.unwrap_or_default().changed_tests;
    let project = Path::new(&record.subject.project);
    let needed: Vec<_> = named.iter().map(|name| project.join(name)).collect();
    let folder = rescue::folder_for_ignored(&storage.home, id);
    let saved = save_new_sources(&copies, &changes, &request.scope, &needed, &folder)?;
    let warning = (!saved.is_empty()).then(|| Warning::IgnoredSaved {
        files: some_of(&saved),
        folder: text::path_text(&folder),
    });
    if let Some(warning) = &warning {
        storage.store.write_urgently(|tables| {
            let mut record = runs::load(tables, id)?;
            record.outcome.warnings.push(warning.clone());
            runs::update(tables, &record)
        })?;
    }
    Ok(warning)
}

/// Frees the copies of decided runs, and the throwaway ones that a killed process has left.
pub fn clear_abandoned(storage: &Storage) -> Result<()> {
    for entry in fs_err::read_dir(&storage.copies)? {
        let id = RunId::from(text::file_name(&entry?.path()).as_str());
        let copies = storage.copies_of(&id);
        let decision = || {
            storage.store.read(|tables| {
                let decision = decision_for_copy(tables, &id)?;
                let is_idle = queue::find(tables, &id)?.is_none() && !decision.is_landing();
                Ok(is_idle.then_some(decision))
            })
        };
        if decision()?.is_none_or(|decision| decision.is_open() && !copies.has_trial()) {
            continue;
        }
        // Whoever has the claim is at work on them.
        let Ok(_claim) = copies.claim() else { continue };
        match decision()? {
            None => {}
            Some(decision) if decision.is_open() => copies.free_trial()?,
            Some(Decision::Discarded) => copies.free()?,
            Some(_) => drop(free_kept(storage, &id)?),
        }
    }
    Ok(())
}

/// A task's copy is needed for as long as its plan can go on.
fn decision_for_copy(tables: &Tables, id: &RunId) -> StoreResult<Decision> {
    match runs::find(tables, id)? {
        Some(Record {
            task: Some(task), ..
        }) => decision_for_copy(tables, &task.plan),
        Some(run) => Ok(run.decision),
        None => Ok(Decision::Discarded),
    }
}
