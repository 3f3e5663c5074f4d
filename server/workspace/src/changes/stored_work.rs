//! A run's work as its snapshots have it, so that no copy is needed to read or to vary it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_proof::{Edit, Edits, Work};
use goalpost_support::Result;

use super::Changes;
use crate::{
    snapshot::Snapshot,
    store::{Batch, Files, Mode, Snapshots, Version},
};

const MODE_OF_NEW_FILE: Mode = Mode::File(0o644);

pub struct StoredWork {
    changes: Changes,
    snapshots: Snapshots,
    /// By the names that users see: the file's repository, and its version before and after.
    files: BTreeMap<String, (PathBuf, [Option<Version>; 2])>,
    original_files: Vec<String>,
    changed: Vec<String>,
}

impl StoredWork {
    /// The `snapshots` may be another run's, which from now on keeps what the changes need.
    pub fn read(changes: Changes, snapshots: &Snapshots) -> Result<Self> {
        changes.hold_in(snapshots)?;
        let (mut files, mut original_files, mut changed) =
            (BTreeMap::new(), Vec::new(), Vec::new());
        for tracked in changes.writable() {
            let shadow = snapshots.open(&tracked.folder)?;
            let (before, after) = (
                tracked.original().files(&shadow)?,
                tracked.after.files(&shadow)?,
            );
            for path in before.paths().chain(after.paths()) {
                let versions = [&before, &after].map(|side| side.get(path).cloned());
                files.insert(tracked.name_of(path), (tracked.folder.clone(), versions));
            }
            original_files.extend(before.paths().map(|path| tracked.name_of(path)));
            changed.extend(
                before
                    .differences(&after)
                    .iter()
                    .map(|path| tracked.name_of(path)),
            );
        }
        changed.sort();
        Ok(Self {
            changes,
            snapshots: snapshots.clone(),
            files,
            original_files,
            changed,
        })
    }

    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Changes that end with the work so edited. A new file gets its permissions from the `source` of its text.
    pub fn edited(&self, edits: &Edits, source: &Self) -> Result<Changes> {
        let mut changes = self.changes.clone();
        for tracked in &mut changes.repositories {
            let own = edits.iter().filter_map(|(name, edit)| {
                let (folder, [_, after]) = source.files.get(name).or(self.files.get(name))?;
                let path = Path::new(name)
                    .strip_prefix(&tracked.name)
                    .unwrap_or(Path::new(name));
                (*folder == tracked.folder).then_some((path, edit, after))
            });
            let own: Vec<_> = own.collect();
            if own.is_empty() {
                continue;
            }
            let shadow = self.snapshots.open(&tracked.folder)?;
            let (original, mut files) = (
                tracked.original().files(&shadow)?,
                tracked.after.files(&shadow)?,
            );
            for (path, edit, version) in own {
                let Edit::Text(text) = edit else {
                    files.take_from(&original, path);
                    continue;
                };
                let version = match version {
                    // Bytes that are no text would not survive it.
                    Some(version) if self.text_of(&tracked.folder, version) == *text => {
                        version.clone()
                    }
                    _ => Version {
                        id: Batch::store_blob(&shadow, text.as_bytes())?,
                        mode: version.as_ref().map_or(MODE_OF_NEW_FILE, |own| own.mode),
                    },
                };
                files.take_from(&Files::from_iter([(path.to_owned(), version)]), path);
            }
            let mut batch = Batch::new(&shadow);
            let nested = tracked.after.nested.clone();
            tracked.after = Snapshot::of_files(&files, &mut batch)?;
            tracked.after.nested = nested;
            batch.finish(std::slice::from_ref(&tracked.after.tree))?;
        }
        Ok(changes)
    }

    fn text_of(&self, repository: &Path, version: &Version) -> String {
        self.snapshots.text_of(repository, &version.id)
    }

    fn side_of(&self, name: &str, side: usize) -> Option<String> {
        let (repository, versions) = self.files.get(name)?;
        Some(self.text_of(repository, versions[side].as_ref()?))
    }
}

impl Work for StoredWork {
    fn original_files(&self) -> &[String] {
        &self.original_files
    }

    fn changed(&self) -> &[String] {
        &self.changed
    }

    fn ignored_changes(&self) -> &[String] {
        &[]
    }

    fn before(&self, name: &str) -> Option<String> {
        self.side_of(name, 0)
    }

    fn after(&self, name: &str) -> Option<String> {
        self.side_of(name, 1)
    }
}
