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

use crate::store::{Content, Hashes, Mode, ObjectId, Shadow, Version, is_unchanged_since};

/// Fewer are not worth a thread.
const FEWEST_PATHS_PER_THREAD: usize = 500;

#[derive(Clone)]
pub enum PathState {
    /// Also a folder, and what lies behind a link.
    Nothing,
    Unreadable,
    File(Version),
}

/// One state for each path, in their order. `copied_at` is for a copy that nobody has worked in
/// yet, and says when its making began.
pub fn hash_all(
    shadow: &Shadow,
    paths: &[PathBuf],
    copied_at: Option<i64>,
) -> Result<Vec<PathState>> {
    let cached = |work_tree, notes| CachedFolder {
        work_tree,
        known: Hashes::load(notes, paths.len()),
        stop: &shadow.stop,
    };
    let hasher = Hasher {
        folder: cached(&shadow.work_tree, &shadow.notes),
        originals: copied_at.map(|copied_at| Originals {
            folder: cached(&shadow.users_folder, &shadow.folder),
            copied_at,
        }),
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let share = paths.len().div_ceil(cores).max(FEWEST_PATHS_PER_THREAD);
    let mut states = vec![PathState::Nothing; paths.len()];
    thread::scope(|scope| -> Result<()> {
        let mut threads = Vec::new();
        for (paths, states) in paths.chunks(share).zip(states.chunks_mut(share)) {
            let work = || hasher.fill(states, paths);
            threads.push(thread::Builder::new().spawn_scoped(scope, work)?);
        }
        for thread in threads {
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    })?;
    hasher.folder.known.save();
    if let Some(originals) = hasher.originals {
        originals.folder.known.save();
    }
    Ok(states)
}

struct CachedFolder<'a> {
    work_tree: &'a Path,
    known: Hashes,
    stop: &'a Stop,
}

impl CachedFolder<'_> {
    fn id_of(&self, path: &Path, file: &Metadata, mode: Mode) -> io::Result<ObjectId> {
        let id = match self.known.get(path, file) {
            Some(id) => id,
            None => Content::of_file(&self.work_tree.join(path), mode)?
                .copy_to(&mut io::sink(), self.stop)?,
        };
        self.known.remember(path, file, &id);
        Ok(id)
    }
}

/// The user's files. Most are known from earlier runs, so their copies need not be read.
struct Originals<'a> {
    folder: CachedFolder<'a>,
    copied_at: i64,
}

impl Originals<'_> {
    /// None unless the original still is what was copied.
    fn id_of(&self, path: &Path, copy: &Metadata, mode: Mode) -> Option<ObjectId> {
        let read_original = || self.folder.work_tree.join(path).symlink_metadata().ok();
        let is_as_copied = |original: &Metadata| {
            is_unchanged_since(original, self.copied_at)
                && mode_of(original) == Some(mode)
                && original.len() == copy.len()
                && original.modified().ok() == copy.modified().ok()
        };
        let original = read_original().filter(is_as_copied)?;
        let was_known = self.folder.known.get(path, &original).is_some();
        let id = self.folder.id_of(path, &original, mode).ok()?;
        // The user may have saved the file while it was read.
        (was_known || is_as_copied(&read_original()?)).then_some(id)
    }
}

struct Hasher<'a> {
    folder: CachedFolder<'a>,
    originals: Option<Originals<'a>>,
}

impl Hasher<'_> {
    fn fill(&self, states: &mut [PathState], paths: &[PathBuf]) -> Result<()> {
        let mut real_folders = RealFolders::default();
        for (state, path) in states.iter_mut().zip(paths) {
            let seen = self.see(path, &mut real_folders);
            // First, since a stop also shows as an error in reading.
            self.folder.stop.check()?;
            *state = seen?;
        }
        Ok(())
    }

    fn see(&self, path: &Path, real_folders: &mut RealFolders) -> io::Result<PathState> {
        let full_path = self.folder.work_tree.join(path);
        let file = match full_path.symlink_metadata() {
            Ok(file) => file,
            Err(error) if is_absence(&error) || lies_behind_link(&full_path) => {
                return Ok(PathState::Nothing);
            }
            Err(_) => return Ok(PathState::Unreadable),
        };
        if file.is_dir() || !real_folders.lead_to(&full_path) {
            return Ok(PathState::Nothing);
        }
        let Some(mode) = mode_of(&file) else {
            return Ok(PathState::Unreadable);
        };
        if let Some(originals) = &self.originals
            && let Some(id) = originals.id_of(path, &file, mode)
        {
            self.folder.known.remember(path, &file, &id);
            return Ok(PathState::File(Version { id, mode }));
        }
        match self.folder.id_of(path, &file, mode) {
            Ok(id) => Ok(PathState::File(Version { id, mode })),
            Err(error) if is_absence(&error) => Ok(PathState::Nothing),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(PathState::Unreadable),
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

/// Reads what lies at a place, whatever is remembered of it. None unless that is a file or a link.
pub fn version_of(place: &Path) -> Option<Version> {
    let mode = mode_of(&place.symlink_metadata().ok()?)?;
    let content = Content::of_file(place, mode).ok()?;
    let id = content.copy_to(&mut io::sink(), &Stop::default()).ok()?;
    Some(Version { id, mode })
}

#[cfg(test)]
mod tests {
    use goalpost_support::{RunId, now};
    use goalpost_testing::Folder;

    use super::*;
    use crate::{copy_layout::CopyLayout, store::blob_id};

    /// The id that is found for the copy of a file, after a script has run in the user's folder.
    fn id_in_copy(users_script: &str, copied_at: i64) -> ObjectId {
        let root = Folder::temporary();
        let project = root.folder("project");
        project.write("a.txt", "copied");
        let layout = CopyLayout::at(root.at("copy"));
        let run = RunId::from("run");
        let shadow = Shadow::open(&root.at("shadow"), project.path(), &run, &Stop::default());
        let shadow = shadow.unwrap().in_copy(&layout);
        let copy = shadow.work_tree.display();
        project.shell(format!(
            "copy='{copy}'; mkdir -p $copy; cp -p a.txt $copy; {users_script}"
        ));

        match &hash_all(&shadow, &["a.txt".into()], Some(copied_at)).unwrap()[..] {
            [PathState::File(version)] => version.id.clone(),
            _ => panic!("the file was not seen"),
        }
    }

    #[test]
    fn a_copy_gets_its_own_id_whatever_has_become_of_the_original() {
        let copied = blob_id(b"copied");
        let disguised_edit = "printf edited > a.txt; touch -r $copy/a.txt a.txt";
        assert_eq!(id_in_copy(disguised_edit, now()), copied);
        // As when a folder of older files has taken the place of the one that was copied.
        for script in [
            "true",
            "rm a.txt",
            "printf edited > a.txt; touch -t 200001010000 a.txt",
        ] {
            assert_eq!(id_in_copy(script, i64::MAX), copied, "{script}");
        }
    }
}
