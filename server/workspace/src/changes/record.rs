//! A run's changes, as they are stored with it.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use goalpost_model::{run::FileDiff, scope::Access};
use goalpost_sandbox::Stop;
use goalpost_support::{Result, RunId, text::path_text};
use serde::{Deserialize, Serialize};

use super::{
    changed_files::ChangedFiles,
    diff::diff_of,
    leftovers::{Leftovers, some_of},
    warning::ChangeWarning,
};
use crate::{
    generated::holds_dependencies,
    git_folders::users_git,
    restore::KeptFiles,
    scope::Scope,
    snapshot::Tracked,
    store::{ObjectId, Snapshots, Trees},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    pub(crate) repositories: Vec<Tracked>,
    /// What keeping has written into the user's folders, the oldest first. Undo works on these.
    pub kept: Vec<KeptFiles>,
    /// What a keep is writing there at the moment.
    pub landing: Vec<KeptFiles>,
    pub(crate) leftovers: Leftovers,
    /// The files in which a conflict was left for the agent, by their full paths.
    pub(crate) conflicted: BTreeSet<String>,
    /// Whether the copy may hold changes that have not been read.
    pub is_open: bool,
    /// Of a plan: the tasks whose work it holds, in the order in which they were merged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) steps: Vec<RunId>,
}

/// How things stand between two rounds.
#[derive(Clone, Debug)]
pub struct Survey {
    /// Differs whenever something writable has changed.
    pub fingerprint: u64,
    pub files: ChangedFiles,
}

impl Changes {
    /// Looks at the work so far, and stores none of it.
    pub fn survey(&self, snapshots: &Snapshots, scope: &Scope) -> Result<Survey> {
        let mut trees = Vec::new();
        let mut files = ChangedFiles::default();
        for tracked in &self.repositories {
            let shadow = snapshots.open_in_copy(&tracked.folder, snapshots.stop())?;
            let now = tracked.scan(&shadow)?;
            let changed = tracked.before.files(&shadow)?.differences(&now.files);
            files.add(tracked, changed, scope);
            if tracked.access == Access::Write {
                trees.push(Trees::of(&now.files).root);
            }
        }
        let fingerprint = fingerprint_of(&trees);
        Ok(Survey { fingerprint, files })
    }

    /// The work so far, stored only for reading its diff.
    pub fn glance(&self, snapshots: &Snapshots) -> Result<Self> {
        let mut present = self.clone();
        for tracked in &mut present.repositories {
            tracked.glance(&snapshots.open_in_copy(&tracked.folder, snapshots.stop())?)?;
        }
        Ok(present)
    }

