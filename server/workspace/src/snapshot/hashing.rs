//! Finds out what lies at each of many paths, on several cores.

use std::{
    collections::HashMap,
    fs::Metadata,
    io::{self, ErrorKind},
    num::NonZero,
    os::unix::fs::PermissionsExt,
    panic::resume_unwind,
    path::{Path, PathBuf},
    thread,
};

use goalpost_sandbox::Stop;
use goalpost_support::Result;

use crate::store::{Content, Hashes, Mode, Shadow, Version};

/// Fewer are not worth a thread.
const FEWEST_PATHS_PER_THREAD: usize = 500;

#[derive(Clone)]
pub enum Sighting {
    /// Also a folder, and what lies behind a link.
    Nothing,
    Unreadable,
    File(Version),
}

/// One sighting for each path, in their order.
pub fn hash_all(shadow: &Shadow, paths: &[PathBuf]) -> Result<Vec<Sighting>> {
    let hasher = Hasher {
        work_tree: &shadow.work_tree,
        known: Hashes::load(&shadow.notes, paths.len()),
        stop: &shadow.stop,
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let share = paths.len().div_ceil(cores).max(FEWEST_PATHS_PER_THREAD);
    let mut sightings = vec![Sighting::Nothing; paths.len()];
    thread::scope(|scope| -> Result<()> {
        let mut threads = Vec::new();
        for (paths, sightings) in paths.chunks(share).zip(sightings.chunks_mut(share)) {
            let work = || hasher.fill(sightings, paths);
            threads.push(thread::Builder::new().spawn_scoped(scope, work)?);
        }
        for thread in threads {
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    })?;
    hasher.known.save();
    Ok(sightings)
}

struct Hasher<'a> {
    work_tree: &'a Path,
    known: Hashes,
    stop: &'a Stop,
}

impl Hasher<'_> {
    fn fill(&self, sightings: &mut [Sighting], paths: &[PathBuf]) -> Result<()> {
        let mut real_folders = RealFolders::default();
        for (sighting, path) in sightings.iter_mut().zip(paths) {
            let seen = self.see(path, &mut real_folders);
            // First, since a stop also shows as an error in reading.
            self.stop.check()?;
            *sighting = seen?;
        }
        Ok(())
    }

    fn see(&self, path: &Path, real_folders: &mut RealFolders) -> io::Result<Sighting> {
        let full_path = self.work_tree.join(path);
        let file = match full_path.symlink_metadata() {
            Ok(file) => file,
            Err(error) if is_absence(&error) || lies_behind_link(&full_path) => {
                return Ok(Sighting::Nothing);
            }
            Err(_) => return Ok(Sighting::Unreadable),
        };
        if file.is_dir() || !real_folders.lead_to(&full_path) {
            return Ok(Sighting::Nothing);
        }
        let Some(mode) = mode_of(&file) else {
            return Ok(Sighting::Unreadable);
        };
        let id = match self.known.get(path, &file) {
            Some(id) => Ok(id),
            None => Content::of_file(&full_path, mode)
                .and_then(|content| content.copy_to(&mut io::sink(), self.stop)),
        };
        match id {
            Ok(id) => {
                self.known.remember(path, &file, &id);
                Ok(Sighting::File(Version { id, mode }))
            }
            Err(error) if is_absence(&error) => Ok(Sighting::Nothing),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(Sighting::Unreadable),
            Err(error) => Err(error),
        }
    }
}

/// Remembers which folders are reached without passing a link.
#[derive(Default)]
struct RealFolders(HashMap<PathBuf, bool>);

impl RealFolders {
    fn lead_to(&mut self, file: &Path) -> bool {
        let folder = file.parent().unwrap_or(file);
        let is_real = || is_real_folder(folder);
        *self.0.entry(folder.to_owned()).or_insert_with(is_real)
    }
}

/// Whether a folder exists, and is reached without passing a link.
pub fn is_real_folder(folder: &Path) -> bool {
    folder.is_dir() && folder.canonicalize().is_ok_and(|real| real == folder)
}

/// Works also where the link leads in a circle, or to a place that cannot be read.
fn lies_behind_link(file: &Path) -> bool {
    file.ancestors().skip(1).any(Path::is_symlink)
}

/// None for a pipe, a socket or a device.
fn mode_of(file: &Metadata) -> Option<Mode> {
    if file.is_symlink() {
        Some(Mode::Link)
    } else if file.is_file() {
        Some(Mode::File(file.permissions().mode() & 0o777))
    } else {
        None
    }
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
