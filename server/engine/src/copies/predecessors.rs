//! Which work of earlier runs comes along with a run that started on their result.

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, RunId};
use goalpost_workspace::{Changes, find_missing, holds_all_of, predecessors_of};
use serde::{Deserialize, Serialize};

use crate::{
    run::{Decision, FilesState, KeptAsFiles, KeptBy, Record, Remark, Warning},
    store::{
        StoreResult, Tables, events,
        events::NewEvent,
        parts::{self, Part},
        queue, runs,
        storage::Storage,
    },
};

/// What has become of a run since a later one started on its result.
#[derive(Clone, Serialize, Deserialize)]
struct Predecessor {
    id: RunId,
    decision: Decision,
    has_gone_on: bool,
    /// After a sync, its own changes have those of the runs before it.
    stands_alone: bool,
}

/// As they last stood. It is stored with the later run, apart from what that run's owner writes.
#[derive(Default, Serialize, Deserialize)]
struct DeletedPredecessors(Vec<Predecessor>);

impl Part for DeletedPredecessors {
    const NAME: &str = "deleted-predecessors";
}

impl Predecessor {
    fn of(tables: &Tables, record: Record, later_changes: &Changes) -> Self {
        let changes: Option<Changes> = parts::load(tables, &record.id).ok();
        Self {
            has_gone_on: changes
                .as_ref()
                .is_some_and(|own| !holds_all_of(later_changes, &record.id, own)),
            stands_alone: changes.is_some_and(|own| predecessors_of(&own).is_empty()),
            id: record.id,
            decision: record.decision,
        }
    }

    /// Those of the `later` run, the first one first.
    fn all_of(tables: &Tables, later: &RunId, changes: &Changes) -> StoreResult<Vec<Self>> {
        let DeletedPredecessors(deleted) = parts::load(tables, later).unwrap_or_default();
        let mut all = Vec::new();
        for id in predecessors_of(changes) {
            let noted = deleted.iter().find(|earlier| earlier.id == id).cloned();
            all.push(match runs::find(tables, &id)? {
                Some(record) => Self::of(tables, record, changes),
                None => noted.unwrap_or(Self {
                    id,
                    decision: Decision::Discarded,
                    has_gone_on: false,
                    stands_alone: false,
                }),
            });
        }
        Ok(all)
    }
}

/// Has the later runs remember how a run stood that is about to be deleted.
pub fn note_deletion(tables: &Tables, mut record: Record) -> StoreResult<()> {
    if record.decision.is_open() {
        record.decision = Decision::Discarded;
    }
    if is_in_users_files(tables, &record.decision)? {
        leave_kept(tables, &record)?;
    }
    for later in parts::runs_naming::<Changes>(tables, &record.id)? {
        if let Ok(changes) = parts::load(tables, &later)
            && predecessors_of(&changes).contains(&record.id)
        {
            let mut deleted: DeletedPredecessors = parts::load(tables, &later).unwrap_or_default();
            deleted
                .0
                .push(Predecessor::of(tables, record.clone(), &changes));
            parts::save(tables, &later, &deleted)?;
        }
    }
    Ok(())
}

/// The runs that came along with the `deleted` one are in the user's files for good.
fn leave_kept(tables: &Tables, deleted: &Record) -> StoreResult<()> {
    for id in deleted
        .decision
        .files()
        .iter()
        .flat_map(|files| &files.brought)
    {
        if let Some(mut earlier) = runs::find(tables, id)?
            && matches!(&earlier.decision, Decision::With { run, .. } if *run == deleted.id)
        {
            earlier.decision = Decision::Files(KeptAsFiles {
                by: KeptBy::User,
                state: FilesState::Present,
                brought: Vec::new(),
                branch: earlier.decision.branch().cloned(),
                was_there_already: true,
                is_committed: false,
            });
            runs::update(tables, &earlier)?;
        }
    }
    Ok(())
}

