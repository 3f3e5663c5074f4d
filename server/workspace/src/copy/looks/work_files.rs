//! A run's files before and after the agent's work, by the names that users see.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::Problem;
use goalpost_proof::Work;
use goalpost_support::{Result, text::path_text};

use super::ignored_writes::IgnoredWrites;
use crate::{
    changes::Changes,
    copy::{Copies, PrivateCopy, carrying::place_seen},
    generated::{is_build_output, is_bytecode, is_known_to_proof, lists_dependencies},
    scope::Scope,
    store::{LARGEST_TEXT_BYTES, Snapshots, Version},
};

pub struct WorkFiles {
    /// They end with the agent's work.
    pub(super) changes: Changes,
    pub(super) own_copy: PrivateCopy,
    pub(super) writes: IgnoredWrites,
    pub(super) snapshots: Snapshots,
    /// For each changed file: its repository, and its version if it existed.
    pub(super) earlier: BTreeMap<String, (PathBuf, Option<Version>)>,
    project: String,
    original_files: Vec<String>,
    changed: Vec<String>,
    /// Sorted.
    ignored_changes: Vec<String>,
}

impl WorkFiles {
    /// Takes snapshots of the work as it stands. No program may be at work on it.
    pub fn read(
        copies: &Copies,
        snapshots: &Snapshots,
        scope: &Scope,
        mut changes: Changes,
    ) -> Result<Self> {
        changes.close(snapshots)?;
        Self::of_closed(copies, snapshots, scope, changes)
    }

    /// For changes whose later snapshots have just been taken.
    pub fn of_closed(
        copies: &Copies,
        snapshots: &Snapshots,
        scope: &Scope,
        changes: Changes,
    ) -> Result<Self> {
        let mut held = Vec::new();
        let mut earlier = BTreeMap::new();
        let mut original_files = Vec::new();
        for tracked in changes.writable() {
            let shadow = snapshots.open(&tracked.folder)?;
            let (before, after) = (
                tracked.original().files(&shadow)?,
                tracked.after.files(&shadow)?,
            );
            for path in before.differences(&after) {
                let version = before.get(&path).cloned();
                earlier.insert(tracked.name_of(&path), (tracked.folder.clone(), version));
            }
            original_files.extend(before.paths().map(|path| tracked.name_of(path)));
            held.push((tracked, after));
        }
        let own_copy = PrivateCopy::find(&copies.own());
        let own_copy = own_copy.ok_or_else(|| Problem::internal("the copy has vanished"))?;
        let writes = IgnoredWrites::in_copy(&own_copy, &held, scope);
        let mut work = Self {
            changed: earlier.keys().cloned().collect(),
            original_files,
            ignored_changes: Vec::new(),
            project: path_text(&scope.project),
            snapshots: snapshots.clone(),
            changes,
            own_copy,
            writes,
            earlier,
        };
        work.ignored_changes = work.find_ignored_changes(scope);
        Ok(work)
    }

    fn find_ignored_changes(&self, scope: &Scope) -> Vec<String> {
        let writes = &self.writes;
        let mut changed = self.changed.iter();
        let has_new_dependencies = changed.any(|name| lists_dependencies(Path::new(name)));
        let mut paths: Vec<PathBuf> = writes.packages.clone();
        paths.retain(|path| !has_new_dependencies || is_known_to_proof(&self.seen_or_plain(path)));
        paths.extend(writes.others.iter().cloned());
        if self.changed.is_empty() {
            // No source has changed that it could have been built from.
            let output = writes.build_output.iter();
            paths.extend(output.filter(|path| !is_bytecode(path)).cloned());
        }
        for tracked in self.changes.writable() {
            let entries = tracked
                .ignored
                .paths()
                .map(|path| tracked.folder.join(path));
            let is_removed = |entry: &PathBuf| self.present_place(entry).is_none();
            paths.extend(entries.filter(|entry| is_removed(entry) && !is_build_output(entry)));
        }
        paths.retain(|path| {
            let present = self.present_place(path);
            !is_same(present.as_deref(), &self.original_place(path))
        });
        let mut names: Vec<String> = paths.iter().map(|path| scope.name_of(path)).collect();
        names.retain(|name| !self.earlier.contains_key(name));
        names.sort();
        names.dedup();
        names
    }

    /// The ignored files that the agent has written, and that no tool is known to have made.
    pub fn ignored_sources(&self, scope: &Scope) -> Vec<String> {
        let paths = self.writes.possible_sources.iter();
        paths.map(|path| scope.name_of(path)).collect()
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// The same, for a throwaway copy that is to get any packages which the work needs.
    pub fn changes_with_packages(&self) -> Changes {
        let mut changes = self.changes.clone();
        let lists = self
            .changed
            .iter()
            .filter(|name| lists_dependencies(Path::new(name)));
        changes.leftovers.dependency_files.extend(lists.cloned());
        changes
            .leftovers
            .entries
            .extend(self.writes.entries.iter().map(|entry| path_text(entry)));
        changes
    }

    pub(super) fn path_of(&self, name: &str) -> PathBuf {
        Path::new(&self.project).join(name)
    }

    /// Where the agent's version lies, if there is one.
    fn present_place(&self, path: &Path) -> Option<PathBuf> {
        if self.own_copy.covers(path) {
            return place_seen(&self.own_copy.layout, path);
        }
        path.symlink_metadata().is_ok().then(|| path.to_owned())
    }

    fn seen_or_plain(&self, path: &Path) -> PathBuf {
        self.present_place(path).unwrap_or_else(|| path.to_owned())
    }

    /// Where the original of an ignored file would lie.
    pub(super) fn original_place(&self, path: &Path) -> PathBuf {
        let copy = &self.own_copy;
        let is_frozen = copy.manifest.frozen.iter().any(|top| path.starts_with(top));
        if is_frozen {
            copy.layout.frozen_place_of(path)
        } else {
            path.to_owned()
        }
    }
}

impl Work for WorkFiles {
    fn original_files(&self) -> &[String] {
        &self.original_files
    }

    fn changed(&self) -> &[String] {
        &self.changed
    }

    fn ignored_changes(&self) -> &[String] {
        &self.ignored_changes
    }

    fn before(&self, name: &str) -> Option<String> {
        if let Some((repository, version)) = self.earlier.get(name) {
            return Some(self.snapshots.text_of(repository, &version.as_ref()?.id));
        }
        let ignored = &self.ignored_changes;
        if ignored
            .binary_search_by(|own| own.as_str().cmp(name))
            .is_ok()
        {
            return text_at(&self.original_place(&self.path_of(name)));
        }
        self.after(name)
    }

    fn after(&self, name: &str) -> Option<String> {
        text_at(&self.present_place(&self.path_of(name))?)
    }
}

fn text_at(place: &Path) -> Option<String> {
    let found = place.symlink_metadata().ok()?;
    if found.is_symlink() {
        return fs::read_link(place).ok().map(|target| path_text(&target));
    }
    // Only a regular file, since opening a pipe would wait for ever.
    let is_read = found.is_file() && found.len() <= LARGEST_TEXT_BYTES;
    let bytes = is_read.then(|| fs::read(place).ok()).flatten();
    let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
    found.is_file().then_some(text)
}

/// Files that are very large are compared by their sizes.
fn is_same(present: Option<&Path>, original: &Path) -> bool {
    let size = |place: &Path| place.symlink_metadata().ok().map(|found| found.len());
    present.and_then(size) == size(original) && present.and_then(text_at) == text_at(original)
}
