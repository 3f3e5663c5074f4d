//! One repository at one moment.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    os::unix::{ffi::OsStrExt, fs::PermissionsExt},
    path::Path,
    thread,
};

use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

use super::{git_state::GitState, ignored::Ignored, shadow::Shadow};
use crate::{
    Result,
    git::{self, Git},
    text::path_text,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub tree: String,
    /// Git keeps only the run bit. This is what most files allow apart from that, and the rest are listed.
    pub usual_mode: u32,
    pub modes: BTreeMap<String, u32>,
    /// The repositories inside this one that it does not track. Their files are not in the tree.
    pub nested: BTreeSet<String>,
    /// Absent for a folder that is only part of a repository, and where git no longer works.
    pub git: Option<GitState>,
}

impl Snapshot {
    /// Covers what git does not ignore, and the files of `earlier` even if it now does. What was `ignored`
    /// at the start stays out, or undo would delete a file that the run only stopped ignoring.
    pub fn take(
        shadow: &Shadow,
        folder: &Path,
        earlier: &[&Self],
        ignored: &Ignored,
    ) -> Result<Self> {
        thread::scope(|scope| {
            let state = scope.spawn(|| {
                git::is_repository(folder)
                    .then(|| GitState::read(shadow, folder))
                    .transpose()
            });
            // The files can be saved also where the agent has destroyed the repository.
            let listed = Git::at(folder).paths(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ]);
            let git_works = listed.is_ok();
            let mut listed = listed.or_else(|_| shadow.unignored_files())?;
            listed.retain(|path| !ignored.covers(path));
            let nested = listed.extract_if(.., |path| path.as_os_str().as_bytes().ends_with(b"/"));
            let nested = nested
                .map(|path| path_text(&path).trim_end_matches('/').to_owned())
                .collect();
            for snapshot in earlier {
                listed.extend(shadow.files(&snapshot.tree)?);
            }
            let (mut files, mut modes, mut is_real) =
                (BTreeSet::new(), BTreeMap::new(), HashMap::new());
            for path in listed.into_iter().collect::<BTreeSet<_>>() {
                let full = folder.join(&path);
                let Some((metadata, parent)) = full.symlink_metadata().ok().zip(full.parent())
                else {
                    continue;
                };
                let in_real_folder = *is_real
                    .entry(parent.to_owned())
                    .or_insert_with(|| parent.canonicalize().is_ok_and(|real| real == parent));
                if in_real_folder
                    && (metadata.is_symlink()
                        || metadata.is_file() && access(&full, Access::READ_OK).is_ok())
                {
                    modes.extend(
                        metadata
                            .is_file()
                            .then(|| (path_text(&path), metadata.permissions().mode() & 0o777)),
                    );
                    files.insert(path);
                }
            }
            let (tree, usual_mode) = (shadow.store(&files)?, usual_mode(&modes));
            modes.retain(|_, mode| *mode != usual_mode);
            let git = state
                .join()
                .ok()
                .filter(|_| git_works)
                .transpose()?
                .flatten();
            Ok(Self {
                tree,
                usual_mode,
                modes,
                nested,
                git,
            })
        })
    }

    pub fn mode_of(&self, path: &Path) -> u32 {
        self.modes
            .get(&path_text(path))
            .copied()
            .unwrap_or(self.usual_mode)
    }

    pub fn keep(&self, shadow: &Shadow, run: &str) -> Result<()> {
        self.git
            .iter()
            .flat_map(GitState::objects)
            .chain([&self.tree])
            .try_for_each(|object| shadow.keep(run, object))
    }
}

fn usual_mode(modes: &BTreeMap<String, u32>) -> u32 {
    let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
    for mode in modes.values() {
        *counts.entry(mode & 0o666).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map_or(0o644, |(mode, _)| mode)
}