/// For a second opinion, which has the predecessors of the `first` run.
pub fn share_deleted(tables: &Tables, first: &RunId, second: &RunId) -> StoreResult<()> {
    match parts::load::<DeletedPredecessors>(tables, first) {
        Ok(deleted) => parts::save(tables, second, &deleted),
        Err(_) => Ok(()),
    }
}

pub fn is_in_users_files(tables: &Tables, decision: &Decision) -> StoreResult<bool> {
    let is_present = |decision: &Decision| decision.has_files_in(&FilesState::Present);
    Ok(match decision {
        Decision::With { run, .. } => {
            runs::find(tables, run)?.is_some_and(|later| is_present(&later.decision))
        }
        _ => is_present(decision),
    })
}

/// Those whose changes the user's files lack.
pub fn unkept_predecessors(
    tables: &Tables,
    later: &RunId,
    changes: &Changes,
) -> StoreResult<Vec<RunId>> {
    Ok(Brought::with(tables, later, changes, false)?.runs)
}

/// What a keep or a sync brings of the earlier runs.
#[derive(Default)]
struct Brought {
    runs: Vec<RunId>,
    warnings: Vec<Warning>,
    /// One whose old work would come.
    outdated: Option<RunId>,
}

impl Brought {
    /// A branch needs also what the user's files have.
    fn with(
        tables: &Tables,
        later: &RunId,
        changes: &Changes,
        is_for_branch: bool,
    ) -> StoreResult<Self> {
        let mut brought = Self::default();
        let mut is_part_of_next = false;
        for earlier in Predecessor::all_of(tables, later, changes)?
            .into_iter()
            .rev()
        {
            let is_in_files = is_in_users_files(tables, &earlier.decision)?;
            if is_in_files && !is_for_branch {
                // Keeping it brought all before it.
                break;
            }
            let run = earlier.id.to_string();
            match (earlier.has_gone_on, &earlier.decision) {
                _ if is_part_of_next => {}
                (true, decision) if decision.is_open() || is_in_files => {
                    brought.outdated = Some(earlier.id.clone());
                }
                (true, _) => {
                    brought.warnings.push(Warning::PredecessorLeftOut { run });
                    break;
                }
                (false, Decision::Discarded) => {
                    brought.warnings.push(Warning::BroughtDiscarded { run });
                }
                (false, _) => {}
            }
            is_part_of_next |= earlier.stands_alone;
            brought.runs.insert(0, earlier.id);
        }
        Ok(brought)
    }
}

/// The predecessors whose changes a keep or a sync brings along. Refuses if that would be old work.
pub fn brought_along(
    storage: &Storage,
    record: &mut Record,
    changes: &Changes,
    is_for_branch: bool,
) -> Result<Vec<RunId>> {
    let store = &storage.store;
    let mut brought =
        store.read(|tables| Brought::with(tables, &record.id, changes, is_for_branch))?;
    if let Some(earlier) = &brought.outdated {
        return Err(predecessor_changed(earlier, &record.id));
    }
    // Once the run itself is in the files, the changes there may be its own.
    if is_for_branch && record.decision.is_open() {
        for id in &brought.runs {
            ensure_unedited(storage, id, &record.id)?;
        }
    }
    let warnings = &mut record.outcome.warnings;
    brought.warnings.retain(|new| !warnings.contains(new));
    warnings.extend(brought.warnings);
    Ok(brought.runs)
}

/// A branch would bring back what the user has taken out of an `earlier` run's kept files.
fn ensure_unedited(storage: &Storage, earlier: &RunId, id: &RunId) -> Result<()> {
    let kept = storage.store.read(|tables| {
        let run = runs::find(tables, earlier)?;
        let is_present = run.is_some_and(|run| run.decision.has_files_in(&FilesState::Present));
        is_present
            .then(|| parts::load::<Changes>(tables, earlier))
            .transpose()
    })?;
    let Some(changes) = kept else {
        return Ok(());
    };
    let missing = find_missing(&changes.kept, &storage.snapshots_of(earlier))?;
    if missing.absent.is_empty() && missing.overlapped.is_empty() {
        return Ok(());
    }
    let message = phrase!(
        "No branch was made, because it would bring back work of run %{run} that you have since changed.",
        run = earlier
    );
    Err(Problem::conflict("predecessor-changed", message)
        .hint(phrase!("Bring this run up to date, or keep it as files."))
        .on_command_line(format!("`goalpost runs continue {id} --sync`")))
}

