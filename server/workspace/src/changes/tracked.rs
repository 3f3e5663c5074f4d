//! One repository of a run: as it was, as the run left it, and what the user did in between.

use std::{
    collections::BTreeSet,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use goalpost_model::{Phrase, Problem, phrase, scope::Access};
use serde::{Deserialize, Serialize};

use super::{
    Keeper,
    ignored::Ignored,
    shadow::{Difference, Shadow},
    snapshot::Snapshot,
};
use crate::{Result, text::path_text};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tracked {
    pub folder: PathBuf,
    pub name: String,
    /// A read-only repository is watched only where nothing keeps the agent out of it.
    pub access: Access,
    pub ignored: Ignored,
    pub before: Snapshot,
    pub after: Snapshot,
    /// Files in which the user's edits are mixed with the run's.
    pub contested: BTreeSet<String>,
}

/// Whether one of the paths is this one, or lies above or below it.
fn touches(paths: &BTreeSet<PathBuf>, path: &Path) -> bool {
    path.ancestors().any(|above| paths.contains(above))
        || paths
            .range(path.to_owned()..)
            .next()
            .is_some_and(|next| next.starts_with(path))
}

impl Snapshot {
    fn adopt(&mut self, shadow: &Shadow, edits: &[Difference], from: &Self) -> Result<()> {
        self.tree = shadow.apply(&self.tree, edits)?;
        self.modes.extend(
            edits
                .iter()
                .map(|edit| (path_text(&edit.path), from.mode_of(&edit.path))),
        );
        Ok(())
    }
}

impl Tracked {
    pub fn start(
        keeper: &Keeper,
        folder: &Path,
        name: String,
        access: Access,
        ignored: Ignored,
    ) -> Result<Self> {
        let shadow = Shadow::of(&keeper.snapshots, folder)?;
        let before = Snapshot::take(&shadow, folder, &[], &ignored)?;
        before.keep(&shadow, &keeper.run)?;
        Ok(Self {
            folder: folder.to_owned(),
            name,
            access,
            ignored,
            after: before.clone(),
            before,
            contested: BTreeSet::new(),
        })
    }

    pub fn shadow(&self, keeper: &Keeper) -> Result<Shadow> {
        Shadow::of(&keeper.snapshots, &self.folder)
    }

    pub fn look(&self, shadow: &Shadow) -> Result<Snapshot> {
        if !self.folder.is_dir() {
            let message = phrase!(
                "The folder %{typed} does not exist.",
                typed = self.folder.display()
            );
            return Err(Problem::conflict("folder-gone", message)
                .hint(phrase!("Put it back, then try again.")));
        }
        let earlier = if self.before.tree == self.after.tree {
            vec![&self.before]
        } else {
            vec![&self.before, &self.after]
        };
        Snapshot::take(shadow, &self.folder, &earlier, &self.ignored)
    }

    pub fn update(&mut self, keeper: &Keeper) -> Result<()> {
        let shadow = self.shadow(keeper)?;
        let after = self.look(&shadow)?;
        after.keep(&shadow, &keeper.run)?;
        self.after = after;
        Ok(())
    }

    pub fn has_changed(&self) -> bool {
        self.before.tree != self.after.tree
            || self
                .before
                .git
                .as_ref()
                .zip(self.after.git.as_ref())
                .is_some_and(|(before, after)| before.differs_from(after))
    }

    /// The edits between two snapshots: those that touch the run's own files, and the others.
    fn edits(
        &self,
        shadow: &Shadow,
        old: &Snapshot,
        new: &Snapshot,
    ) -> Result<(Vec<Difference>, Vec<Difference>)> {
        let own = shadow.changed_paths(&self.before.tree, &self.after.tree)?;
        Ok(shadow
            .differences(&old.tree, &new.tree)?
            .into_iter()
            .partition(|edit| touches(&own, &edit.path)))
    }

    /// Takes what the user did since the run last worked out of the run's changes, so that undo keeps it.
    pub fn resume(&mut self, keeper: &Keeper) -> Result<()> {
        self.ignored
            .add(Ignored::read(&self.folder).unwrap_or_default());
        let shadow = self.shadow(keeper)?;
        let now = self.look(&shadow)?;
        let (mixed, apart) = self.edits(&shadow, &self.after, &now)?;
        self.contested
            .extend(mixed.iter().map(|edit| path_text(&edit.path)));
        self.before.adopt(&shadow, &apart, &now)?;
        self.before
            .nested
            .extend(now.nested.difference(&self.after.nested).cloned());
        if let (Some(before), Some(old), Some(new)) =
            (&mut self.before.git, &self.after.git, &now.git)
        {
            before.follow_user(&shadow, old, new)?;
        }
        self.after = now;
        [&self.before, &self.after]
            .iter()
            .try_for_each(|snapshot| snapshot.keep(&shadow, &keeper.run))
    }

    /// For changes that were read only long after the agent died: a file written since then is the user's.
    pub fn contest_newer_than(&mut self, keeper: &Keeper, seconds: i64) -> Result<()> {
        let changed = self
            .shadow(keeper)?
            .changed_paths(&self.before.tree, &self.after.tree)?;
        let is_newer = |path: &&PathBuf| {
            self.folder
                .join(path)
                .symlink_metadata()
                .is_ok_and(|file| file.ctime() > seconds)
        };
        self.contested
            .extend(changed.iter().filter(is_newer).map(|path| path_text(path)));
        Ok(())
    }

    /// Counts the user's edits of the run's files as part of the state about to be left, which keeps them.
    pub fn absorb_edits(&mut self, keeper: &Keeper, redo: bool) -> Result<()> {
        let shadow = self.shadow(keeper)?;
        let now = self.look(&shadow)?;
        let (mixed, _) =
            self.edits(&shadow, if redo { &self.before } else { &self.after }, &now)?;
        let left = if redo {
            &mut self.before
        } else {
            &mut self.after
        };
        left.adopt(&shadow, &mixed, &now)?;
        self.contested
            .extend(mixed.iter().map(|edit| path_text(&edit.path)));
        left.keep(&shadow, &keeper.run)
    }

    /// The repositories that were made inside this one during the run.
    pub fn newcomers(&self) -> impl Iterator<Item = PathBuf> {
        self.after
            .nested
            .difference(&self.before.nested)
            .map(|name| self.folder.join(name))
    }

    /// What the user must know, and the diff does not show.
    pub fn warnings(&self) -> impl Iterator<Item = Phrase> {
        let folder = self.folder.display();
        let of_git = match (&self.before.git, &self.after.git) {
            (Some(_), None) => Some(phrase!(
                "git no longer works in %{folder}. Undo restores its files, but not its history.",
                folder
            )),
            (Some(before), Some(after)) if before.settings != after.settings => Some(phrase!(
                "The git settings of %{folder} changed during the run. If that was not you, read .git/config before you use git there.",
                folder
            )),
            _ => None,
        };
        let newcomer = |folder: PathBuf| {
            phrase!(
                "The repository %{folder} was made during the run, so it has no diff and no undo.",
                folder = folder.display()
            )
        };
        of_git.into_iter().chain(self.newcomers().map(newcomer))
    }
}