    pub fn drop_glances_but(&self, latest: &Self, snapshots: &Snapshots) -> Result<()> {
        for (own, glanced) in self.repositories.iter().zip(&latest.repositories) {
            let needed = [self.objects_in(own), glanced.objects()].concat();
            snapshots.keep_only(&own.folder, &needed)?;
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
        let trees = self.writable().map(|tracked| tracked.after.tree.clone());
        fingerprint_of(&trees.collect::<Vec<_>>())
    }

    /// Takes the snapshots that the work ends with. If one fails, the others are still taken, and
    /// the changes stay open for another try.
    pub fn close(&mut self, snapshots: &Snapshots) -> Result<()> {
        let mut outcome = Ok(());
        for tracked in &mut self.repositories {
            let shadow = snapshots.open_in_copy(&tracked.folder, &Stop::default());
            let closed = shadow.and_then(|shadow| tracked.close(&shadow));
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

    pub fn warnings(&self) -> Vec<ChangeWarning> {
        let new = self.repositories.iter().flat_map(Tracked::new_repositories);
        let of_repositories = new.map(|folder| ChangeWarning::NewRepositoryInCopy {
            folder: path_text(&folder),
        });
        let mut warnings: Vec<ChangeWarning> =
            of_repositories.chain(self.leftovers.warnings()).collect();
        if !self.conflicted.is_empty() {
            // Where a file is binary or was deleted, no marker shows that a conflict is still open.
            let files = some_of(&self.conflicted.iter().cloned().collect::<Vec<_>>());
            warnings.push(ChangeWarning::ConflictsLeftToAgent { files });
        }
        warnings
    }

    /// Whether the run wrote anything that git ignores.
    pub fn has_leftovers(&self) -> bool {
        !self.leftovers.entries.is_empty()
    }

    /// Whether its copy has installed packages that the user's folders lack.
    pub fn has_own_packages(&self) -> bool {
        let has_new_needs = !self.leftovers.dependency_files.is_empty();
        let mut paths = self.leftovers.paths();
        paths.any(|path| holds_dependencies(&path) && (has_new_needs || !path.exists()))
    }

    /// Whether it has changed which packages are needed.
    pub fn needs_other_packages(&self) -> bool {
        !self.leftovers.dependency_files.is_empty()
    }

    /// Whether the run wrote something ignored that no tool would make again.
    pub fn has_notable_leftovers(&self) -> bool {
        !self.leftovers.notable.is_empty()
    }

    /// Whether the agent has left a stash, or commits on a branch that is not checked out.
    pub fn has_references_set_aside(&self) -> bool {
        !self.leftovers.references.is_empty()
    }

    /// Whether the user's repositories have this branch: at least one, and each that the run changed.
    pub fn has_branch(&self, name: &str) -> bool {
        let command = [
            "show-ref",
            "--verify",
            "--quiet",
            &format!("refs/heads/{name}"),
        ];
        let has_it = |tracked: &Tracked| {
            let origin = tracked.origin.iter();
            let mut gits = origin.map(|origin| users_git(&origin.repository, &Stop::default()));
            gits.any(|git| git.text(&command).is_ok())
        };
        let mut changed = self.writable().filter(|own| own.has_changed_files());
        changed.all(has_it) && self.writable().any(has_it)
    }

    /// Whether each of these commits is below `revision` in one of the user's repositories.
    pub fn have_commits(&self, revision: &str, commits: &[String]) -> bool {
        commits.iter().all(|commit| {
            let mut origins = self.writable().flat_map(|tracked| &tracked.origin);
            origins.any(|origin| {
                let git = users_git(&origin.repository, &Stop::default());
                git.text(&["merge-base", "--is-ancestor", commit, revision])
                    .is_ok()
            })
        })
    }

    /// Whether the snapshots that the run starts from have been taken.
    pub fn has_begun(&self) -> bool {
        !self.repositories.is_empty()
    }

    pub fn has_changed_files(&self) -> bool {
        self.writable().any(Tracked::has_changed_files)
    }

    /// Whether the copy has work that the user's files have never had.
    pub fn has_unmerged_work(&self) -> bool {
        self.writable()
            .any(|tracked| tracked.merge_base().tree != tracked.after.tree)
    }

    /// The user's files have all the work so far.
    pub fn mark_merged(&mut self) {
        for tracked in &mut self.repositories {
            tracked.merged = Some(tracked.after.clone());
        }
    }

    /// Drops the work that the user's files have never had.
    pub fn drop_unmerged_work(&mut self) {
        for tracked in &mut self.repositories {
            tracked.after = tracked.merge_base().clone();
        }
        self.conflicted.clear();
    }

    /// For a run whose kept files were taken out again. It goes on as if it had changed nothing.
    pub fn drop_all_work(&mut self) {
        *self = self.whole();
        self.drop_unmerged_work();
        self.kept.clear();
    }

    /// The same changes, counted from the run's start whatever has been merged.
    pub fn whole(&self) -> Self {
        let mut whole = self.clone();
        for tracked in &mut whole.repositories {
            tracked.merged = None;
        }
        whole
    }

    /// The files in which the agent's version could not be merged with uncommitted work that it had dropped.
    pub fn not_put_back(&self) -> Vec<String> {
        self.leftovers.not_put_back.iter().cloned().collect()
    }

    /// Whether two states of one run end with the same files.
    pub fn ends_like(&self, other: &Self) -> bool {
        let others = other.writable().map(|tracked| &tracked.after.tree);
        self.writable()
            .map(|tracked| &tracked.after.tree)
            .eq(others)
    }

    /// Has the run of these `snapshots` keep what the changes need.
    pub fn hold_in(&self, snapshots: &Snapshots) -> Result<()> {
        for tracked in &self.repositories {
            snapshots
                .open(&tracked.folder)?
                .references
                .add(&tracked.objects())?;
        }
        Ok(())
    }

    /// From now on they end with the files of an `earlier` state of the same run.
    pub fn go_back_to(&mut self, earlier: &Self) {
        for tracked in &mut self.repositories {
            if let Some(then) = earlier
                .writable()
                .find(|then| then.folder == tracked.folder)
            {
                tracked.after = then.after.clone();
            }
        }
    }

    /// The project as it was, for a proof.
    pub fn at_start(&self) -> Self {
        let mut changes = self.clone();
        for tracked in &mut changes.repositories {
            tracked.after = tracked.original().clone();
        }
        changes
    }

    /// Frees the room of the run's snapshots that these have replaced. Call it only once these are
    /// stored, since a record that names the others would be left without them.
    pub fn drop_unneeded(&self, snapshots: &Snapshots) -> Result<()> {
        for tracked in &self.repositories {
            snapshots.keep_only(&tracked.folder, &self.objects_in(tracked))?;
        }
        Ok(())
    }

    fn objects_in(&self, tracked: &Tracked) -> Vec<ObjectId> {
        let all = self.kept.iter().chain(&self.landing);
        let kept = all.filter(|kept| kept.folder == tracked.folder);
        let of_keeps = kept.flat_map(KeptFiles::objects);
        of_keeps.chain(tracked.objects()).collect()
    }

    pub(crate) fn writable(&self) -> impl Iterator<Item = &Tracked> {
        self.repositories
            .iter()
            .filter(|tracked| tracked.access == Access::Write)
    }
}

fn fingerprint_of(trees: &[ObjectId]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(trees)
}