/// A redo writes what the keep did, with the work of the predecessors as it then was.
pub fn ensure_current(storage: &Storage, record: &Record, changes: &Changes) -> Result<()> {
    let store = &storage.store;
    let all = store.read(|tables| Predecessor::all_of(tables, &record.id, changes))?;
    let is_brought = |id| {
        record
            .decision
            .files()
            .is_some_and(|files| files.brought.contains(id))
    };
    match all
        .iter()
        .find(|earlier| earlier.has_gone_on && is_brought(&earlier.id))
    {
        Some(earlier) => Err(predecessor_changed(&earlier.id, &record.id)
            .hint(phrase!("Keep this run again, which merges it anew."))
            .on_command_line(format!("`goalpost runs keep {}`", record.id))),
        None => Ok(()),
    }
}

fn predecessor_changed(earlier: &RunId, id: &RunId) -> Problem {
    let message = phrase!(
        "Run %{run} has changed since this run started on its result.",
        run = earlier
    );
    Problem::conflict("predecessor-changed", message)
        .hint(phrase!(
            "Keep or discard that run first. For a branch, then bring this one up to date."
        ))
        .on_command_line(format!("`goalpost runs continue {id} --sync`"))
}

/// Has the predecessors say what is true after a keep, undo or redo of the `later` run.
pub fn mark_brought_along(storage: &Storage, later: &Record, changes: &Changes) {
    let ids = predecessors_of(changes);
    if ids.is_empty() {
        return;
    }
    let marked = storage.store.write(|tables| {
        let on_branch = Brought::with(tables, &later.id, changes, true)?.runs;
        ids.iter().try_for_each(|id| {
            let is_on_branch = later.decision.branch().is_some() && on_branch.contains(id);
            mark(tables, id, later, changes, is_on_branch)
        })
    });
    if let Err(problem) = marked {
        tracing::warn!(%problem, "cannot store what has become of the runs before {}", later.id);
    }
}

fn mark(
    tables: &Tables,
    id: &RunId,
    later: &Record,
    changes: &Changes,
    is_on_branch: bool,
) -> StoreResult<()> {
    let Some(mut record) = runs::find(tables, id)? else {
        return Ok(());
    };
    let is_in_files = later
        .decision
        .files()
        .is_some_and(|files| files.brought.contains(id))
        && !later.decision.is_undone();
    let is_brought = (is_in_files || is_on_branch)
        && parts::load(tables, id).is_ok_and(|its| holds_all_of(changes, id, &its));
    let is_with_it = matches!(&record.decision, Decision::With { run, .. } if *run == later.id);
    let is_free = record.outcome.may_have_changes()
        && record.decision != Decision::Discarded
        && (record.decision.is_open()
            || (is_in_files && !is_in_users_files(tables, &record.decision)?));
    let remark = if queue::find(tables, id)?.is_some() {
        return Ok(());
    } else if is_brought && is_free {
        let (run, branch) = (later.id.clone(), record.decision.branch().cloned());
        record.decision = Decision::With { run, branch };
        record.outcome.note_kept();
        Remark::KeptWith {
            run: later.id.to_string(),
        }
    } else if !is_brought && is_with_it {
        record.decision = record.decision.without_files();
        Remark::Undone
    } else {
        return Ok(());
    };
    runs::update(tables, &record)?;
    events::append(tables, id, &[NewEvent::status(record.status(), remark)])
}
