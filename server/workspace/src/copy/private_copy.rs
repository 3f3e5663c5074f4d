//! A copy that is whole, and how the programs in it see it.

use std::{
    fs::Metadata,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    sync::Mutex,
    time::SystemTime,
};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_sandbox::{Stop, boundary::Substitute};
use goalpost_support::{Result, lock, text::path_text};
use ignore::{WalkBuilder, WalkState};
use serde::{Deserialize, Serialize};

use super::own_path::with_own_paths;
use crate::{copy_layout::CopyLayout, git_folders::users_git};

const BLOCK_BYTES: u64 = 512;
/// A note that is there once the project's `setup` has succeeded.
const SET_UP: &str = "set-up";
/// A note of when each look in the copy began and ended.
const LOOKS: &str = "looks.json";

/// By the file system's clock, in seconds and nanoseconds.
pub(super) type FileTime = (i64, i64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The folders that were copied. None lies in another.
    pub roots: Vec<PathBuf>,
    /// The ignored files and folders that lie in the frozen layer.
    pub frozen: Vec<PathBuf>,
    pub is_mounted: bool,
    /// Whether the files share their blocks with the user's until they are written.
    pub is_cloned: bool,
    /// By the file system's clock.
    pub began_at: SystemTime,
}

#[derive(Default)]
pub(super) struct DiskSurvey {
    /// The room that removing the folder would free.
    pub bytes: u64,
    /// The files that were written since the copy was made.
    pub written: Vec<PathBuf>,
    /// Those that were last written during a look are here instead.
    pub written_by_checks: Vec<PathBuf>,
    /// Made or emptied since the copy was made, and not during a look.
    pub empty_folders: Vec<PathBuf>,
}

pub struct PrivateCopy {
    pub(crate) layout: CopyLayout,
    pub(super) manifest: Manifest,
    made_at: FileTime,
}

impl PrivateCopy {
    /// None unless the copy is whole.
    pub(super) fn find(layout: &CopyLayout) -> Option<Self> {
        let file = layout.manifest();
        let written = file.metadata().ok()?;
        Some(Self {
            layout: layout.clone(),
            manifest: serde_json::from_slice(&fs::read(file).ok()?).ok()?,
            made_at: (written.mtime(), written.mtime_nsec()),
        })
    }

    /// From now on the copy is whole, and what is written in it is the run's.
    pub(super) fn complete(layout: &CopyLayout, manifest: &Manifest) -> Result<Self> {
        let json = serde_json::to_vec(manifest).map_err(Problem::internal)?;
        let draft = layout.manifest().with_extension("draft");
        fs::write(&draft, json)?;
        fs::rename(draft, layout.manifest())?;
        Self::find(layout).ok_or_else(|| Problem::internal("the copy has vanished"))
    }

    /// Whether programs see it at the project's own path.
    pub fn is_mounted(&self) -> bool {
        self.manifest.is_mounted
    }

    /// None if it has a path of its own.
    pub fn substitute(&self) -> Option<Substitute> {
        self.is_mounted().then(|| Substitute {
            layers: self.layout.layers(),
            roots: self.manifest.roots.clone(),
            frozen: self.manifest.frozen.clone(),
        })
    }

    pub fn is_set_up(&self) -> bool {
        self.layout.notes().join(SET_UP).exists()
    }

    pub fn mark_set_up(&self) -> std::io::Result<()> {
        fs::write(self.layout.notes().join(SET_UP), "")
    }

    pub(super) fn present_time(&self) -> Result<FileTime> {
        let mark = tempfile::tempfile_in(self.layout.notes())?.metadata()?;
        Ok((mark.ctime(), mark.ctime_nsec()))
    }

    pub(super) fn note_look_since(&self, began_at: FileTime) -> Result<()> {
        let mut looks = self.looks();
        looks.push((began_at, self.present_time()?));
        let json = serde_json::to_vec(&looks).map_err(Problem::internal)?;
        Ok(fs::write(self.layout.notes().join(LOOKS), json)?)
    }

    fn looks(&self) -> Vec<(FileTime, FileTime)> {
        let json = fs::read(self.layout.notes().join(LOOKS)).unwrap_or_default();
        serde_json::from_slice(&json).unwrap_or_default()
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.roots().iter().any(|root| path.starts_with(root))
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.manifest.roots
    }

    /// Its programs must be able to read this, and must not write it.
    pub fn shared_objects(&self) -> PathBuf {
        self.layout.shared_objects()
    }

