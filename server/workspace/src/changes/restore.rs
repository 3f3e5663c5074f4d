//! Takes a repository from one snapshot to another, touching only what differs between the two.

use std::{
    collections::BTreeSet,
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_model::run::Change;
use walkdir::WalkDir;

use super::{
    git_state::Transition,
    ignored::Ignored,
    index::Index,
    shadow::{Difference, Shadow},
    snapshot::Snapshot,
};
use crate::{Result, git::Git, text::path_text};

pub struct Restoration<'a> {
    pub shadow: Shadow,
    pub folder: &'a Path,
    pub ignored: &'a Ignored,
    pub from: &'a Snapshot,
    pub to: &'a Snapshot,
    pub now: Snapshot,
}

/// What is to happen to the index.
struct Staging {
    wanted: Index,
    present: Index,
    paths: BTreeSet<PathBuf>,
    /// Where the user has staged a version that exists nowhere else.
    conflicts: Vec<PathBuf>,
}

impl Restoration<'_> {
    /// The files and branches where going ahead would destroy later work.
    pub fn conflicts(&self) -> Result<BTreeSet<String>> {
        let (edited, pending) = (
            self.shadow.changed_paths(&self.from.tree, &self.now.tree)?,
            self.pending()?,
        );
        let touched: BTreeSet<&Path> = pending
            .iter()
            .map(|difference| difference.path.as_path())
            .collect();
        let is_in_the_way = |path: &Path| {
            let below = WalkDir::new(self.folder.join(path))
                .min_depth(1)
                .follow_root_links(false)
                .into_iter()
                .flatten();
            let mut files_below = below.filter(|entry| !entry.file_type().is_dir());
            let is_foreign_file = |above: &Path| {
                !touched.contains(above)
                    && self
                        .folder
                        .join(above)
                        .symlink_metadata()
                        .is_ok_and(|m| !m.is_dir())
            };
            path.ancestors().skip(1).any(is_foreign_file)
                || files_below.any(|entry| {
                    !entry
                        .path()
                        .strip_prefix(self.folder)
                        .is_ok_and(|path| touched.contains(path))
                })
        };
        let blocked = pending.iter().filter(|Difference { path, change, .. }| {
            edited.contains(path) || *change != Change::Deleted && is_in_the_way(path)
        });
        let mut conflicts: BTreeSet<String> = blocked
            .map(|difference| path_text(&difference.path))
            .collect();
        if let Some(transition) = self.transition() {
            conflicts.extend(transition.conflicts());
            conflicts.extend(
                self.staging(transition)?
                    .conflicts
                    .iter()
                    .map(|path| path_text(path)),
            );
        }
        Ok(conflicts)
    }

    pub fn carry_out(&self) -> Result<()> {
        // First, since a locked index or branch is the likeliest failure.
        let staging = self
            .transition()
            .map(|transition| self.staging(transition))
            .transpose()?;
        if let Some((staging, transition)) = staging.as_ref().zip(self.transition()) {
            staging
                .wanted
                .write(&Git::at(self.folder), &staging.present, &staging.paths)?;
            transition.carry_out(&self.shadow, self.folder)?;
        }
        let (deleted, written): (Vec<_>, Vec<_>) = self
            .pending()?
            .into_iter()
            .partition(|difference| difference.change == Change::Deleted);
        let [deleted, written] = [deleted, written].map(|differences| {
            differences
                .into_iter()
                .map(|difference| difference.path)
                .collect::<Vec<_>>()
        });
        for parent in deleted
            .iter()
            .chain(&written)
            .flat_map(|path| path.ancestors().skip(1))
            .collect::<BTreeSet<_>>()
        {
            let parent = self.folder.join(parent);
            // The agent may have left a folder read-only, as Go does with its modules.
            if let Some(mode) = parent
                .symlink_metadata()
                .ok()
                .map(|folder| folder.permissions().mode())
                .filter(|mode| mode & 0o200 == 0)
            {
                fs::set_permissions(parent, Permissions::from_mode(mode | 0o200))?;
            }
        }
        self.ignored.move_back(self.folder, &deleted)?;
        for path in &deleted {
            self.folder
                .join(path)
                .symlink_metadata()
                .map_or(Ok(()), |_| fs::remove_file(self.folder.join(path)))?;
            let parents = path
                .ancestors()
                .skip(1)
                .filter(|parent| !parent.as_os_str().is_empty())
                .map(|parent| self.folder.join(parent));
            parents
                .filter(|parent| parent.exists())
                .all(|parent| fs::remove_dir(parent).is_ok());
        }
        self.shadow.check_out(&self.to.tree, &written)?;
        for path in written
            .iter()
            .filter(|path| !self.folder.join(path).is_symlink())
        {
            fs::set_permissions(
                self.folder.join(path),
                Permissions::from_mode(self.to.mode_of(path)),
            )?;
        }
        staging.map_or(Ok(()), |staging| {
            staging.wanted.mark_intents(self.folder, &staging.paths)
        })
    }

    /// What is still to do. A file that already is as it should be needs nothing, so a failed attempt can be repeated.
    fn pending(&self) -> Result<Vec<Difference>> {
        let wanted = self.shadow.changed_paths(&self.from.tree, &self.to.tree)?;
        Ok(self
            .shadow
            .differences(&self.now.tree, &self.to.tree)?
            .into_iter()
            .filter(|difference| wanted.contains(&difference.path))
            .collect())
    }

    fn transition(&self) -> Option<Transition<'_>> {
        Some(Transition {
            from: self.from.git.as_ref()?,
            to: self.to.git.as_ref()?,
            now: self.now.git.as_ref()?,
        })
    }

    fn staging(&self, Transition { from, to, now }: Transition) -> Result<Staging> {
        let load = |object| Index::load(&self.shadow, object);
        let (left, wanted, present) = (load(&from.index)?, load(&to.index)?, load(&now.index)?);
        let (mut paths, mut conflicts) = (left.differences(&wanted), Vec::new());
        let (staged_since, still_to_do) =
            (left.differences(&present), present.differences(&wanted));
        if !staged_since.is_empty() {
            // To have staged the run's own result, for a review, is no work of the user's. To have committed it is.
            let unstaged: BTreeSet<_> = Git::at(self.folder)
                .paths(&["diff", "--name-only", "--no-renames", "-z"])?
                .into_iter()
                .collect();
            let own_files = self.shadow.changed_paths(&self.from.tree, &self.to.tree)?;
            for path in staged_since.intersection(&still_to_do) {
                if present.has(path) && unstaged.contains(path) {
                    conflicts.extend(paths.contains(path).then(|| path.clone()));
                } else if own_files.contains(path) && now.commit == from.commit {
                    paths.insert(path.clone());
                }
            }
        }
        paths.retain(|path| still_to_do.contains(path));
        Ok(Staging {
            wanted,
            present,
            paths,
            conflicts,
        })
    }
}
