//! Writes a kept run's files into the user's folders, all or none.
//!
//! What is to be written is stored first. So whoever finds a landing unfinished can complete it.

use std::mem;

use goalpost_sandbox::RunOnCrash;
use goalpost_support::Result;
use goalpost_workspace::{
    Direction, KeptFiles, Overlap, Restore, RestoreError, Restored, restore, some_of,
};

use super::{case::Case, refusal::not_kept};
use crate::{
    copies::{predecessors, rescue},
    run::{Decision, FilesState, KeptAsFiles, Record, Remark, Warning},
    store::storage::Storage,
};

/// The caller holds the run and its folders.
pub fn land(case: &mut Case, written: Vec<KeptFiles>, files: KeptAsFiles) -> Result<()> {
    let _recovery = RunOnCrash::arm(&case.storage.recovery)?;
    let earlier = Box::new(case.record.decision.clone());
    let mut landing = Decision::Landing { earlier, files };
    mem::swap(&mut case.record.decision, &mut landing);
    case.changes.landing = written;
    if let Err(problem) = case.store(None) {
        case.record.decision = landing;
        case.changes.landing.clear();
        return Err(problem);
    }
    let restored = write(case, Direction::Redo);
    conclude(case, restored)
}

/// Completes a landing that was cut short, or else takes it back. The caller holds the run.
pub fn settle(storage: &Storage, record: &mut Record) -> Result<()> {
    if !record.decision.is_landing() {
        return Ok(());
    }
    tracing::info!("completing a keep that was cut short");
    let mut case = Case::of(storage, record.clone())?;
    let restored = write(&mut case, Direction::Redo).map_err(|cause| {
        match write(&mut case, Direction::Undo) {
            Ok(_) => cause,
            // Only the user can say what is to happen to their newer edits, by a forced undo or redo.
            Err(_) => RestoreError::Unfinished(Box::new(cause)),
        }
    });
    let is_refused = restored.is_err();
    let concluded = conclude(&mut case, restored);
    *record = case.record;
    concluded.or_else(|problem| if is_refused { Ok(()) } else { Err(problem) })
}

fn write(case: &mut Case, direction: Direction) -> Result<Restored, RestoreError> {
    let request = Restore {
        direction,
        overlap: Overlap::Refuse,
        rescue_folder: rescue::next_folder(&case.storage.home, &case.record.id),
    };
    let snapshots = case.snapshots();
    restore(&mut case.changes.landing, &snapshots, &request)
}

fn conclude(case: &mut Case, restored: Result<Restored, RestoreError>) -> Result<()> {
    let record = &mut case.record;
    let Decision::Landing { earlier, mut files } = mem::take(&mut record.decision) else {
        unreachable!("only a landing is concluded");
    };
    let written = mem::take(&mut case.changes.landing);
    let rescued = rescue::folders(&case.storage.home, &record.id);
    let new = rescued
        .iter()
        .skip(record.outcome.rescued_edits.len())
        .cloned();
    record
        .outcome
        .warnings
        .extend(new.map(|folder| Warning::SavedMeanwhile { folder }));
    record.outcome.rescued_edits = rescued;
    match &restored {
        Ok(Restored { left, .. }) if left.is_empty() => {}
        Ok(Restored { left, .. }) => {
            let files = some_of(left);
            record
                .outcome
                .warnings
                .push(Warning::ChangedSinceKept { files });
        }
        Err(RestoreError::Unfinished(_)) => files.state = FilesState::HalfRestored,
        Err(_) => {
            record.decision = *earlier;
            record.outcome.take_back_unchecked_keep();
            case.store(None)?;
            return restored.map(drop).map_err(not_kept);
        }
    }
    // An undo leaves what is committed.
    if !matches!(
        *earlier,
        Decision::Continued {
            is_committed: false,
            ..
        }
    ) {
        case.changes.kept.clear();
    }
    case.changes.kept.extend(written);
    files.was_there_already = case.changes.kept.iter().all(KeptFiles::is_empty);
    record.decision = Decision::Files(files);
    record.outcome.note_kept();
    case.store(Some(Remark::KeptAsFiles))?;
    predecessors::mark_brought_along(case.storage, &case.record, &case.changes);
    restored.map(drop).map_err(not_kept)
}
