//! What a run changed: snapshots before and after, their diff, and undo.

mod restore;
mod shadow;
mod snapshot;

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

use goalpost_model::{
    Problem, phrase,
    run::{Boundary, ChangedFile, FileDiff, path_in_project},
    scope::Access,
};
use serde::{Deserialize, Serialize};

use self::{restore::Restoration, shadow::Shadow, snapshot::Snapshot};
use crate::{Result, boundary::Scope, git, text};

const PATCH_BYTES: usize = 1024 * 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    repositories: Vec<Tracked>,
    /// Writable folders that git does not cover.
    pub untracked: Vec<PathBuf>,
    /// Whether the run is at work. Only then does a change in its folders count as the run's.
    pub is_open: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tracked {
    folder: PathBuf,
    name: String,
    /// A read-only repository is watched only where nothing keeps the agent out of it.
    access: Access,
    ignored: BTreeSet<String>,
    before: Snapshot,
    after: Snapshot,
}

/// Where snapshots are kept, and for which run.
#[derive(Clone, Copy)]
pub struct Keeper<'a> {
    pub snapshots: &'a Path,
    pub run: &'a str,
}

impl Tracked {
    fn shadow(&self, keeper: Keeper) -> Result<Shadow> {
        Shadow::of(keeper.snapshots, &self.folder)
    }

    fn look(&self, shadow: &Shadow) -> Result<Snapshot> {
        let earlier =
            if self.before.tree == self.after.tree { vec![&self.before] } else { vec![&self.before, &self.after] };
        Snapshot::take(shadow, &self.folder, &earlier, &self.ignored)
    }

    /// Takes what the user did since the run last worked out of the run's changes, so that undo keeps it.
    fn rebase(&mut self, shadow: &Shadow, now: Snapshot) -> Result<()> {
        let edits = shadow.differences(&self.after.tree, &now.tree)?;
        self.before.tree = shadow.apply(&self.before.tree, &edits)?;
        self.before.modes.extend(edits.iter().map(|edit| (text::path_text(&edit.path), now.mode_of(&edit.path))));
        if now.git != self.after.git {
            self.before.git.clone_from(&now.git);
        }
        self.after = now;
        Ok(())
    }
}

impl Changes {
    /// Takes the snapshots that a stretch of work starts from, and joins them to the `earlier` ones.
    pub fn begin(keeper: Keeper, scope: &Scope, boundary: Boundary, mut earlier: Self) -> Result<Self> {
        let mut changes = Self { is_open: true, ..Self::default() };
        for (folder, &access) in &scope.folders {
            let part_of_another = || {
                let holder = changes.repositories.iter().rfind(|tracked| folder.starts_with(&tracked.folder));
                !git::is_repository(folder) && holder.is_some_and(|holder| holder.access == access)
            };
            if access == Access::Read && (boundary == Boundary::Enforced || !folder.is_dir()) {
                continue;
            }
            let Some(ignored) = git::covers(folder).then(|| snapshot::ignored_in(folder).ok()).flatten() else {
                changes.untracked.extend((access == Access::Write).then(|| folder.clone()));
                continue;
            };
            if part_of_another() {
                continue;
            }
            let shadow = Shadow::of(keeper.snapshots, folder)?;
            let tracked = if let Some(mut tracked) =
                earlier.repositories.extract_if(.., |tracked| tracked.folder == *folder).next()
            {
                tracked.ignored.extend(ignored);
                tracked.rebase(&shadow, tracked.look(&shadow)?)?;
                tracked.after.keep(&shadow, keeper.run)?;
                tracked
            } else {
                let before = Snapshot::take(&shadow, folder, &[], &ignored)?;
                Tracked {
                    folder: folder.clone(),
                    name: scope.name_of(folder),
                    access,
                    ignored,
                    after: before.clone(),
                    before,
                }
            };
            tracked.before.keep(&shadow, keeper.run)?;
            changes.repositories.push(tracked);
        }
        Ok(changes)
    }

    /// Takes the snapshots that the work so far ends with. One repository's failure does not stop the others'.
    pub fn update(&mut self, keeper: Keeper) -> Result<()> {
        let update = |tracked: &mut Tracked| {
            let shadow = tracked.shadow(keeper)?;
            let after = tracked.look(&shadow)?;
            after.keep(&shadow, keeper.run)?;
            tracked.after = after;
            Ok(())
        };
        self.repositories.iter_mut().filter(|tracked| tracked.folder.is_dir()).map(update).fold(Ok(()), Result::and)
    }

