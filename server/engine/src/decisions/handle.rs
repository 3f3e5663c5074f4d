//! What the command line and the API can ask. Asked twice, each acts once.

use std::sync::Arc;

use goalpost_model::{
    Locale, Problem,
    copy::{CopyUsage, KeepAs, KeepRequest},
    phrase,
    run::Run,
};
use goalpost_sandbox::WatchdogCommand;
use goalpost_support::{Result, RunId, release_freed_memory};
use goalpost_workspace::{keep::BranchName, predecessors_of, some_of, usage_of_all};

use super::{
    as_branch, as_files,
    case::{Case, Tools},
    shell::{self, ShellEnding},
};
use crate::{
    chain, copying, landing,
    run::{Record, Remark, Warning},
    scheduler::Scheduler,
    settings::Settings,
    storage::Storage,
    store::runs,
    tracking,
};

pub struct Decisions {
    tools: Tools,
    scheduler: Scheduler,
}

impl Decisions {
    pub(crate) fn new(
        storage: &Arc<Storage>,
        settings: &Arc<Settings>,
        scheduler: &Scheduler,
        watchdog: WatchdogCommand,
        recovery: Vec<String>,
    ) -> Self {
        Self {
            tools: Tools {
                storage: Arc::clone(storage),
                settings: Arc::clone(settings),
                watchdog,
                recovery,
            },
            scheduler: scheduler.clone(),
        }
    }

    /// After a refusal the user's folders are as they were, and the run can still be kept.
    pub fn keep(&self, id: &RunId, request: &KeepRequest, locale: Locale) -> Result<Run> {
        let kept = self.keep_now(id, request, locale);
        release_freed_memory();
        kept
    }

    fn keep_now(&self, id: &RunId, request: &KeepRequest, locale: Locale) -> Result<Run> {
        let _span = tracing::info_span!("run", %id).entered();
        let name = branch_name(request)?;
        let case = Case::load(&self.tools, id)?;
        case.ensure_in_copy()?;
        let storage = &self.tools.storage;
        let was_brought_along = request.way == KeepAs::Files
            && case.record.kept_as.is_empty()
            && storage
                .store
                .read(|tables| chain::is_in_users_files(tables, id))?;
        if was_brought_along || is_already_kept(&case.record, request.way, name.as_ref()) {
            return Ok(case.record.into_run(locale));
        }
        let folders = match request.way {
            KeepAs::Files => case.plan.scope.writable(),
            KeepAs::Branch | KeepAs::Pr => Vec::new(),
        };
        drop(case);

        let _hold = self.scheduler.hold_to_decide(id, &folders)?;
        let mut case = self.settled_case(id)?;
        let copies = case.copies();
        let _claim = copies.claim()?;
        if !is_already_kept(&case.record, request.way, name.as_ref()) {
            read_changes_to_keep(&mut case)?;
            if !request.unchecked {
                ensure_protected_files_are_unchanged(&case.record)?;
            }
            warn_of_discarded_predecessors(&mut case)?;
            let kept = match request.way {
                KeepAs::Files => as_files::keep(&mut case, request),
                KeepAs::Branch | KeepAs::Pr => as_branch::keep(&mut case, request, name),
            };
            if !case.record.is_landing {
                tracking::drop_unneeded(&case.changes, &case.snapshots());
            }
            kept?;
            tracing::info!(way = ?request.way, "kept");
            if let Err(problem) = mark_predecessors_kept(&case) {
                tracing::warn!(%problem, "the runs before {id} still show as pending");
            }
        }
        if let Err(problem) = copies.free() {
            tracing::warn!(%problem, "cannot free the copy of run {id}");
        }
        Ok(case.record.into_run(locale))
    }

