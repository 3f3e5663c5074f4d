//! Takes a kept run's changes out of the user's files, and puts them back.

use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use goalpost_workspace::{Direction, Overlap, Restore, RestoreError, restore, some_of};

use super::{case::Case, neighbours::Neighbours, refusal::not_restored, ticks};
use crate::{
    copies::{predecessors, rescue, tracking},
    run::{Decision, FilesState, Remark, Warning},
};

pub fn ensure_kept_as_files(decision: &Decision) -> Result<()> {
    let (code, message, hint) = match decision {
        Decision::Files(_) => return Ok(()),
        Decision::Continued { .. } | Decision::OnBranch(_) => (
            "review-pending",
            phrase!("This run has changes that wait for you."),
            phrase!("Keep or discard them."),
        ),
        Decision::With { run, .. } => (
            "nothing-to-undo",
            phrase!(
                "This run's changes were kept together with those of run %{run}.",
                run
            ),
            phrase!("An undo of that run takes both out."),
        ),
        _ => (
            "nothing-to-undo",
            phrase!("None of this run's changes are in your files."),
            phrase!("Discard frees a copy that you do not want."),
        ),
    };
    Err(Problem::conflict(code, message).hint(hint))
}

/// The caller holds the run and its folders.
pub fn carry_out(case: &mut Case, direction: Direction, force: bool) -> Result<()> {
    ensure_kept_as_files(&case.record.decision)?;
    if direction == Direction::Undo
        && case
            .record
            .decision
            .files()
            .is_some_and(|files| files.is_committed)
    {
        let message = phrase!("This run's changes are committed.");
        return Err(Problem::conflict("nothing-to-undo", message)
            .hint(phrase!("`git revert` takes them back.")));
    }
    if direction == Direction::Undo && !case.record.decision.can_undo() {
        let message = phrase!("Your files had these changes already, so Keep wrote nothing.");
        return Err(Problem::conflict("nothing-to-undo", message));
    }
    let (state, remark) = match direction {
        Direction::Undo => (FilesState::Undone, Remark::Undone),
        Direction::Redo => (FilesState::Present, Remark::Redone),
    };
    let is_repeated = case.record.decision.has_files_in(&state);
    if is_repeated && direction == Direction::Undo {
        return Ok(());
    }
    if direction == Direction::Redo && case.record.decision.is_undone() {
        predecessors::ensure_current(case.storage, &case.record, &case.changes)?;
    }
    let (home, id) = (&case.storage.home, case.record.id.clone());
    let request = Restore {
        direction,
        overlap: match (force, is_repeated) {
            (true, _) => Overlap::Overwrite,
            // The changes were there, and the user has worked on them since.
            (false, true) => Overlap::Leave,
            (false, false) => Overlap::Refuse,
        },
        rescue_folder: rescue::next_folder(home, &id),
    };
    let neighbours = Neighbours::of(case.storage, &case.record)?;
    let snapshots = case.snapshots();
    let earlier = case.record.decision.clone();
    if !is_repeated {
        // This is what stays true if Goalpost is killed on the way.
        let decision = &mut case.record.decision;
        decision.set_files_state(FilesState::HalfRestored);
        case.store(None)?;
    }
    let mut kept = case.changes.kept.clone();
    let restored = restore(&mut kept, &snapshots, &request);
    // What a repeated redo overwrites has the run's lines too, so an undo must not bring it back.
    if !is_repeated {
        case.changes.kept = kept;
    }

    case.record.decision = earlier;
    let outcome = &mut case.record.outcome;
    outcome.rescued_edits = rescue::folders(home, &id);
    let restored = match restored {
        Ok(restored) => restored,
        Err(error) => {
            if matches!(error, RestoreError::Unfinished(_)) {
                case.record
                    .decision
                    .set_files_state(FilesState::HalfRestored);
            }
            case.store(None)?;
            return Err(not_restored(error));
        }
    };
    outcome
        .warnings
        .retain(|warning| !matches!(warning, Warning::ChangedSinceKept { .. }));
    if !restored.left.is_empty() {
        let files = some_of(&restored.left);
        outcome.warnings.push(Warning::ChangedSinceKept { files });
    }
    case.record.decision.set_files_state(state);
    if let Decision::Files(files) = &mut case.record.decision {
        // What had to be written again is in no commit: the user has reset or reverted that.
        files.is_committed &= !restored.has_written;
    }
    ticks::write(case, direction);
    case.store((!is_repeated || restored.has_written).then_some(remark))?;
    predecessors::mark_brought_along(case.storage, &case.record, &case.changes);
    neighbours.tell_of(&id, &restored);
    tracking::drop_unneeded(&case.changes, &snapshots);
    Ok(())
}
