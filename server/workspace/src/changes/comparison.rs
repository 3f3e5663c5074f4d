//! A run's changes for reading: which files, and the content of one at a time.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use goalpost_diff::{Content, FileChange, LARGEST_FILE, is_lockfile};
use goalpost_model::{
    Phrase, Problem, phrase,
    review::{Change, Diffstat, FileEntry},
};
use goalpost_support::Result;

use super::record::Changes;
use crate::{
    snapshot::Tracked,
    store::{
        Mode, ObjectId, Shadow, Snapshots, Version, changed_versions, count_lines, renames,
        snapshot_damaged,
    },
};

pub struct Comparison<'a> {
    pub changes: &'a Changes,
    pub snapshots: &'a Snapshots,
    /// Leave out what the run had done by its latest follow-up.
    pub since_follow_up: bool,
}

struct Difference {
    path: PathBuf,
    before: Option<Version>,
    after: Option<Version>,
}

impl Comparison<'_> {
    pub fn files(&self) -> Result<Vec<FileEntry>> {
        let mut entries = Vec::new();
        for tracked in self.changed_repositories() {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let differences = self.differences_in(tracked, &shadow)?;
            let may_have_renames = differences.iter().any(|one| one.before.is_none())
                && differences.iter().any(|one| one.after.is_none());
            let mut old_paths = HashMap::new();
            if may_have_renames {
                old_paths = renames(&shadow, self.start_of(tracked), &tracked.after.tree)?;
            }
            let moved: HashSet<&PathBuf> = old_paths.values().collect();
            for difference in differences.iter().filter(|one| !moved.contains(&one.path)) {
                let old_name = old_paths
                    .get(&difference.path)
                    .map(|path| tracked.name_of(path));
                entries.push(difference.entry(tracked.name_of(&difference.path), old_name));
            }
        }
        Ok(entries)
    }

    /// `old_name` is the name itself, unless the file was renamed.
    pub fn file(&self, name: &str, old_name: &str) -> Result<FileChange> {
        for tracked in self.changed_repositories() {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let differences = self.differences_in(tracked, &shadow)?;
            let named = |name| {
                differences
                    .iter()
                    .find(|one| tracked.name_of(&one.path) == name)
            };
            let (Some(old), Some(new)) = (named(old_name), named(name)) else {
                continue;
            };
            let (before, after) = (old.before.as_ref(), new.after.as_ref());
            return Ok(FileChange {
                name: name.to_owned(),
                before: content_of(before, &shadow, old_name)?,
                after: content_of(after, &shadow, name)?,
                remarks: change_of_mode(before, after).into_iter().collect(),
            });
        }
        let message = phrase!("%{name} is not among the run's changes.", name);
        Err(Problem::not_found("file-unchanged", message))
    }

    pub fn diffstat(&self) -> Result<Diffstat> {
        let mut total = Diffstat::default();
        for tracked in self.changed_repositories() {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let own = count_lines(&shadow, self.start_of(tracked), &tracked.after.tree)?;
            total.added += own.added;
            total.removed += own.removed;
        }
        Ok(total)
    }

    fn start_of<'a>(&self, tracked: &'a Tracked) -> &'a ObjectId {
        let marked = tracked
            .at_follow_up
            .as_ref()
            .filter(|_| self.since_follow_up);
        marked.unwrap_or(&tracked.before.tree)
    }

    fn changed_repositories(&self) -> impl Iterator<Item = &Tracked> {
        let all = self.changes.writable();
        all.filter(|tracked| *self.start_of(tracked) != tracked.after.tree)
    }

    fn differences_in(&self, tracked: &Tracked, shadow: &Shadow) -> Result<Vec<Difference>> {
        let versions = changed_versions(shadow, self.start_of(tracked), &tracked.after.tree)?;
        let difference = |(path, [before, after]): (PathBuf, [Option<Version>; 2])| Difference {
            path,
            before,
            after,
        };
        Ok(versions.into_iter().map(difference).collect())
    }
}

impl Difference {
    fn entry(&self, name: String, old_name: Option<String>) -> FileEntry {
        let sides = [&self.before, &self.after].into_iter().flatten();
        FileEntry {
            change: match (&self.before, &self.after) {
                (None, _) if old_name.is_none() => Change::Added,
                (_, None) => Change::Deleted,
                _ => Change::Modified,
            },
            version: sides
                .map(|side| hex::encode(&side.id.as_bytes()[..5]))
                .collect(),
            is_lockfile: is_lockfile(&name),
            is_judge: false,
            name,
            old_name,
        }
    }
}

fn content_of(version: Option<&Version>, shadow: &Shadow, name: &str) -> Result<Content> {
    let Some(Version { id, .. }) = version else {
        return Ok(Content::Absent);
    };
    if let Some(size) = shadow
        .objects
        .size_of(id)
        .filter(|size| *size > LARGEST_FILE)
    {
        return Ok(Content::TooLarge(size));
    }
    let bytes = shadow.objects.read(id)?;
    bytes
        .map(Content::Bytes)
        .ok_or_else(|| snapshot_damaged(&[name.to_owned()]))
}

fn change_of_mode(before: Option<&Version>, after: Option<&Version>) -> Option<Phrase> {
    let (before, after) = (before.map(|version| version.mode), after?.mode);
    match (before, after) {
        (_, Mode::Link) => Some(phrase!(
            "This is a symbolic link, and its line is where it leads."
        )),
        (Some(Mode::Link), _) => Some(phrase!("This was a symbolic link.")),
        _ if before.is_some_and(Mode::can_be_run) == after.can_be_run() => None,
        _ if after.can_be_run() => Some(phrase!("It can now be run as a program.")),
        _ => Some(phrase!("It can no longer be run as a program.")),
    }
}