    /// Frees the copy. The run's diff stays.
    pub fn discard(&self, id: &RunId, locale: Locale) -> Result<Run> {
        let _span = tracing::info_span!("run", %id).entered();
        Case::load(&self.tools, id)?.ensure_in_copy()?;
        let _hold = self.scheduler.hold_to_decide(id, &[])?;
        let mut case = self.settled_case(id)?;
        let copies = case.copies();
        let _claim = copies.claim_if_any()?;
        if !case.record.is_discarded {
            case.record.ensure_undecided()?;
            // On a full disk this fails, and discarding is how room is made.
            if let Err(problem) = read_late_changes(&mut case) {
                tracing::warn!(%problem, "the diff of run {id} may be incomplete");
            }
            case.record.is_discarded = true;
            case.record.copy_bytes = None;
            case.store(Remark::Discarded)?;
            tracing::info!("discarded");
        }
        copies.free()?;
        Ok(case.record.into_run(locale))
    }

    /// Runs a program where the agent worked, on this process's terminal.
    pub fn shell(&self, id: &RunId, words: &[String]) -> Result<ShellEnding> {
        shell::enter(&self.tools, &self.scheduler, id, words)
    }

    pub fn copy_usage(&self) -> CopyUsage {
        usage_of_all(&self.tools.storage.copies)
    }

    /// The caller holds the run.
    fn settled_case(&self, id: &RunId) -> Result<Case<'_>> {
        let storage = &self.tools.storage;
        let mut record = storage.store.read(|tables| runs::load(tables, id))?;
        landing::settle(storage, &mut record)?;
        Case::load(&self.tools, id)
    }
}

/// The run's own work rests on theirs, so it cannot be had without.
fn warn_of_discarded_predecessors(case: &mut Case) -> Result<()> {
    let discarded = case
        .tools
        .storage
        .store
        .read(|tables| chain::discarded_predecessors(tables, &case.changes))?;
    for id in discarded {
        let warning = Warning::BroughtDiscarded {
            run: id.to_string(),
        };
        if !case.record.warnings.contains(&warning) {
            case.record.warnings.push(warning);
        }
    }
    Ok(())
}

fn mark_predecessors_kept(case: &Case) -> Result<()> {
    if predecessors_of(&case.changes).is_empty() {
        return Ok(());
    }
    let storage = &case.tools.storage;
    storage
        .store
        .write(|tables| chain::mark_predecessors_kept(tables, &case.record, &case.changes))?;
    copying::clear_abandoned(storage)
}

fn branch_name(request: &KeepRequest) -> Result<Option<BranchName>> {
    let Some(typed) = &request.branch else {
        return Ok(None);
    };
    if request.way == KeepAs::Files {
        let message =
            phrase!("A branch's name goes with keeping as a branch or as a pull request.");
        return Err(Problem::bad_input("request-invalid", message).at("branch"));
    }
    BranchName::parse(typed).map(Some)
}

/// A run can be kept in each way once, and as files again after an undo.
fn is_already_kept(record: &Record, way: KeepAs, name: Option<&BranchName>) -> bool {
    let has_that_name = name.is_none_or(|name| record.branch.as_deref() == Some(name.as_str()));
    match way {
        KeepAs::Files => record.is_kept_as_files() && !record.is_half_restored,
        KeepAs::Branch => record.branch.is_some() && has_that_name,
        KeepAs::Pr => record.kept_as.contains(&way),
    }
}

fn ensure_protected_files_are_unchanged(record: &Record) -> Result<()> {
    let files = some_of(&tracking::changed_though_protected(record));
    if files.is_empty() {
        return Ok(());
    }
    let message = phrase!(
        "Nothing was kept, because protected files were changed: %{files}",
        files
    );
    Err(Problem::conflict("keep-protected", message).hint(phrase!(
        "Continue the run and have the agent put them back, or keep it anyway (--unchecked)."
    )))
}

fn read_late_changes(case: &mut Case) -> Result<()> {
    tracking::read_late_changes(
        &case.tools.storage,
        &mut case.record,
        &mut case.changes,
        &case.plan.scope,
    )
}

fn read_changes_to_keep(case: &mut Case) -> Result<()> {
    if case.record.is_discarded {
        return case.record.ensure_undecided();
    }
    case.record.ensure_not_half_restored()?;
    read_late_changes(case)?;
    if !case.changes_with_predecessors().has_changed_files() {
        return Err(as_files::nothing_to_keep());
    }
    goalpost_workspace::keep::ensure_resolved(&case.changes, &case.snapshots())
}
