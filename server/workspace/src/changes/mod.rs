//! What a run changed: snapshots before and after, their diff, and undo.

mod git_state;
mod ignored;
mod index;
mod restore;
mod shadow;
mod snapshot;
mod tracked;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::PathBuf,
};

use goalpost_model::{
    Phrase, Problem, phrase,
    run::{Boundary, ChangedFile, FileDiff, path_in_project},
    scope::Access,
};
use serde::{Deserialize, Serialize};

use self::{ignored::Ignored, restore::Restoration, tracked::Tracked};
use crate::{Home, Result, boundary::Scope, git, text};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    repositories: Vec<Tracked>,
    /// Writable folders that git does not cover.
    pub untracked: Vec<PathBuf>,
    /// Whether the run's work may hold changes that have not been read. Only then does one count as the run's.
    pub is_open: bool,
}

/// Where snapshots are kept, and for which run.
pub struct Keeper {
    snapshots: PathBuf,
    run: String,
}

impl Keeper {
    pub fn new(home: &Home, run: &str) -> Self {
        Self {
            snapshots: home.snapshots(),
            run: run.to_owned(),
        }
    }
}

impl Changes {
    /// Takes the snapshots that a stretch of work starts from, and joins them to the `earlier` ones.
    pub fn begin(
        keeper: &Keeper,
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
            let holder = changes
                .repositories
                .iter()
                .rfind(|tracked| folder.starts_with(&tracked.folder));
            let is_part_of_another =
                !git::is_repository(folder) && holder.is_some_and(|holder| holder.access == access);
            if let Some(mut tracked) = earlier
                .repositories
                .extract_if(.., |tracked| tracked.folder == *folder)
                .next()
            {
                tracked.resume(keeper)?;
                changes.repositories.push(tracked);
            } else if let Some(ignored) = git::covers(folder)
                .then(|| Ignored::read(folder).ok())
                .flatten()
            {
                let start =
                    || Tracked::start(keeper, folder, scope.name_of(folder), access, ignored);
                changes
                    .repositories
                    .extend((!is_part_of_another).then(start).transpose()?);
            } else if access == Access::Write {
                changes.untracked.push(folder.clone());
            }
        }
        Ok(changes)
    }

    /// Takes the snapshots that the work so far ends with. One repository's failure does not stop the others'.
    pub fn update(&mut self, keeper: &Keeper) -> Result<()> {
        self.repositories
            .iter_mut()
            .map(|tracked| tracked.update(keeper))
            .fold(Ok(()), Result::and)
    }

    /// Has undo ask before it touches a file that was written after this time, in milliseconds since 1970.
    pub fn contest_newer_than(&mut self, keeper: &Keeper, time: i64) -> Result<()> {
        self.repositories
            .iter_mut()
            .try_for_each(|tracked| tracked.contest_newer_than(keeper, time / 1000))
    }

    pub fn warnings(&self) -> Vec<Phrase> {
        self.repositories
            .iter()
            .flat_map(Tracked::warnings)
            .collect()
    }

    /// Differs whenever something writable has changed between two updates.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for tracked in self.with(Access::Write) {
            (
                &tracked.after.tree,
                tracked.after.git.as_ref().map(|git| &git.commit),
            )
                .hash(&mut hasher);
        }
        for folder in self
            .untracked
            .iter()
            .cloned()
            .chain(self.with(Access::Write).flat_map(Tracked::newcomers))
        {
            let entries = walkdir::WalkDir::new(folder)
                .sort_by_file_name()
                .into_iter()
                .filter_entry(|entry| entry.file_name() != ".git");
            for entry in entries
                .flatten()
                .filter(|entry| !entry.file_type().is_dir())
            {
                (
                    entry.path(),
                    entry
                        .metadata()
                        .ok()
                        .map(|file| (file.len(), file.modified().ok())),
                )
                    .hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn with(&self, access: Access) -> impl Iterator<Item = &Tracked> {
        self.repositories
            .iter()
            .filter(move |tracked| tracked.access == access)
    }

    pub fn can_undo(&self) -> bool {
        self.with(Access::Write).any(Tracked::has_changed)
    }

    /// The changed files to which the run had this access.
    pub fn files(
        &self,
        keeper: &Keeper,
        scope: &Scope,
        access: Access,
    ) -> Result<Vec<ChangedFile>> {
        let mut files = Vec::new();
        for tracked in self.with(access) {
            let differences = tracked
                .shadow(keeper)?
                .differences(&tracked.before.tree, &tracked.after.tree)?;
            let own = differences.iter().filter(|difference| {
                scope.access_to(&tracked.folder.join(&difference.path)) == access
            });
            files.extend(own.map(|difference| ChangedFile {
                repository: tracked.name.clone(),
                path: text::path_text(&difference.path),
            }));
        }
        Ok(files)
    }

    pub fn diff(&self, keeper: &Keeper) -> Result<Vec<FileDiff>> {
        let mut files = Vec::new();
        for tracked in self
            .with(Access::Write)
            .filter(|tracked| tracked.before.tree != tracked.after.tree)
        {
            let (shadow, from, to) = (
                tracked.shadow(keeper)?,
                &tracked.before.tree,
                &tracked.after.tree,
            );
            let patches = shadow.patches(
                from,
                to,
                path_in_project(&tracked.name, "").trim_start_matches('/'),
            )?;
            for (difference, patch) in shadow.differences(from, to)?.into_iter().zip(
                patches
                    .into_iter()
                    .chain(std::iter::repeat_with(|| shadow::PATCH_CUT.to_owned())),
            ) {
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

    /// Goes back to before the run, or with `redo` forward again. Any conflict stops all of it. With `force`,
    /// the user's edits of the run's files go too, and come back with the opposite step.
    pub fn restore(&mut self, keeper: &Keeper, redo: bool, force: bool) -> Result<()> {
        let (mut restorations, mut conflicts) = (Vec::new(), Vec::new());
        for tracked in self
            .repositories
            .iter_mut()
            .filter(|tracked| tracked.access == Access::Write && tracked.has_changed())
        {
            if force {
                tracked.absorb_edits(keeper, redo)?;
            }
            let (
                shadow,
                Tracked {
                    folder,
                    ignored,
                    before,
                    after,
                    ..
                },
            ) = (tracked.shadow(keeper)?, &*tracked);
            let contested = tracked
                .contested
                .iter()
                .filter(|_| !redo && !force)
                .cloned()
                .collect();
            let (from, to) = if redo {
                (before, after)
            } else {
                (after, before)
            };
            let restoration = Restoration {
                now: tracked.look(&shadow)?,
                shadow,
                folder,
                ignored,
                from,
                to,
            };
            conflicts.extend(
                restoration
                    .conflicts()?
                    .union(&contested)
                    .map(|path| path_in_project(&tracked.name, path)),
            );
            restorations.push(restoration);
        }
        if conflicts.is_empty() {
            return restorations.iter().try_for_each(Restoration::carry_out);
        }
        let message = phrase!(
            "Nothing was restored, because these have changed since: %{files}",
            files = conflicts.join(", ")
        );
        let hint = if force {
            phrase!("Move those changes out of the way, then try again.")
        } else {
            phrase!(
                "Move those changes out of the way, or go ahead anyway (--force). The opposite step brings your edits back."
            )
        };
        Err(Problem::conflict("undo-conflict", message).hint(hint))
    }

    /// Frees the room that the snapshots take.
    pub fn release(&self, keeper: &Keeper, is_idle: bool) -> Result<()> {
        self.repositories
            .iter()
            .try_for_each(|tracked| tracked.shadow(keeper)?.release(&keeper.run, is_idle))
    }
}
