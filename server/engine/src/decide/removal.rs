//! Forgets runs, which is also how room is made on a full disk.

use std::sync::Arc;

use goalpost_model::{Phrase, copy::Review, phrase};
use goalpost_support::{Result, RunId, remove_folder};

use crate::{
    copies::{predecessors, rescue},
    keep::{editing, landing},
    preview,
    run::Warning,
    scheduler::Scheduler,
    store::{attachments, attempt_sets, bell::Topic, children, events, runs, storage::Storage},
};

pub struct Remover {
    storage: Arc<Storage>,
    scheduler: Scheduler,
}

impl Remover {
    pub(crate) fn new(storage: &Arc<Storage>, scheduler: &Scheduler) -> Self {
        Self {
            storage: Arc::clone(storage),
            scheduler: scheduler.clone(),
        }
    }

    /// Forgets an ended run with its snapshots and its copy, and returns what the user should know. Their files
    /// stay as they are.
    pub fn delete(&self, id: &RunId) -> Result<Vec<Phrase>> {
        let store = &self.storage.store;
        let record = store.read(|tables| runs::load(tables, id))?;
        record.ensure_no_task()?;
        let mut warnings = Vec::new();
        if record.attempt_set.is_some() {
            let attempts = store.read(|tables| children::of(tables, id))?;
            if let Some(busy) = attempts
                .iter()
                .chain([&record])
                .find(|run| !run.status().is_final())
            {
                return Err(runs::not_ended(&busy.id));
            }
            for attempt in &attempts {
                warnings.extend(self.delete_one(&attempt.id)?);
            }
        }
        warnings.extend(self.delete_one(id)?);
        warnings.dedup();
        let set = record
            .subject
            .attempt_of
            .map(|set| store.read(|tables| runs::load(tables, &set)))
            .transpose()?;
        if let Some(set) = set.filter(|set| {
            set.attempt_set.is_some() && set.subject.attempts.is_empty() && set.status().is_final()
        }) {
            self.delete_one(&set.id)?;
        }
        Ok(warnings)
    }

    fn delete_one(&self, id: &RunId) -> Result<Vec<Phrase>> {
        let _span = tracing::info_span!("run", %id).entered();
        let store = &self.storage.store;
        let _hold = match self.scheduler.hold(id, &[]) {
            Err(problem) if problem.code == "storage-failed" => {
                self.make_room(id)?;
                self.scheduler.hold(id, &[])?
            }
            held => held?,
        };
        let mut record = store.read(|tables| runs::load(tables, id))?;
        preview::stop(&self.storage, id)?;
        let left_in_editor = editing::free(&self.storage, id, record.subject.project.as_ref())?;
        let copies = self.storage.copies_of(id);
        let _claim = copies.claim_if_any()?;
        landing::settle(&self.storage, &mut record)?;

        let tasks = store.read(|tables| {
            let mut all = children::of(tables, id)?;
            for task in all.clone() {
                all.extend(children::of(tables, &task.id)?);
            }
            Ok(all)
        })?;
        for task in &tasks {
            let _claim = self.storage.copies_of(&task.id).claim_if_any()?;
            self.free(&task.id)?;
        }
        self.free(id)?;
        store.write_urgently(|tables| {
            predecessors::note_deletion(tables, record.clone())?;
            tasks
                .iter()
                .try_for_each(|task| runs::delete(tables, &task.id))?;
            runs::delete(tables, id)?;
            record
                .subject
                .attempt_of
                .iter()
                .try_for_each(|set| attempt_sets::catch_up(tables, set))
        })?;
        self.storage.bell.ring(Topic::Lists);
        store.shrink();
        if let Err(error) = self.storage.reserve.fill() {
            tracing::info!(%error, "cannot fill the disk reserve");
        }
        tracing::info!("deleted");
        let rescued = rescue::folders(&self.storage.home, id).into_iter();
        let mut staying: Vec<_> = rescued
            .map(|folder| Warning::EditsRescued { folder })
            .collect();
        staying.extend(left_in_editor);
        let is_saved = |warning: &&Warning| matches!(warning, Warning::IgnoredSaved { .. });
        staying.extend(record.outcome.warnings.iter().filter(is_saved).cloned());
        let mut warnings: Vec<_> = staying.iter().map(Warning::phrase).collect();
        if record.review() == Some(Review::Pending) && record.attempt_set.is_none() {
            warnings.push(phrase!(
                "The run's changes were never kept, and are gone with it."
            ));
        }
        Ok(warnings)
    }

    /// First what needs no room, since deleting rows needs some. The caller has the claim.
    fn free(&self, id: &RunId) -> Result<()> {
        self.storage.copies_of(id).free()?;
        remove_folder(&self.storage.home.conversations_of(id))?;
        attachments::free(&self.storage.home, id)?;
        let released = self.storage.snapshots_of(id).release();
        if let Err(problem) = released.and(self.storage.snapshots_of_best(id).release()) {
            tracing::warn!(%problem, "cannot free the snapshots of run {id}");
        }
        while self
            .storage
            .store
            .write_urgently(|tables| events::delete_some(tables, id))?
        {}
        Ok(())
    }

    /// With the reserve used up, not even the hold can be stored. Neither can a follow-up, so the
    /// run's snapshots can go without one.
    fn make_room(&self, id: &RunId) -> Result<()> {
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        if record.status().is_final() {
            self.storage.snapshots_of(id).release()?;
        }
        Ok(())
    }
}
