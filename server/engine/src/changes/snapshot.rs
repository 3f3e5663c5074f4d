//! One repository at one moment.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use rustix::fs::{Access, access};
use serde::{Deserialize, Serialize};

use super::shadow::Shadow;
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
    /// Absent for a folder that is only part of a repository.
    pub git: Option<GitState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    /// The branch that is checked out, as a full name.
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub branches: BTreeMap<String, String>,
    /// The object that holds the list of the index's entries.
    pub index: String,
}

/// What git ignores at present. A whole folder is one entry.
pub fn ignored_in(folder: &Path) -> Result<BTreeSet<String>> {
    let git = Git::at(folder);
    let listed = git.paths(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    if listed.is_empty() {
        return Ok(BTreeSet::new());
    }
    // The list also has folders that merely hold nothing but ignored files. Exit code 1 means none is left.
    let confirmed = git.feed(&["check-ignore", "-z", "--stdin"], &git::joined(&listed)).unwrap_or_default();
    Ok(git::records(&confirmed).map(|path| String::from_utf8_lossy(path).trim_end_matches('/').to_owned()).collect())
}

impl Snapshot {
    /// Covers what git does not ignore, and the files of `earlier` even if it now does. What was `ignored`
    /// at the start stays out, or undo would delete a file that the run only stopped ignoring.
    pub fn take(shadow: &Shadow, folder: &Path, earlier: &[&Self], ignored: &BTreeSet<String>) -> Result<Self> {
        let mut listed = Git::at(folder).paths(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        listed.retain(|path| !path.ancestors().any(|above| ignored.contains(above.to_string_lossy().as_ref())));
        for snapshot in earlier {
            listed.extend(shadow.files(&snapshot.tree)?);
        }
        let (mut files, mut modes, mut is_real) = (BTreeSet::new(), BTreeMap::new(), HashMap::new());
        for path in listed.into_iter().collect::<BTreeSet<_>>() {
            let full = folder.join(&path);
            let Some((metadata, parent)) = full.symlink_metadata().ok().zip(full.parent()) else { continue };
            let in_real_folder = *is_real
                .entry(parent.to_owned())
                .or_insert_with(|| parent.canonicalize().is_ok_and(|real| real == parent));
            if in_real_folder && (metadata.is_symlink() || metadata.is_file() && access(&full, Access::READ_OK).is_ok())
            {
                modes.extend(metadata.is_file().then(|| (path_text(&path), metadata.permissions().mode() & 0o777)));
                files.insert(path);
            }
        }
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        for mode in modes.values() {
            *counts.entry(mode & 0o666).or_default() += 1;
        }
        let usual_mode = counts.into_iter().max_by_key(|(_, count)| *count).map_or(0o644, |(mode, _)| mode);
        modes.retain(|_, mode| *mode != usual_mode);
        let git = git::is_repository(folder).then(|| GitState::read(shadow, folder)).transpose()?;
        Ok(Self { tree: shadow.store(&files)?, usual_mode, modes, git })
    }

    pub fn mode_of(&self, path: &Path) -> u32 {
        self.modes.get(&path_text(path)).copied().unwrap_or(self.usual_mode)
    }

    pub fn keep(&self, shadow: &Shadow, run: &str) -> Result<()> {
        [&self.tree]
            .into_iter()
            .chain(self.git.as_ref().map(|git| &git.index))
            .try_for_each(|object| shadow.keep(run, object))
    }
}

impl GitState {
    fn read(shadow: &Shadow, folder: &Path) -> Result<Self> {
        let git = Git::at(folder);
        let listed = git.text(&["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads"])?;
        let branches: BTreeMap<_, _> = listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, commit)| (name.to_owned(), commit.to_owned()))
            .collect();
        let branch = git.text(&["symbolic-ref", "--quiet", "HEAD"]).ok();
        let commit = match &branch {
            Some(branch) => branches.get(branch).cloned(),
            None => git.text(&["rev-parse", "--verify", "HEAD"]).ok(),
        };
        Ok(Self {
            branch,
            commit,
            branches,
            index: shadow.store_bytes(&git.feed(&["ls-files", "--stage", "-z"], &[])?)?,
        })
    }
}
