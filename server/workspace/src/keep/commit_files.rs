//! A run's changed files as `git add` would store them in the user's repository.

use std::path::{Path, PathBuf};

use goalpost_support::Result;

use super::{
    attributes::{Attributes, ensure_defined, holds_attributes, is_defined},
    drafting::{Drafting, Entry},
};
use crate::{
    snapshot::{Snapshot, Tracked},
    store::{Shadow, Snapshots, Version, blob_id, changed_versions},
};

/// By their paths in the repository.
#[derive(Default)]
pub struct CommitFiles {
    pub before: Vec<(PathBuf, Option<Entry>)>,
    pub after: Vec<(PathBuf, Option<Entry>)>,
    pub uses_lfs: bool,
}

/// The parts of one repository that a run could write, on top of one commit.
pub struct Parts<'a> {
    pub folders: &'a [&'a Tracked],
    pub drafting: &'a Drafting,
    pub parent: Option<&'a str>,
    pub snapshots: &'a Snapshots,
}

impl Parts<'_> {
    pub fn changed_files(&self) -> Result<CommitFiles> {
        let drafting = self.drafting;
        let earlier = self.attributes(|tracked| &tracked.before)?;
        let later = self.attributes(|tracked| &tracked.after)?;
        let (earlier_git, later_git) = (earlier.git(drafting), later.git(drafting));
        if !self.has_users_attributes()? {
            later.ensure_git_can_read(drafting)?;
        }
        let mut files = CommitFiles::default();
        for tracked in self.folders {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let mut changed = changed_versions(&shadow, &tracked.before.tree, &tracked.after.tree)?;
            if changed.keys().any(|path| holds_attributes(path)) {
                for (path, version) in self.with_new_filter(tracked, &shadow, [&earlier, &later])? {
                    changed
                        .entry(path)
                        .or_insert([Some(version.clone()), Some(version)]);
                }
            }
            for (path, [before, after]) in changed {
                let path = self.in_repository(tracked, &path);
                let mut converter = Some(&later_git);
                let mut entry = None;
                if let Some(version) = &before {
                    let stored = drafting.store(&shadow, &path, version, Some(&earlier_git))?;
                    let converted = entry.insert(stored);
                    let exact = version.id.to_string();
                    // Git leaves the line endings of a file that was committed with them.
                    if let Some(parent) = self.parent.filter(|_| converted.id != exact)
                        && drafting
                            .find_in(parent, &path)?
                            .is_some_and(|(_, id)| id == exact)
                    {
                        converted.id = exact;
                        let is_filtered =
                            later.filters_of(drafting, std::slice::from_ref(&path))?;
                        converter = converter.filter(|_| !is_filtered.is_empty());
                    }
                }
                let after =
                    after.map(|version| drafting.store(&shadow, &path, &version, converter));
                files.before.push((path.clone(), entry));
                files.after.push((path, after.transpose()?));
            }
        }

        let written = files.after.iter().filter(|(_, entry)| entry.is_some());
        let written: Vec<PathBuf> = written.map(|(path, _)| path.clone()).collect();
        let filters = later.filters_of(drafting, &written)?;
        if files.after.iter().any(|(path, _)| holds_attributes(path)) {
            let known = earlier.filters_of(drafting, &written)?;
            let new: Vec<_> = filters
                .iter()
                .filter(|name| !known.contains(name))
                .collect();
            ensure_defined(&later_git, &new)?;
        }
        files.uses_lfs = filters.iter().any(|name| name == "lfs") && is_defined(&later_git, "lfs")?;
        Ok(files)
    }

    /// The committed files that the run's attributes give another filter, as `git lfs track` does.
    fn with_new_filter(
        &self,
        tracked: &Tracked,
        shadow: &Shadow,
        [earlier, later]: [&Attributes; 2],
    ) -> Result<Vec<(PathBuf, Version)>> {
        let (Some(parent), drafting) = (self.parent, self.drafting) else {
            return Ok(Vec::new());
        };
        let files = tracked.after.files(shadow)?;
        let paths: Vec<_> = files
            .versions()
            .map(|(path, _)| self.in_repository(tracked, path))
            .collect();
        let old = earlier.filter_of_each(drafting, &paths)?;
        let new = later.filter_of_each(drafting, &paths)?;
        let mut found = Vec::new();
        for (((own, version), path), (old, new)) in
            files.versions().zip(&paths).zip(old.iter().zip(&new))
        {
            // The user's uncommitted work stays out of the branch.
            if old != new
                && let Some((_, committed)) = drafting.find_in(parent, path)?
            {
                let stored = drafting.store(shadow, path, version, Some(&earlier.git(drafting)))?;
                if stored.id == committed {
                    found.push((own.clone(), version.clone()));
                }
            }
        }
        Ok(found)
    }

    /// Whether the `.gitattributes` in the user's folder are, as of now, those that the run ended with.
    fn has_users_attributes(&self) -> Result<bool> {
        for tracked in self.folders {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let (known, files) = (tracked.known_paths(&shadow)?, tracked.after.files(&shadow)?);
            for path in known.iter().filter(|path| holds_attributes(path)) {
                let users = fs_err::read(tracked.folder.join(path)).ok();
                if users.map(|text| blob_id(&text)).as_ref() != files.get(path).map(|own| &own.id) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn attributes(&self, side: fn(&Tracked) -> &Snapshot) -> Result<Attributes> {
        let mut entries = Vec::new();
        for tracked in self.folders {
            let shadow = self.snapshots.open(&tracked.folder)?;
            let files = side(tracked).files(&shadow)?;
            let known = tracked.known_paths(&shadow)?;
            for path in known.iter().filter(|path| holds_attributes(path)) {
                let stored = files
                    .get(path)
                    .map(|version| self.drafting.store(&shadow, path, version, None));
                entries.push((self.in_repository(tracked, path), stored.transpose()?));
            }
        }
        Attributes::of(self.drafting, self.parent, &entries)
    }

    fn in_repository(&self, tracked: &Tracked, path: &Path) -> PathBuf {
        let part = tracked.folder.strip_prefix(self.drafting.repository());
        part.unwrap_or(Path::new("")).join(path)
    }
}
