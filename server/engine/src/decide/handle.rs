//! What the command line and the API can ask. Asked twice, each acts once.

use std::{path::PathBuf, sync::Arc};

use goalpost_model::{
    Locale, Problem,
    copy::{CopyUsage, KeepAs, KeepRequest},
    phrase,
    run::Run,
};
use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Result, RunId, release_freed_memory};
use goalpost_workspace::{BranchWork, Direction, find_missing, keep::BranchName, usage_of_all};

use super::shell::{self, ShellEnding, Visit};
use crate::{
    boundary::Machine,
    copies::{clearing, tracking},
    keep::{self, at_end, case::Case, editing, landing, undoing},
    run::{Decision, FilesState, KeepCheck, Record, Remark, describe},
    scheduler::Scheduler,
    settings::Settings,
    store::{runs, storage::Storage},
};

pub struct Decisions {
    pub(crate) storage: Arc<Storage>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) scheduler: Scheduler,
    pub(crate) watchdog: WatchdogCommand,
}

impl Decisions {
    /// After a refusal the user's folders are as they were, and the run can still be kept.
    pub fn keep(&self, id: &RunId, asked: &KeepRequest, locale: Locale) -> Result<Run> {
        let kept = self.keep_now(&self.storage.leader_of(id)?, asked);
        release_freed_memory();
        self.answer(id, kept?.record, locale)
    }

    fn keep_now(&self, id: &RunId, asked: &KeepRequest) -> Result<Case<'_>> {
        let _span = tracing::info_span!("run", %id).entered();
        self.take_in_edits(id)?;
        let case = Case::load(&self.storage, id)?;
        let way = asked.way.unwrap_or(case.record.decision.next_keep());
        let name = branch_name(asked, way)?;
        case.record.ensure_no_task()?;
        if is_already_kept(&case, way, name.as_ref())? {
            return Ok(case);
        }
        let folders = match way {
            KeepAs::Files | KeepAs::Commit => case.request.scope.writable(),
            KeepAs::Branch | KeepAs::Pr => Vec::new(),
        };

