//! A run's changes, as they are stored with it.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use goalpost_model::{
    run::{Boundary, FileDiff},
    scope::Access,
};
use goalpost_sandbox::Stop;
use goalpost_support::Result;
use serde::{Deserialize, Serialize};

use super::{
    changed_files::ChangedFiles,
    diff::diff_of,
    fingerprint::Fingerprint,
    leftovers::{Leftovers, some_of},
    user_edits,
    warning::{Warning, warnings_of},
};
use crate::{
    git_folders::{is_repository, is_under_git},
    restore::{self, Restore},
    scope::Scope,
    snapshot::{Tracked, Unheld},
    store::{Snapshots, Trees},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    pub(crate) repositories: Vec<Tracked>,
    /// What keeping a copy as files has changed in the user's folders. Undo works on these.
    #[serde(default)]
    pub(crate) kept: Vec<Tracked>,
    #[serde(default)]
    pub(crate) leftovers: Leftovers,
    /// The files in which a sync left a conflict for the agent, by their full paths.
    #[serde(default)]
    pub(crate) conflicted: BTreeSet<String>,
    /// Writable folders that git does not cover.
    pub untracked: Vec<PathBuf>,
    /// Whether the run's work may hold changes that have not been read. Only then does one count as
    /// the run's.
    pub is_open: bool,
}

/// How things stand between two rounds.
#[derive(Clone, Debug)]
pub struct Survey {
    /// Differs whenever something writable has changed.
    pub fingerprint: u64,
    pub files: ChangedFiles,
}

impl Changes {
    /// Takes the snapshots that a stretch of work starts from, and joins them to the `earlier` ones.
    pub fn begin(
        snapshots: &Snapshots,
        scope: &Scope,
        boundary: Boundary,
        mut earlier: Self,
    ) -> Result<Self> {
        let mut changes = Self {
            is_open: true,
            ..Self::default()
        };
        for (folder, &access) in &scope.folders {
            if access == Access::Read && (boundary == Boundary::Enforced || !folder.is_dir()) {
                continue;
            }
            if let Some(mut tracked) = earlier.take_repository(folder) {
                let shadow = snapshots.open_stoppable(folder)?;
                if earlier.is_open {
                    // Work that has not been read yet must not pass for the user's.
                    tracked.close(&shadow, None)?;
                }
                user_edits::resume(&mut tracked, &shadow)?;
                changes.repositories.push(tracked);
            } else if let Some(ignored) = ignored_by_git(folder, snapshots.stop())? {
                if !changes.covers_as_part(folder, access) {
                    let shadow = snapshots.open_stoppable(folder)?;
                    let tracked = Tracked::start(&shadow, scope.name_of(folder), access, ignored)?;
                    changes.repositories.push(tracked);
                }
            } else if access == Access::Write {
                changes.untracked.push(folder.clone());
            }
        }
        Ok(changes)
    }

    fn take_repository(&mut self, folder: &Path) -> Option<Tracked> {
        let position = self
            .repositories
            .iter()
            .position(|tracked| tracked.folder == folder)?;
        Some(self.repositories.remove(position))
    }

    /// Whether a folder is just a part of one that is tracked with the same access.
    fn covers_as_part(&self, folder: &Path, access: Access) -> bool {
        let nearest = self
            .repositories
            .iter()
            .rfind(|tracked| folder.starts_with(&tracked.folder));
        !is_repository(folder) && nearest.is_some_and(|tracked| tracked.access == access)
    }

    /// Looks at the work so far, and stores none of it.
    pub fn survey(&self, snapshots: &Snapshots, scope: &Scope) -> Result<Survey> {
        let stop = snapshots.stop();
        let mut fingerprint = Fingerprint::default();
        let mut files = ChangedFiles::default();
        for tracked in &self.repositories {
            let shadow = tracked.open_at_work(snapshots, stop)?;
            let now = tracked.look(&shadow)?;
            files.add(
                tracked,
                tracked.before.files(&shadow)?.differences(&now.files),
                scope,
            );
            if tracked.access == Access::Write {
                let git = now.git.as_ref().map(|git| &git.state);
                fingerprint.add_repository(&Trees::of(&now.files).root, git);
                fingerprint.add_folders(&unheld_repositories(tracked, &now.nested), stop);
            }
        }
        fingerprint.add_folders(&self.untracked, stop);
        stop.check()?;
        Ok(Survey {
            fingerprint: fingerprint.finish(),
            files,
        })
    }

