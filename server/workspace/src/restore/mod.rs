//! Writes a run's changes into the user's files, and takes them out again. Keep, undo and redo all
//! come here.
//!
//! Each pass merges the changes with the files as they are, and swaps in what differs. A file that the
//! user has saved meanwhile is left for the next pass. The work is done only when a pass finds
//! nothing left to write, so an attempt that is killed is completed by repeating it.

mod file_merge;
mod folder;
mod kept_files;
mod kept_work;
mod rescue;
mod swap;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use goalpost_model::Problem;

use self::folder::{FolderRestore, Pass};
pub use self::{
    folder::Overlap,
    kept_files::{Direction, KeptFiles},
};
pub(crate) use self::{kept_work::KeptWork, rescue::Rescue};
use crate::store::{Snapshots, snapshot_damaged};

const MOST_PASSES: usize = 10;

#[derive(Clone, Debug)]
pub struct Restore {
    pub direction: Direction,
    pub overlap: Overlap,
    /// Where the user's versions are copied. It is made only if there is one.
    pub rescue_folder: PathBuf,
}

#[derive(Debug, Default)]
pub struct Restored {
    pub has_written: bool,
    /// The files in which the user's lines were left, as users see them.
    pub left: Vec<String>,
    /// The full paths of those in which they were overwritten.
    pub overwritten: BTreeSet<PathBuf>,
}

/// After all but the last, the user's files are as they were.
#[derive(Debug)]
pub enum RestoreError {
    Conflict {
        files: Vec<String>,
        can_force: bool,
    },
    /// They were saved again each time that they were about to be written.
    KeepChanging {
        files: Vec<String>,
    },
    Failed(Problem),
    /// Some files were written, and could not be taken back.
    Unfinished(Box<RestoreError>),
}

impl From<Problem> for RestoreError {
    fn from(problem: Problem) -> Self {
        Self::Failed(problem)
    }
}

/// How far the user's files lack what was kept.
#[derive(Debug, Default)]
pub struct Missing {
    /// The full paths of the files that a redo would write.
    pub absent: BTreeSet<PathBuf>,
    /// Those of the files in which the same lines have been changed since.
    pub overlapped: BTreeSet<PathBuf>,
}

pub fn restore(
    kept: &mut Vec<KeptFiles>,
    snapshots: &Snapshots,
    request: &Restore,
) -> Result<Restored, RestoreError> {
    let mut folders = FolderRestore::open_all(kept, snapshots, request.direction)?;
    tracing::info!(?request.direction, ?request.overlap, "writing the user's files");
    match write_until_seen(&mut folders, request.overlap, &request.rescue_folder) {
        Ok(left) => {
            let mut overwritten = BTreeSet::new();
            for folder in &folders {
                let noted = folder.note_overwritten(kept, request.direction);
                overwritten.extend(noted.map_err(|problem| unfinished(problem.into()))?);
            }
            let has_written = folders.iter().any(FolderRestore::has_written);
            Ok(Restored {
                has_written,
                left,
                overwritten,
            })
        }
        Err(cause) => {
            folders.retain_mut(FolderRestore::turn_back);
            match write_until_seen(&mut folders, Overlap::Leave, &request.rescue_folder) {
                Ok(left) if left.is_empty() => Err(cause),
                _ => Err(unfinished(cause)),
            }
        }
    }
}

fn unfinished(cause: RestoreError) -> RestoreError {
    RestoreError::Unfinished(Box::new(cause))
}

/// Returns the files that were left to the user.
fn write_until_seen(
    folders: &mut [FolderRestore],
    overlap: Overlap,
    rescue_folder: &Path,
) -> Result<Vec<String>, RestoreError> {
    for folder in folders.iter() {
        folder.clear_after_kill(rescue_folder)?;
    }
    let mut unwritten = Vec::new();
    for _ in 0..MOST_PASSES {
        let passes = folders.iter().map(|folder| folder.plan(overlap));
        let passes = passes.collect::<Result<Vec<Pass>, _>>()?;
        let names = |paths: fn(&Pass) -> Vec<&PathBuf>| -> Vec<String> {
            let all = folders.iter().zip(&passes);
            all.flat_map(|(folder, pass)| paths(pass).into_iter().map(|path| folder.name_of(path)))
                .collect()
        };
        let damaged = names(|pass| pass.damaged.iter().collect());
        if !damaged.is_empty() {
            return Err(snapshot_damaged(&damaged).into());
        }
        let files = names(|pass| pass.refused.union(&pass.blocked).collect());
        if !files.is_empty() {
            let can_force = passes.iter().all(|pass| pass.blocked.is_empty());
            return Err(RestoreError::Conflict { files, can_force });
        }
        unwritten = names(|pass| pass.writes.keys().collect());
        if unwritten.is_empty() {
            return Ok(names(|pass| pass.left.iter().collect()));
        }

        // All are written aside first, so that a full disk changes nothing.
        let mut swaps = Vec::new();
        for (folder, pass) in folders.iter_mut().zip(&passes) {
            swaps.push(folder.prepare(pass, rescue_folder)?);
        }
        for swap in swaps {
            swap.carry_out()?;
        }
    }
    Err(RestoreError::KeepChanging { files: unwritten })
}

/// It writes nothing.
pub fn find_missing(kept: &[KeptFiles], snapshots: &Snapshots) -> Result<Missing, Problem> {
    let mut missing = Missing::default();
    for folder in FolderRestore::open_all(kept, snapshots, Direction::Redo)? {
        let pass = folder.plan(Overlap::Leave)?;
        let absent = pass.writes.keys().map(|path| folder.place_of(path));
        missing.absent.extend(absent);
        let overlapped = pass.left.iter().map(|path| folder.place_of(path));
        missing.overlapped.extend(overlapped);
    }
    Ok(missing)
}