    /// Differs whenever something writable has changed between two updates.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for tracked in self.with(Access::Write) {
            (&tracked.after.tree, tracked.after.git.as_ref().map(|git| &git.commit)).hash(&mut hasher);
        }
        for folder in &self.untracked {
            let entries = walkdir::WalkDir::new(folder)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| entry.file_name() != ".git");
            for entry in entries.flatten().filter(|entry| !entry.file_type().is_dir()) {
                (entry.path(), entry.metadata().ok().map(|file| (file.len(), file.modified().ok()))).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn with(&self, access: Access) -> impl Iterator<Item = &Tracked> {
        self.repositories.iter().filter(move |tracked| tracked.access == access)
    }

    pub fn can_undo(&self) -> bool {
        self.with(Access::Write)
            .any(|tracked| tracked.before.tree != tracked.after.tree || tracked.before.git != tracked.after.git)
    }

    /// The changed files to which the run had this access.
    pub fn files(&self, keeper: Keeper, scope: &Scope, access: Access) -> Result<Vec<ChangedFile>> {
        let mut files = Vec::new();
        for tracked in self.with(access) {
            let differences = tracked.shadow(keeper)?.differences(&tracked.before.tree, &tracked.after.tree)?;
            let own = differences
                .iter()
                .filter(|difference| scope.access_to(&tracked.folder.join(&difference.path)) == access);
            files.extend(own.map(|difference| ChangedFile {
                repository: tracked.name.clone(),
                path: text::path_text(&difference.path),
            }));
        }
        Ok(files)
    }

    pub fn diff(&self, keeper: Keeper) -> Result<Vec<FileDiff>> {
        let mut files = Vec::new();
        for tracked in self.with(Access::Write).filter(|tracked| tracked.before.tree != tracked.after.tree) {
            let (shadow, from, to) = (tracked.shadow(keeper)?, &tracked.before.tree, &tracked.after.tree);
            let patches = shadow.patches(from, to, path_in_project(&tracked.name, "").trim_start_matches('/'))?;
            for (difference, mut patch) in shadow.differences(from, to)?.into_iter().zip(patches) {
                text::cut_middle(&mut patch, PATCH_BYTES);
                files.push(FileDiff {
                    repository: tracked.name.clone(),
                    path: text::path_text(&difference.path),
                    change: difference.change,
                    patch,
                });
            }
        }
        Ok(files)
    }

    /// Goes back to before the run, or with `redo` forward again. Any conflict stops all of it.
    pub fn restore(&self, keeper: Keeper, redo: bool) -> Result<()> {
        let (mut restorations, mut conflicts) = (Vec::new(), Vec::new());
        for tracked in self.with(Access::Write).filter(|tracked| tracked.before != tracked.after) {
            if !tracked.folder.is_dir() {
                let message = phrase!("The folder %{typed} does not exist.", typed = tracked.folder.display());
                return Err(Problem::conflict("folder-gone", message).hint(phrase!("Put it back, then try again.")));
            }
            let shadow = tracked.shadow(keeper)?;
            let (from, to) = if redo { (&tracked.before, &tracked.after) } else { (&tracked.after, &tracked.before) };
            let restoration = Restoration { now: tracked.look(&shadow)?, shadow, folder: &tracked.folder, from, to };
            conflicts.extend(restoration.conflicts()?.iter().map(|path| path_in_project(&tracked.name, path)));
            restorations.push(restoration);
        }
        if !conflicts.is_empty() {
            let message = phrase!(
                "Nothing was restored, because these have changed since: %{files}",
                files = conflicts.join(", ")
            );
            return Err(Problem::conflict("undo-conflict", message)
                .hint(phrase!("Move those changes out of the way, then try again.")));
        }
        restorations.iter().try_for_each(Restoration::carry_out)
    }

    /// Frees the room that the snapshots take.
    pub fn release(&self, keeper: Keeper) -> Result<()> {
        self.repositories.iter().try_for_each(|tracked| tracked.shadow(keeper)?.release(keeper.run))
    }
}
