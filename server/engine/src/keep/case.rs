//! A run that nobody else can touch while a decision about it is carried out.

use goalpost_model::{Problem, plan::Stage};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{
    Changes, Copies, CopyOrder, Snapshots,
    keep::{BranchName, unresolved_files},
};

use super::{editing, refusal::KeepRefusal};
use crate::{
    boundary::{Machine, RunBoundary, ensure_enforceable},
    copies::{clearing, tracking},
    run::{Branch, Record, Remark, Request, State},
    store::{
        bell::Topic,
        events::{self, NewEvent},
        parts, runs,
        storage::Storage,
    },
};

pub struct Case<'a> {
    pub storage: &'a Storage,
    pub record: Record,
    pub request: Request,
    pub changes: Changes,
    /// Of a run that is kept at its end: what is stored as its state, until the keep is over.
    pub state_for_now: Option<State>,
}

impl<'a> Case<'a> {
    pub fn load(storage: &'a Storage, id: &RunId) -> Result<Self> {
        Self::of(
            storage,
            storage.store.read(|tables| runs::load(tables, id))?,
        )
    }

    pub fn of(storage: &'a Storage, record: Record) -> Result<Self> {
        record.ensure_sound()?;
        let id = &record.id;
        let (request, changes) = storage
            .store
            .read(|tables| Ok((parts::load(tables, id)?, parts::load(tables, id)?)))?;
        Ok(Self::with(storage, record, request, changes))
    }

    pub fn with(storage: &'a Storage, record: Record, request: Request, changes: Changes) -> Self {
        Self {
            storage,
            record,
            request,
            changes,
            state_for_now: None,
        }
    }

    pub fn snapshots(&self) -> Snapshots {
        self.storage.snapshots_of(&self.record.id)
    }

    pub fn copies(&self) -> Copies {
        self.storage.copies_of(&self.record.id)
    }

    pub fn copy_order(&self) -> CopyOrder<'_> {
        self.storage
            .copy_order(&self.request.scope, self.record.terms.mounts_copy())
    }

    pub fn read_late_changes(&mut self) -> Result<()> {
        let scope = &self.request.scope;
        tracking::read_late_changes(self.storage, &mut self.record, &mut self.changes, scope)
    }

    /// Refuses a run in which an edit by hand would reach no result.
    pub fn ensure_fit_to_edit(&self) -> Result<()> {
        self.record.decision.ensure_open()?;
        if self.record.awaits_its_turn() {
            return Err(runs::not_ended(&self.record.id));
        }
        if self
            .record
            .stage()
            .is_some_and(|stage| stage != Stage::Open)
        {
            self.record.ensure_no_task()?;
        }
        Ok(())
    }

    /// Whether commits that differ from the run's files are checked before they are kept.
    pub fn must_pass_checks(&self) -> bool {
        self.record.terms.has_checks()
            && (self.record.has_passed_checks() || self.record.is_unproven_plan())
    }

    /// Whether the checks have passed on the very files that these changes end in.
    pub fn have_checks_seen(&self, changes: &Changes) -> bool {
        changes.ends_like(&self.changes)
            && !self.record.outcome.has_unchecked_files()
            && !self.record.is_unproven_plan()
    }

    /// Whether the commits that were `kept` on a branch of the user's are on this one, or else on HEAD.
    pub fn has_commits_of(&self, kept: &Branch, name: Option<&BranchName>) -> bool {
        let revision = name.map_or("HEAD".to_owned(), BranchName::reference);
        !kept.is_runs_own() && self.changes.have_commits(&revision, &kept.commits)
    }

    /// Refuses changes that are not fit to be kept in any way.
    pub fn ensure_fit_to_keep(&self, is_unchecked: bool) -> Result<()> {
        let files = unresolved_files(&self.changes, &self.snapshots())?;
        if !files.is_empty() {
            return Err(KeepRefusal::Unresolved { files }.into());
        }
        let files = tracking::changed_though_protected(&self.record);
        if !files.is_empty() && !is_unchecked {
            return Err(KeepRefusal::Protected { files }.into());
        }
        Ok(())
    }

    /// With the back end that the run's agent had.
    pub fn boundary(&self, machine: &Machine) -> Result<RunBoundary> {
        let (terms, preset) = (&self.record.terms, &self.record.subject.preset);
        if let Err(reason) = ensure_enforceable(terms.backend()) {
            return Err(Problem::conflict("boundary-unavailable", reason.text()));
        }
        RunBoundary::of_run(
            terms,
            preset,
            &self.request.scope,
            machine,
            &self.storage.home,
        )
    }

    /// For a run that has been kept. A failure only wastes room.
    pub fn free_copy(&mut self) {
        match clearing::free_kept(self.storage, &self.record.id) {
            Ok(warning) => self.record.outcome.warnings.extend(warning),
            Err(problem) => tracing::warn!(%problem, "cannot free the copy"),
        }
        self.free_editors_folder();
    }

    pub fn free_editors_folder(&mut self) {
        match editing::free(self.storage, &self.record.id, &self.request.scope.project) {
            Ok(Some(warning)) if !self.record.outcome.warnings.contains(&warning) => {
                self.record.outcome.warnings.push(warning);
                if let Err(problem) = self.store(None) {
                    tracing::warn!(%problem, "cannot store where the user's edits are");
                }
            }
            Ok(_) => {}
            Err(problem) => tracing::warn!(%problem, "cannot free the editor's folder"),
        }
    }

    pub fn tell(&self, news: &[NewEvent]) -> Result<()> {
        let id = &self.record.id;
        self.storage
            .store
            .write(|tables| events::append(tables, id, news))?;
        self.storage.bell.ring(Topic::Output);
        Ok(())
    }

    /// Stores the record and the changes, with any remark that tells of what has happened.
    pub fn store(&self, remark: Option<Remark>) -> Result<()> {
        let mut record = self.record.clone();
        record.state = self.state_for_now.clone().unwrap_or(record.state);
        let record = &record;
        let news = remark.map(|remark| match record.state.ended_at() {
            Some(_) => NewEvent::status(record.status(), remark),
            None => NewEvent::notice(remark),
        });
        self.storage.store.write_urgently(|tables| {
            parts::save(tables, &record.id, &self.changes)?;
            runs::update(tables, record)?;
            events::append(tables, &record.id, news.as_slice())
        })
    }
}
