//! Swaps folders for their next content, all or none.

use std::{
    fs::Permissions,
    io,
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_support::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::tree::copy_tree;

/// A folder's next content, prepared beside it so that swapping it in is only a matter of renaming.
pub struct Replacement {
    target: PathBuf,
    scratch: TempDir,
}

struct Rename {
    from: PathBuf,
    to: PathBuf,
}

impl Replacement {
    pub fn prepare(target: &Path, content: &Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        let scratch = hidden_folder_in(parent).map_err(|error| {
            let message = phrase!(
                "Cannot write to %{folder}: %{error}",
                folder = parent.display(),
                error
            );
            Problem::conflict("folder-unwritable", message)
                .hint(phrase!("Check the file's permissions."))
                .caused_by(error)
        })?;
        let replacement = Self {
            target: target.to_owned(),
            scratch,
        };
        copy_tree(content, &replacement.content(), content)?;
        Ok(replacement)
    }

    /// Where the next content lies until it is swapped in.
    pub fn content(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    /// Swaps them all in and deletes what was there, or changes nothing.
    pub fn commit(replacements: Vec<Self>) -> Result<()> {
        let mut done = Vec::new();
        let outcome = replacements
            .iter()
            .try_for_each(|replacement| replacement.swap_in(&mut done));
        if outcome.is_err() && !take_back(&done) {
            // These may now hold the only copy of what was there.
            for replacement in replacements {
                let folder = replacement.scratch.keep();
                tracing::warn!(folder = %folder.display(), "left behind by a failed install");
            }
        }
        Ok(outcome?)
    }

    /// The new content is no easier to read than the user had made the old.
    fn keep_private(&self) -> io::Result<()> {
        let content = self.content();
        for entry in WalkDir::new(&content)
            .into_iter()
            .flatten()
            .filter(|entry| !entry.path_is_symlink())
        {
            let Ok(old) = self
                .target
                .join(entry.path().strip_prefix(&content).unwrap_or(entry.path()))
                .metadata()
            else {
                continue;
            };
            let closed = |(read, all)| if old.mode() & read == 0 { all } else { 0 };
            let closed: u32 = [(0o040, 0o070), (0o004, 0o007)]
                .into_iter()
                .map(closed)
                .sum();
            fs::set_permissions(
                entry.path(),
                Permissions::from_mode(entry.metadata()?.mode() & !closed),
            )?;
        }
        Ok(())
    }

    fn swap_in(&self, done: &mut Vec<Rename>) -> io::Result<()> {
        let mut rename = |from: PathBuf, to: PathBuf| -> io::Result<()> {
            fs::rename(&from, &to)?;
            done.push(Rename { from, to });
            Ok(())
        };
        if self.target.symlink_metadata().is_ok() {
            self.keep_private()?;
            rename(self.target.clone(), self.scratch.path().join("old"))?;
        }
        rename(self.content(), self.target.clone())
    }
}

fn hidden_folder_in(parent: &Path) -> io::Result<TempDir> {
    fs::create_dir_all(parent)?;
    tempfile::Builder::new()
        .prefix(".goalpost-")
        .tempdir_in(parent)
}

/// Returns whether all is as it was.
fn take_back(renames: &[Rename]) -> bool {
    let mut is_restored = true;
    for rename in renames.iter().rev() {
        if let Err(error) = fs::rename(&rename.to, &rename.from) {
            tracing::warn!(%error, "cannot take back a failed install");
            is_restored = false;
        }
    }
    is_restored
}

#[cfg(test)]
mod tests {
    use goalpost_testing::Folder;

    use super::*;

    fn prepare_two(root: &Folder) -> Vec<Replacement> {
        let content = Folder::temporary();
        content.write("new.md", "new");
        root.write("a/old.md", "old");
        let prepare = |name: &str| Replacement::prepare(&root.at(name), content.path()).unwrap();
        vec![prepare("a"), prepare("b")]
    }

    #[test]
    fn all_are_swapped_in_and_nothing_is_left_over() {
        let root = Folder::temporary();
        Replacement::commit(prepare_two(&root)).unwrap();
        assert_eq!(
            root.listing().into_keys().collect::<Vec<_>>(),
            ["a/new.md", "b/new.md"]
        );
    }

    #[test]
    fn a_failure_takes_back_the_earlier_swaps() {
        let root = Folder::temporary();
        let replacements = prepare_two(&root);
        fs::remove_dir_all(replacements[1].content()).unwrap();

        assert!(Replacement::commit(replacements).is_err());

        assert_eq!(root.listing().into_keys().collect::<Vec<_>>(), ["a/old.md"]);
    }
}