        let _hold = self.scheduler.hold_to_decide(id, &folders)?;
        let mut case = self.settled_case(id)?;
        let _claim = case.copies().claim()?;
        if way == KeepAs::Files && case.record.decision.has_files_in(&FilesState::Present) {
            undoing::carry_out(&mut case, Direction::Redo, false)?;
        } else if !is_already_kept(&case, way, name.as_ref())? {
            case.record.outcome.was_kept_unattended = false;
            keep::asked::keep(&mut case, &self.machine(), way, asked.unchecked, name)?;
            tracing::info!(?way, "kept");
        }
        // Beside a branch, the later work of a merged run still waits for the user's files.
        if !case.record.decision.is_open() {
            case.free_copy();
        }
        self.free_other_copies();
        Ok(case)
    }

    /// With `force`, lines that the user has changed since go too.
    pub fn restore(
        &self,
        id: &RunId,
        direction: Direction,
        force: bool,
        locale: Locale,
    ) -> Result<Run> {
        let (asked, id) = (id, &self.storage.leader_of(id)?);
        let _span = tracing::info_span!("run", %id).entered();
        let case = Case::load(&self.storage, id)?;
        // A repeated order needs no turn in the folders.
        let is_fulfilled = match direction {
            Direction::Undo => case.record.decision.has_files_in(&FilesState::Undone),
            Direction::Redo => is_wholly_in_files(&case)?,
        };
        if is_fulfilled && case.record.status().is_final() {
            return self.answer(asked, case.record, locale);
        }
        let _hold = self.scheduler.hold(id, &case.request.scope.writable())?;
        let mut case = self.settled_case(id)?;
        undoing::carry_out(&mut case, direction, force)?;
        self.free_other_copies();
        self.answer(asked, case.record, locale)
    }

    /// Frees the copy, or those of all a set's attempts. The diffs stay.
    pub fn discard(&self, id: &RunId, locale: Locale) -> Result<Run> {
        let record = self.storage.store.read(|tables| runs::load(tables, id))?;
        let Some(leader) = record.leader() else {
            return Ok(describe(self.discard_one(id)?, locale));
        };
        // The leader goes last, so that no other takes its place.
        if record.decision == Decision::Open {
            if !record.status().is_final() {
                return Err(runs::not_ended(id));
            }
            for other in record
                .subject
                .attempts
                .iter()
                .filter(|other| *other != leader)
            {
                self.discard_one(other)?;
            }
        }
        let discarded = self.discard_one(leader)?;
        self.answer(id, discarded, locale)
    }

    fn discard_one(&self, id: &RunId) -> Result<Record> {
        let _span = tracing::info_span!("run", %id).entered();
        // Then its diff has them. Otherwise, as on a full disk, the editor's folder stays.
        if self
            .storage
            .store
            .read(|tables| runs::load(tables, id))?
            .decision
            == Decision::Open
        {
            self.show_edits(id);
        }
        let _hold = self.scheduler.hold_to_decide(id, &[])?;
        let mut case = self.settled_case(id)?;
        case.record.ensure_no_task()?;
        let copies = case.copies();
        let _claim = copies.claim_if_any()?;
        if case.record.decision != Decision::Discarded {
            case.record.decision.ensure_open()?;
            // On a full disk this fails, and discarding is how room is made.
            if let Err(problem) = case.read_late_changes() {
                tracing::warn!(%problem, "the diff of run {id} may be incomplete");
            }
            mark_discarded(&mut case)?;
            case.store(Some(Remark::Discarded))?;
            tracing::info!("discarded");
        }
        copies.free()?;
        case.free_editors_folder();
        if case.record.plan.is_some() || case.record.parent().is_some() {
            self.free_other_copies();
        }
        Ok(case.record)
    }

    /// Runs a program where the agent worked, on this process's terminal.
    pub fn shell(&self, id: &RunId, words: &[String]) -> Result<ShellEnding> {
        self.enter(id, Visit::Command(words))
    }

    /// The same with the agent's own terminal interface, in the run's conversation.
    pub fn take_over(&self, id: &RunId) -> Result<ShellEnding> {
        self.enter(id, Visit::Agent)
    }

    fn enter(&self, id: &RunId, visit: Visit) -> Result<ShellEnding> {
        let id = &self.storage.leader_of(id)?;
        self.take_in_edits(id)?;
        let ending = shell::enter(&self.storage, &self.machine(), &self.scheduler, id, visit)?;
        editing::show_later_work(&self.storage, id);
        Ok(ending)
    }

    /// A folder with the run's work, for the user's editor.
    pub fn open_for_editor(&self, id: &RunId) -> Result<PathBuf> {
        editing::open(&self.storage, &self.scheduler, &self.storage.leader_of(id)?)
    }

    /// Before a run is shown, so that it has what the user has saved in that folder.
    pub fn show_edits(&self, id: &RunId) {
        if let Err(problem) = self
            .storage
            .leader_of(id)
            .and_then(|id| self.take_in_edits(&id))
        {
            tracing::info!(%problem, "cannot read the edits in the editor's folder");
        }
    }

    fn take_in_edits(&self, id: &RunId) -> Result<()> {
        editing::take_in_edits(&self.storage, &self.scheduler, id)
    }

    pub fn copy_usage(&self) -> CopyUsage {
        usage_of_all(&self.storage.copies)
    }

    /// The run that was asked about. For a set, it is one of its attempts that was `decided`.
    fn answer(&self, asked: &RunId, mut decided: Record, locale: Locale) -> Result<Run> {
        if decided.id != *asked {
            decided = self
                .storage
                .store
                .read(|tables| runs::load(tables, asked))?;
        }
        Ok(describe(decided, locale))
    }

    fn machine(&self) -> Machine {
        Machine::of(&self.settings, &self.watchdog)
    }

    /// The caller holds the run.
    fn settled_case(&self, id: &RunId) -> Result<Case<'_>> {
        let mut record = self.storage.store.read(|tables| runs::load(tables, id))?;
        landing::settle(&self.storage, &mut record)?;
        Case::of(&self.storage, record)
    }

    /// Those of a plan's tasks, of attempts that have lost, and of the runs that were kept along with another.
    fn free_other_copies(&self) {
        if let Err(problem) = clearing::clear_abandoned(&self.storage) {
            tracing::warn!(%problem, "cannot free the copies that are no longer needed");
        }
    }
}