    /// The work so far, stored only for reading its diff.
    pub fn glance(&self, snapshots: &Snapshots) -> Result<Self> {
        let mut present = self.clone();
        for tracked in &mut present.repositories {
            tracked.glance(&tracked.open_at_work(snapshots, snapshots.stop())?)?;
        }
        Ok(present)
    }

    pub fn drop_glances_but(&self, latest: &Self, snapshots: &Snapshots) -> Result<()> {
        for (own, glanced) in self.repositories.iter().zip(&latest.repositories) {
            snapshots.keep_only(&own.folder, &[own.objects(), glanced.objects()].concat())?;
        }
        Ok(())
    }

    /// From now on, the changes can also be read since this moment.
    pub fn mark_follow_up(&mut self) {
        for tracked in &mut self.repositories {
            tracked.at_follow_up = Some(tracked.after.tree.clone());
        }
    }

    pub fn has_follow_up(&self) -> bool {
        self.writable()
            .any(|tracked| tracked.at_follow_up.is_some())
    }

    /// What a survey gives if nothing has changed since the latest snapshots.
    pub fn fingerprint(&self) -> u64 {
        let never = Stop::default();
        let mut fingerprint = Fingerprint::default();
        for tracked in self.writable() {
            let latest = &tracked.after;
            fingerprint.add_repository(&latest.tree, latest.git.as_ref());
            fingerprint.add_folders(&unheld_repositories(tracked, &latest.nested), &never);
        }
        fingerprint.add_folders(&self.untracked, &never);
        fingerprint.finish()
    }

    /// Takes the snapshots that the work ends with. If one fails, the others are still taken, and
    /// the changes stay open for another try.
    ///
    /// `last_heard` is the time of the run's last event, for work that ended long ago. Undo then asks
    /// before it touches a file that was written well after that.
    pub fn close(&mut self, snapshots: &Snapshots, last_heard: Option<i64>) -> Result<()> {
        let mut outcome = Ok(());
        for tracked in &mut self.repositories {
            let shadow = tracked.open_at_work(snapshots, &Stop::default());
            let closed = shadow.and_then(|shadow| tracked.close(&shadow, last_heard));
            if let Err(problem) = &closed {
                let folder = tracked.folder.display();
                tracing::warn!(%folder, %problem, "cannot take the last snapshot");
            }
            outcome = outcome.and(closed);
        }
        self.is_open = outcome.is_err();
        outcome
    }

    pub fn files(&self, snapshots: &Snapshots, scope: &Scope) -> Result<ChangedFiles> {
        let mut files = ChangedFiles::default();
        for tracked in &self.repositories {
            if tracked.has_changed_files() {
                let shadow = snapshots.open(&tracked.folder)?;
                files.add(tracked, tracked.changed_paths(&shadow)?, scope);
            }
        }
        Ok(files)
    }

    pub fn diff(&self, snapshots: &Snapshots) -> Result<Vec<FileDiff>> {
        let mut diffs = Vec::new();
        for tracked in self.writable() {
            if tracked.has_changed_files() {
                diffs.extend(diff_of(tracked, &snapshots.open(&tracked.folder)?)?);
            }
        }
        Ok(diffs)
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let of_repositories = self.repositories.iter().flat_map(warnings_of);
        let mut warnings: Vec<Warning> = of_repositories.chain(self.leftovers.warnings()).collect();
        if !self.conflicted.is_empty() {
            // Where a file is binary or was deleted, no marker shows that a conflict is still open.
            let files = some_of(&self.conflicted.iter().cloned().collect::<Vec<_>>());
            warnings.push(Warning::ConflictsLeftToAgent { files });
        }
        warnings
    }

