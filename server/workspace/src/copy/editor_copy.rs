//! A copy of a run's work for the user's editor, and how edits pass between it and the run.
//!
//! An editor runs git unasked, outside the boundary. So it never gets the run's own copy, whose git
//! settings the agent could write.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_support::{Result, text::path_text};

use super::{
    copies::Copies,
    inspection::{ignored_entry_around, reference_set_aside},
    making::CopyOrder,
    private_copy::PrivateCopy,
    side_copy::{open_side_copy, remove_side_copy},
    transfer::{Method, Transfer},
};
use crate::{
    changes::Changes,
    copy_layout::CopyLayout,
    file_writing::overwrite_copy,
    generated::{holds_dependencies, is_editors_own, is_made_by_tool},
    merge::merge_trees,
    scope::Scope,
    store::Snapshots,
};

pub struct EditorCopy {
    layout: CopyLayout,
    /// Apart from the run's, which may let go of what this copy began with.
    snapshots: Snapshots,
}

impl EditorCopy {
    /// `folder` is a real path.
    pub fn at(folder: PathBuf, snapshots: Snapshots) -> Self {
        let layout = CopyLayout::at(folder);
        Self {
            snapshots: snapshots.with_copy(&layout),
            layout,
        }
    }

    pub fn exists(&self) -> bool {
        self.note().exists()
    }

    pub fn place_of(&self, path: &Path) -> PathBuf {
        self.layout.place_of(path)
    }

    /// Of the large ignored folders it gets only the packages, which an editor needs to read the code.
    pub fn make(&self, copies: &Copies, order: &CopyOrder, changes: &Changes) -> Result<()> {
        let (copy, shared) = open_side_copy(
            self.layout.folder(),
            copies,
            &self.snapshots,
            order,
            changes,
        )?;
        let transfer = Transfer::new(self.snapshots.stop());
        for path in copy
            .manifest
            .frozen
            .iter()
            .filter(|path| holds_dependencies(path))
        {
            let place = self.layout.place_of(path);
            fs::remove_dir(&place)?;
            transfer.tree(
                &self.layout.frozen_place_of(path),
                &place,
                Method::Copy,
                &|_, _| false,
            )?;
        }
        transfer.finish()?;
        fs::write(self.made_mark(), "")?;
        self.note_shared(&shared)
    }

    pub fn has_edits(&self) -> Result<bool> {
        let shared = self.shared()?;
        for tracked in shared.writable() {
            let shadow = self
                .snapshots
                .open_in_copy(&tracked.folder, self.snapshots.stop())?;
            let (then, now) = (tracked.after.files(&shadow)?, tracked.scan(&shadow)?.files);
            // A folder that somebody has removed is no order to delete every file.
            if shadow.work_tree.exists() && !then.differences(&now).is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether it has what never joins a run: an ignored file of the user's making, a stash or another branch.
    pub fn has_work_aside(&self, scope: &Scope) -> Result<bool> {
        let (Some(copy), shared) = (PrivateCopy::find(&self.layout), self.shared()?) else {
            return Ok(false);
        };
        let mut held = Vec::new();
        for tracked in &shared.repositories {
            held.push((
                tracked,
                tracked
                    .after
                    .files(&self.snapshots.open(&tracked.folder)?)?,
            ));
        }
        let (files, made_at) = (
            self.layout.layers().files,
            fs::metadata(self.made_mark())?.modified()?,
        );
        let is_work = |place: &PathBuf| {
            let path = Path::new("/").join(place.strip_prefix(&files).unwrap_or(place));
            let is_source = |entry: PathBuf| {
                !is_made_by_tool(place, &self.place_of(&entry)) && !is_editors_own(&path)
            };
            place
                .symlink_metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|time| time >= made_at)
                && (reference_set_aside(place).is_some()
                    || ignored_entry_around(&path, &held, scope).is_some_and(is_source))
        };
        Ok(copy.survey(&files).written.iter().any(is_work))
    }

    /// Brings in the run's later work. Where the user has edited the same lines, conflict markers say so.
    /// Returns the run's changes with the user's edits.
    pub fn catch_up(&self, changes: &Changes, runs_snapshots: &Snapshots) -> Result<Changes> {
        let (mut shared, mut edited) = (self.shared()?, changes.clone());
        for own in shared
            .repositories
            .iter_mut()
            .filter(|own| self.place_of(&own.folder).exists())
        {
            let Some(runs) = edited
                .repositories
                .iter_mut()
                .find(|runs| runs.folder == own.folder)
            else {
                continue;
            };
            let shadow = self
                .snapshots
                .open_in_copy(&own.folder, self.snapshots.stop())?;
            let mut scan = own.scan(&shadow)?;
            let present = scan.store(&shadow)?;
            let merged = merge_trees(&own.after, &present, &runs.after, &shadow)?;
            let mut after = runs.after.clone();
            after.tree = merged.tree;
            overwrite_copy(&shadow, &scan.files, &after.files(&shadow)?)?;
            runs_snapshots
                .open(&own.folder)?
                .references
                .add(std::slice::from_ref(&after.tree))?;
            edited.conflicted.extend(
                merged
                    .conflicts
                    .iter()
                    .map(|path| path_text(&own.folder.join(path))),
            );
            own.after = std::mem::replace(&mut runs.after, after);
        }
        // The run takes the markers in later, as if they were edits.
        edited
            .conflicted
            .extend(std::mem::take(&mut shared.conflicted));
        shared.conflicted.clone_from(&edited.conflicted);
        self.note_shared(&shared)?;
        Ok(edited)
    }

    /// The run has stored the `edited` changes.
    pub fn note_taken(&self, edited: &Changes) -> Result<()> {
        let mut shared = self.shared()?;
        for own in &mut shared.repositories {
            if let Some(runs) = edited.writable().find(|runs| runs.folder == own.folder) {
                own.after = runs.after.clone();
            }
        }
        self.note_shared(&shared)
    }

    pub fn free(&self) -> Result<()> {
        remove_side_copy(self.layout.folder())?;
        self.snapshots.release()
    }

    /// They end with the files that it last had in common with the run.
    fn shared(&self) -> Result<Changes> {
        serde_json::from_slice(&fs::read(self.note())?).map_err(Problem::internal)
    }

    fn note_shared(&self, shared: &Changes) -> Result<()> {
        for tracked in &shared.repositories {
            self.snapshots
                .open(&tracked.folder)?
                .references
                .add(&tracked.objects())?;
        }
        let draft = self.note().with_extension("draft");
        fs::write(
            &draft,
            serde_json::to_vec(shared).map_err(Problem::internal)?,
        )?;
        Ok(fs::rename(draft, self.note())?)
    }

    /// What is older was copied, as packages are.
    fn made_mark(&self) -> PathBuf {
        self.layout.notes().join("made")
    }

    fn note(&self) -> PathBuf {
        self.layout.notes().join("shared.json")
    }
}
