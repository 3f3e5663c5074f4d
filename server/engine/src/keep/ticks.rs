//! Ticks a kept plan's finished tasks in its own file.

use std::{io::Write, path::Path};

use fs_err as fs;
use goalpost_library::task_list::{with_ticks, without_ticks};
use goalpost_support::{Result, RunId, text::path_text};
use goalpost_workspace::{Changes, Direction, Steps, keep::is_committed_as_at_start};
use tempfile::NamedTempFile;

use super::case::Case;
use crate::{run::Warning, store::children};

/// The plan's `work` with each task ticked in its own step. None unless the file is committed as it is.
pub fn in_steps(case: &Case, work: &Changes) -> Result<Option<Changes>> {
    let snapshots = case.snapshots();
    let Some(file) = file_of(case) else {
        return Ok(None);
    };
    if !is_committed_as_at_start(work, &snapshots, file)? {
        return Ok(None);
    }
    let finished = finished_tasks(case)?;
    let tick = |count: usize, text: &str| with_ticks(text, &case.request.goal, &finished[..count]);
    Steps(work).rewriting(file, &snapshots, tick).map(Some)
}

/// In the user's folder, as the file is now. The work is kept even if this fails.
pub fn write(case: &mut Case, direction: Direction) {
    let Some(file) = file_of(case).map(Path::to_owned) else {
        return;
    };
    let warning = Warning::NotTicked {
        file: path_text(&file),
    };
    case.record
        .outcome
        .warnings
        .retain(|known| *known != warning);
    if let Err(problem) = try_writing(case, &file, direction) {
        tracing::info!(%problem, "cannot tick the plan's file");
        case.record.outcome.warnings.push(warning);
    }
}

fn try_writing(case: &Case, file: &Path, direction: Direction) -> Result<()> {
    let present = fs::read_to_string(file)?;
    let rewrite = match direction {
        Direction::Redo => with_ticks,
        Direction::Undo => without_ticks,
    };
    let later = rewrite(&present, &case.request.goal, &finished_tasks(case)?);
    if later != present {
        let mut draft = NamedTempFile::new_in(file.with_file_name(""))?;
        draft.write_all(later.as_bytes())?;
        draft
            .as_file()
            .set_permissions(fs::metadata(file)?.permissions())?;
        draft.persist(file).map_err(std::io::Error::from)?;
    }
    Ok(())
}

fn file_of<'a>(case: &'a Case) -> Option<&'a Path> {
    case.request.outline.as_ref()?.file.as_deref()
}

/// The place in the plan of each step's task. One without work gets a place that no task has.
fn finished_tasks(case: &Case) -> Result<Vec<usize>> {
    let all = case
        .storage
        .store
        .read(|tables| children::of(tables, &case.record.id))?;
    let place_of = |run: &RunId| {
        all.iter()
            .position(|task| task.id == *run && !task.is_task_without_work())
            .unwrap_or(usize::MAX)
    };
    Ok(Steps(&case.changes).tasks().iter().map(place_of).collect())
}