/// Of a run that was kept and then continued, only the later work goes.
fn mark_discarded(case: &mut Case) -> Result<()> {
    case.record.outcome.note_kept();
    match case.record.decision {
        Decision::OnBranch(_) => case.changes = BranchWork(&case.changes).earlier(),
        Decision::Continued { .. } if !case.changes.kept.is_empty() => {
            case.changes.drop_unmerged_work();
        }
        _ => {
            case.record.decision = Decision::Discarded;
            return Ok(());
        }
    }
    at_end::back_to_kept(case);
    let (snapshots, outcome) = (case.snapshots(), &mut case.record.outcome);
    tracking::list_files_and_lines(outcome, &case.changes, &snapshots, &case.request.scope)?;
    // What the checks showed was of the work that is gone.
    outcome.forget_judgement();
    outcome.keep_check = Some(KeepCheck::KeptUnchecked);
    Ok(())
}

fn branch_name(asked: &KeepRequest, way: KeepAs) -> Result<Option<BranchName>> {
    let Some(typed) = &asked.branch else {
        return Ok(None);
    };
    if way == KeepAs::Files {
        let message = phrase!("A branch's name does not go with keeping as files.");
        return Err(Problem::bad_input("request-invalid", message).at("branch"));
    }
    BranchName::parse(typed).map(Some)
}

/// By what is there now: the user may have removed the files since.
fn is_already_kept(case: &Case, way: KeepAs, name: Option<&BranchName>) -> Result<bool> {
    let decision = &case.record.decision;
    let branch = decision
        .branch()
        .filter(|branch| !decision.is_open() && !branch.is_behind);
    Ok(match (way, decision) {
        (KeepAs::Files, Decision::With { run, .. }) => {
            Case::load(case.storage, run).is_ok_and(|later| {
                let missing = find_missing(&later.changes.kept, &later.snapshots());
                later.record.decision.has_files_in(&FilesState::Present)
                    && missing.is_ok_and(|missing| missing.absent.is_empty())
            })
        }
        (KeepAs::Files, _) => is_wholly_in_files(case)?,
        (KeepAs::Commit, Decision::With { run, .. }) => Case::load(case.storage, run)
            .is_ok_and(|later| is_already_kept(&later, way, name).unwrap_or(false)),
        (KeepAs::Commit, _) => branch.is_some_and(|branch| case.has_commits_of(branch, name)),
        (KeepAs::Branch, _) => branch
            .filter(|branch| branch.is_runs_own())
            .is_some_and(|branch| {
                name.is_none_or(|name| branch.name == name.as_str())
                    && case.changes.has_branch(&branch.name)
            }),
        (KeepAs::Pr, _) => branch.is_some_and(|branch| {
            branch.pull_request_url().is_some()
                && !branch.is_unpushed
                && name.is_none_or(|name| branch.name == name.as_str())
        }),
    })
}

fn is_wholly_in_files(case: &Case) -> Result<bool> {
    if !case.record.decision.has_files_in(&FilesState::Present) {
        return Ok(false);
    }
    let missing = find_missing(&case.changes.kept, &case.snapshots())?;
    Ok(missing.absent.is_empty() && missing.overlapped.is_empty())
}
