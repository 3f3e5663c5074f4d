//! Takes a repository from one snapshot to another, touching only what differs between the two.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_model::run::Change;
use walkdir::WalkDir;

use super::{
    shadow::{Difference, Shadow},
    snapshot::{GitState, Snapshot},
};
use crate::{
    Result,
    git::{self, Git},
    text::path_text,
};

pub struct Restoration<'a> {
    pub shadow: Shadow,
    pub folder: &'a Path,
    pub from: &'a Snapshot,
    pub to: &'a Snapshot,
    pub now: Snapshot,
}

/// An index's entries by path. A path in conflict has several.
type Entries<'a> = BTreeMap<&'a [u8], Vec<&'a [u8]>>;

impl Restoration<'_> {
    /// The files and branches where going ahead would destroy later work.
    pub fn conflicts(&self) -> Result<Vec<String>> {
        let paths = |differences: Vec<Difference>| {
            differences.into_iter().map(|difference| difference.path).collect::<BTreeSet<_>>()
        };
        let edited = paths(self.shadow.differences(&self.from.tree, &self.now.tree)?);
        let pending = self.pending()?;
        let touched: BTreeSet<&Path> = pending.iter().map(|difference| difference.path.as_path()).collect();
        let is_in_the_way = |path: &Path| {
            let below =
                WalkDir::new(self.folder.join(path)).min_depth(1).follow_root_links(false).into_iter().flatten();
            let mut files_below = below.filter(|entry| !entry.file_type().is_dir());
            let is_foreign_file = |above: &Path| {
                !touched.contains(above) && self.folder.join(above).symlink_metadata().is_ok_and(|m| !m.is_dir())
            };
            path.ancestors().skip(1).any(is_foreign_file)
                || files_below
                    .any(|entry| !entry.path().strip_prefix(self.folder).is_ok_and(|path| touched.contains(path)))
        };
        let blocked = pending.iter().filter(|Difference { path, change, .. }| {
            edited.contains(path) || *change != Change::Deleted && is_in_the_way(path)
        });
        let mut conflicts: Vec<String> = blocked.map(|difference| path_text(&difference.path)).collect();

        if let Some((from, to, now)) = self.git_states() {
            let moved = moved_branches(from, to)
                .filter(|name| ![from, to].iter().any(|state| state.branches.get(*name) == now.branches.get(*name)));
            conflicts.extend(moved.cloned());
            let history_differs = (&from.branch, &from.commit) != (&to.branch, &to.commit);
            if history_differs && ![from, to].iter().any(|state| head_of(state) == head_of(now)) {
                conflicts.push("HEAD".to_owned());
            }
        }
        Ok(conflicts)
    }

    pub fn carry_out(&self) -> Result<()> {
        // First, since a locked index or branch is the likeliest failure.
        if let Some((from, to, now)) = self.git_states() {
            self.restore_index(from, to)?;
            restore_branches(&Git::at(self.folder), from, to, now)?;
        }
        let (deleted, written): (Vec<_>, Vec<_>) =
            self.pending()?.into_iter().partition(|difference| difference.change == Change::Deleted);
        for Difference { path, .. } in &deleted {
            fs::remove_file(self.folder.join(path))?;
            let mut parents = path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            parents.all(|parent| fs::remove_dir(self.folder.join(parent)).is_ok());
        }
        let written: Vec<PathBuf> = written.into_iter().map(|difference| difference.path).collect();
        self.shadow.check_out(&self.to.tree, &written)?;
        for path in written.iter().filter(|path| !self.folder.join(path).is_symlink()) {
            fs::set_permissions(self.folder.join(path), Permissions::from_mode(self.to.mode_of(path)))?;
        }
        Ok(())
    }

    /// What is still to do. A file that already is as it should be needs nothing, so a failed attempt can be repeated.
    fn pending(&self) -> Result<Vec<Difference>> {
        let wanted = self.shadow.differences(&self.from.tree, &self.to.tree)?;
        let wanted: BTreeSet<PathBuf> = wanted.into_iter().map(|difference| difference.path).collect();
        Ok(self
            .shadow
            .differences(&self.now.tree, &self.to.tree)?
            .into_iter()
            .filter(|difference| wanted.contains(&difference.path))
            .collect())
    }

    fn git_states(&self) -> Option<(&GitState, &GitState, &GitState)> {
        Some((self.from.git.as_ref()?, self.to.git.as_ref()?, self.now.git.as_ref()?))
    }

    fn restore_index(&self, from: &GitState, to: &GitState) -> Result<()> {
        let (from, to) = (self.shadow.bytes(&from.index)?, self.shadow.bytes(&to.index)?);
        let (from, to) = (entries(&from), entries(&to));
        let mut lines = Vec::new();
        for path in
            from.keys().chain(to.keys()).filter(|path| from.get(*path) != to.get(*path)).collect::<BTreeSet<_>>()
        {
            // Mode 0 removes the path, whichever object is named.
            let any = from.get(path).or(to.get(path)).map_or(&[][..], |entries| entries[0]);
            lines.extend([b"0", &any[any.iter().position(|byte| *byte == b' ').unwrap_or(0)..], b"\0"].concat());
            lines.extend(to.get(path).into_iter().flatten().flat_map(|entry| [entry, &b"\0"[..]].concat()));
        }
        if !lines.is_empty() {
            Git::at(self.folder).feed(&["update-index", "-z", "--index-info"], &lines)?;
        }
        Ok(())
    }
}

fn entries(listing: &[u8]) -> Entries<'_> {
    let mut entries = Entries::new();
    for entry in git::records(listing) {
        entries.entry(entry.splitn(2, |byte| *byte == b'\t').last().unwrap_or_default()).or_default().push(entry);
    }
    entries
}

/// A branch's name, or the commit if none is checked out.
fn head_of(state: &GitState) -> Option<&String> {
    state.branch.as_ref().or(state.commit.as_ref())
}

/// Only a branch that was checked out counts. Any other may have been moved from another worktree.
fn moved_branches<'a>(from: &'a GitState, to: &'a GitState) -> impl Iterator<Item = &'a String> {
    let checked_out: BTreeSet<&String> = from.branch.iter().chain(&to.branch).collect();
    checked_out.into_iter().filter(|name| from.branches.get(*name) != to.branches.get(*name))
}

fn restore_branches(git: &Git, from: &GitState, to: &GitState, now: &GitState) -> Result<()> {
    const WHY: &str = "goalpost: undo";
    for name in moved_branches(from, to).filter(|name| now.branches.get(*name) != to.branches.get(*name)) {
        match to.branches.get(name) {
            Some(commit) => git.text(&["update-ref", "-m", WHY, name, commit])?,
            None => git.text(&["update-ref", "-m", WHY, "-d", name])?,
        };
    }
    match (&to.branch, &to.commit) {
        _ if head_of(from) == head_of(to) => Ok(()),
        (Some(branch), _) => git.text(&["symbolic-ref", "-m", WHY, "HEAD", branch]).map(drop),
        (None, Some(commit)) => git.text(&["update-ref", "-m", WHY, "--no-deref", "HEAD", commit]).map(drop),
        (None, None) => Ok(()),
    }
}