    /// Whether the run wrote anything that git ignores.
    pub fn has_leftovers(&self) -> bool {
        !self.leftovers.entries.is_empty()
    }

    /// Whether the run wrote something ignored that no tool would make again.
    pub fn has_notable_leftovers(&self) -> bool {
        !self.leftovers.notable.is_empty()
    }

    /// Whether the snapshots that the run starts from have been taken.
    pub fn has_begun(&self) -> bool {
        !self.repositories.is_empty()
    }

    pub fn has_changed_files(&self) -> bool {
        self.writable().any(Tracked::has_changed_files)
    }

    /// Whether two states of one run end with the same files.
    pub fn ends_like(&self, other: &Self) -> bool {
        let others = other.writable().map(|tracked| &tracked.after.tree);
        self.writable()
            .map(|tracked| &tracked.after.tree)
            .eq(others)
    }

    fn is_in_copy(&self) -> bool {
        self.repositories.iter().any(Tracked::is_in_copy)
    }

    /// What the run has changed in the user's own folders.
    fn in_users_folders(&self) -> impl Iterator<Item = &Tracked> {
        self.writable()
            .filter(|tracked| !tracked.is_in_copy())
            .chain(&self.kept)
    }

    pub fn can_undo(&self) -> bool {
        self.in_users_folders().any(Tracked::has_changed)
    }

    /// For files that did not go into the user's folders after all.
    pub fn forget_kept_files(&mut self) {
        self.kept.clear();
    }

    /// Goes back to before the run, or forward again. A conflict or a damaged snapshot stops all of
    /// it before anything is touched. After any other failure, repeating it completes it.
    pub fn restore(&mut self, snapshots: &Snapshots, request: &Restore) -> Result<()> {
        if self.is_in_copy() {
            return restore::restore(&mut self.kept, snapshots, request);
        }
        restore::restore(&mut self.repositories, snapshots, request)
    }

    /// Writes the contested files to a folder, as the later snapshots have them.
    pub fn rescue_contested(&self, snapshots: &Snapshots, into: &Path) -> Result<()> {
        for tracked in self.in_users_folders() {
            if !tracked.contested.is_empty() {
                restore::rescue_contested(tracked, &snapshots.open(&tracked.folder)?, into)?;
            }
        }
        Ok(())
    }

    /// Frees the room of the run's snapshots that these have replaced. Call it only once these are
    /// stored, since a record that names the others would be left without them.
    pub fn drop_unneeded(&self, snapshots: &Snapshots) -> Result<()> {
        for tracked in &self.repositories {
            let kept = self
                .kept
                .iter()
                .filter(|kept| kept.folder == tracked.folder);
            let needed: Vec<_> = kept.chain([tracked]).flat_map(Tracked::objects).collect();
            snapshots.keep_only(&tracked.folder, &needed)?;
        }
        Ok(())
    }

    pub(crate) fn writable(&self) -> impl Iterator<Item = &Tracked> {
        self.repositories
            .iter()
            .filter(|tracked| tracked.access == Access::Write)
    }
}

/// The new repositories whose files no snapshot has.
fn unheld_repositories(tracked: &Tracked, nested: &BTreeSet<String>) -> Vec<PathBuf> {
    if tracked.is_in_copy() {
        return Vec::new();
    }
    tracked.new_repositories(nested)
}

/// None if git does not cover the folder, or does not work there.
fn ignored_by_git(folder: &Path, stop: &Stop) -> Result<Option<Unheld>> {
    if !is_under_git(folder, stop) {
        return Ok(None);
    }
    let mut ignored = Unheld::default();
    if let Err(problem) = ignored.add_ignored(folder, stop) {
        stop.check()?;
        tracing::warn!(folder = %folder.display(), %problem, "git does not work, so there is no undo");
        return Ok(None);
    }
    Ok(Some(ignored))
}