    /// The file for `GIT_TRACE`. Its folder must be writable for the agent.
    pub fn git_log(&self) -> PathBuf {
        let file = self.layout.git_log();
        // Where it cannot be made, git warns and goes on.
        let _ = fs::create_dir_all(file.parent().unwrap_or(&file));
        file
    }

    /// For what its programs write outside the project.
    pub fn outside(&self) -> PathBuf {
        self.layout.outside()
    }

    /// Takes one of the user's files or folders out of it, where that is no change to keep.
    pub fn remove_if_ignored(&self, path: &Path) -> std::io::Result<()> {
        let (place, folder) = (self.place_of(path), path.parent().unwrap_or(path));
        let is_inside = self.covers(path) && place.canonicalize().is_ok_and(|real| real == place);
        let question = ["check-ignore", "--", &path_text(path)];
        if is_inside
            && matches!(
                users_git(folder, &Stop::default()).ask(&question, &[]),
                Ok(Some(_))
            )
        {
            fs::remove_file(&place).or_else(|_| fs::remove_dir_all(&place))?;
        }
        Ok(())
    }

    /// One of the user's paths, as a program in the copy must name it.
    pub fn path_inside(&self, path: &Path) -> PathBuf {
        if self.is_mounted() || !self.covers(path) {
            return path.to_owned();
        }
        self.layout.place_of(path)
    }

    /// Has a relative path such as `../library` lead from a copy with a path of its own to the user's folder.
    pub fn link_beside(&self, path: &Path) -> std::io::Result<()> {
        let place = self.layout.place_of(path);
        let is_above = self.roots().iter().any(|root| root.starts_with(path));
        let is_linked = path
            .ancestors()
            .any(|above| self.layout.place_of(above).is_symlink());
        if self.is_mounted() || self.covers(path) || is_above || is_linked || place.exists() {
            return Ok(());
        }
        fs::create_dir_all(place.with_file_name(""))?;
        std::os::unix::fs::symlink(path, place)
    }

    /// Where its files of one of the user's folders lie on disk, without the frozen ones.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.layout.place_of(path)
    }

    /// A text, with each of the user's paths as a program in the copy must name it.
    pub fn text_inside(&self, text: &str) -> String {
        if self.is_mounted() {
            return text.to_owned();
        }
        with_own_paths(text, self.roots(), &self.layout)
    }

    /// The room that removing one of its files or empty folders would free.
    fn own_bytes(&self, entry: &Metadata) -> u64 {
        let is_clone = self.manifest.is_cloned && !self.was_written_since_made(entry);
        if entry.is_dir() || (entry.nlink() == 1 && !is_clone) {
            entry.blocks() * BLOCK_BYTES
        } else {
            0
        }
    }

    /// Goes through one of its folders, on several cores.
    pub(super) fn survey(&self, folder: &Path) -> DiskSurvey {
        let survey = Mutex::new(DiskSurvey::default());
        let looks = self.looks();
        let is_from_look = |file: &Metadata| {
            let changed = (file.ctime(), file.ctime_nsec());
            looks
                .iter()
                .any(|(start, end)| *start < changed && changed <= *end)
        };
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false).build_parallel().run(|| {
            Box::new(|entry| {
                if let Ok(entry) = entry
                    && let Ok(found) = entry.metadata()
                {
                    let mut survey = lock(&survey);
                    survey.bytes += self.own_bytes(&found);
                    if !self.was_written_since_made(&found) {
                        return WalkState::Continue;
                    }
                    if found.is_dir() {
                        let inside = entry.path().read_dir();
                        if !is_from_look(&found) && inside.is_ok_and(|mut all| all.next().is_none())
                        {
                            survey.empty_folders.push(entry.into_path());
                        }
                    } else if is_from_look(&found) {
                        survey.written_by_checks.push(entry.into_path());
                    } else {
                        survey.written.push(entry.into_path());
                    }
                }
                WalkState::Continue
            })
        });
        let mut survey = std::mem::take(&mut *lock(&survey));
        survey.written.sort();
        survey
    }

    fn was_written_since_made(&self, file: &Metadata) -> bool {
        // Copying keeps the first time, and the second may fall in the same tick as the manifest's.
        let modified = (file.mtime(), file.mtime_nsec());
        let changed = (file.ctime(), file.ctime_nsec());
        changed > self.made_at || (modified == self.made_at && changed == self.made_at)
    }
}
