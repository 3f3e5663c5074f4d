//! Searches, copies and swaps folders, within the limits for a package or skill.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use goalpost_model::{
    Problem,
    limits::{UNPACKED_BYTES, UNPACKED_FILES},
    phrase,
};
use tempfile::TempDir;
use walkdir::{DirEntry, WalkDir};

use crate::Result;

pub fn too_large() -> Problem {
    Problem::too_large(phrase!(
        "This is over the limit of 100 MiB and 10,000 files for a package or skill."
    ))
    .hint(phrase!("Leave out what the agent does not need."))
}

pub fn leads_out(path: &str) -> Problem {
    Problem::bad_input(
        "path-leaves-package",
        phrase!("%{path} leads out of the package.", path),
    )
    .hint(phrase!("Move the file into the package."))
}

#[derive(Default)]
pub struct Budget {
    bytes: u64,
    files: usize,
}

impl Budget {
    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        (self.bytes, self.files) = (self.bytes.saturating_add(bytes), self.files + 1);
        if self.bytes > UNPACKED_BYTES || self.files > UNPACKED_FILES {
            Err(too_large())
        } else {
            Ok(())
        }
    }
}

fn is_content(entry: &DirEntry) -> bool {
    entry.depth() == 0
        || ![".git", "__MACOSX"]
            .iter()
            .any(|name| entry.file_name() == *name)
}

/// The folders down to `depth` that hold a file of this name, the shallowest first.
pub fn folders_holding(folder: &Path, name: &str, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter();
    let entries = walk
        .filter_entry(|entry| is_content(entry) && entry.file_name() != "node_modules")
        .flatten();
    let mut folders: Vec<PathBuf> = entries
        .map(DirEntry::into_path)
        .filter(|path| path.join(name).is_file())
        .collect();
    folders.sort_by_key(|folder| folder.components().count());
    folders
}

/// Copies files with their run bits. A symlink is copied as what it leads to, which must lie within `root`.
pub fn copy_tree(from: &Path, to: &Path, root: &Path) -> Result<()> {
    let mut budget = Budget::default();
    for entry in WalkDir::new(from)
        .follow_links(true)
        .into_iter()
        .filter_entry(is_content)
    {
        let name = |path: &Path| crate::text::path_text(path.strip_prefix(from).unwrap_or(path));
        let entry = entry.map_err(|error| match error.path() {
            Some(path) if path.is_symlink() => leads_out(&name(path)),
            _ => Problem::internal(error),
        })?;
        if entry.path_is_symlink() && !entry.path().canonicalize()?.starts_with(root) {
            return Err(leads_out(&name(entry.path())));
        }
        let (target, metadata) = (
            to.join(entry.path().strip_prefix(from).map_err(Problem::internal)?),
            entry.path().metadata()?,
        );
        if metadata.is_dir() {
            fs::create_dir_all(target)?;
        } else if metadata.is_file() {
            budget.spend(metadata.len())?;
            fs::copy(entry.path(), &target)?;
            fs::set_permissions(
                target,
                Permissions::from_mode(if metadata.permissions().mode() & 0o111 == 0 {
                    0o644
                } else {
                    0o755
                }),
            )?;
        }
    }
    Ok(())
}

/// A folder's next content, prepared beside it so that swapping it in is only a matter of renaming.
pub struct Replacement {
    target: PathBuf,
    scratch: TempDir,
}

impl Replacement {
    pub fn prepare(target: &Path, content: &Path) -> Result<Self> {
        let parent = target.parent().unwrap_or(target);
        let scratch = fs::create_dir_all(parent)
            .and_then(|()| {
                tempfile::Builder::new()
                    .prefix(".goalpost-")
                    .tempdir_in(parent)
            })
            .map_err(|error| {
                Problem::conflict(
                    "folder-unwritable",
                    phrase!(
                        "Cannot write to %{folder}: %{error}",
                        folder = parent.display(),
                        error
                    ),
                )
                .hint(phrase!("Check the file's permissions."))
            })?;
        let replacement = Self {
            target: target.to_owned(),
            scratch,
        };
        copy_tree(content, &replacement.content(), content)?;
        Ok(replacement)
    }

    pub fn content(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    /// Swaps them all in, or none.
    pub fn commit(replacements: &[Self]) -> Result<()> {
        let mut done = Vec::new();
        for replacement in replacements {
            let (target, old) = (&replacement.target, replacement.scratch.path().join("old"));
            let aside = target
                .symlink_metadata()
                .is_ok()
                .then(|| (target.clone(), old));
            for (from, to) in aside
                .into_iter()
                .chain([(replacement.content(), target.clone())])
            {
                if let Err(error) = fs::rename(&from, &to) {
                    done.into_iter()
                        .rev()
                        .for_each(|(from, to)| drop(fs::rename(to, from)));
                    return Err(error.into());
                }
                done.push((from, to));
            }
        }
        Ok(())
    }
}
