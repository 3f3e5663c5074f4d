//! A git folder of Goalpost's own for each repository. It stores files exactly as they are on disk, and
//! leaves the user's objects, index and branches alone.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use goalpost_model::run::Change;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{
    Result,
    git::{self, Git},
};

const PATCHES_BYTES: usize = 16 * 1024 * 1024;
pub const PATCH_CUT: &str = "\n@@ cut: the diff is over the limit of 16 MiB @@\n";
const LAYOUT: [(&str, &str); 3] = [
    (
        "info/attributes",
        "* -text -filter -ident -eol -working-tree-encoding\n",
    ),
    (
        "config",
        "[core]\nrepositoryformatversion = 0\ncompression = 1\n",
    ),
    ("HEAD", "ref: refs/heads/unused\n"),
];

pub struct Shadow {
    folder: PathBuf,
    work_tree: PathBuf,
}

/// A file that differs between two trees.
pub struct Difference {
    pub path: PathBuf,
    pub change: Change,
    /// Its mode and object in the second tree.
    entry: String,
}

impl Shadow {
    pub fn of(snapshots: &Path, work_tree: &Path) -> Result<Self> {
        let folder =
            snapshots.join(&hex::encode(Sha256::digest(work_tree.as_os_str().as_bytes()))[..16]);
        if !folder.join("HEAD").exists() {
            ["objects", "refs", "info"]
                .iter()
                .try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
            LAYOUT
                .iter()
                .try_for_each(|(name, content)| fs::write(folder.join(name), content))?;
        }
        Ok(Self {
            folder,
            work_tree: work_tree.to_owned(),
        })
    }

    fn git_at(&self, folder: &Path) -> Git {
        Git::at(folder)
            .with("GIT_DIR", &self.folder)
            .with("GIT_CONFIG_GLOBAL", "/dev/null")
            .with("GIT_CONFIG_NOSYSTEM", "1")
    }

    /// For what needs no work tree, and so works after the repository is gone.
    fn git(&self) -> Git {
        self.git_at(&self.folder)
    }

    /// With an index of its own, so that several runs can read one repository at once.
    fn git_with_index(&self) -> Result<(Git, TempDir)> {
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let git = self
            .git_at(&self.work_tree)
            .with("GIT_WORK_TREE", &self.work_tree)
            .with("GIT_INDEX_FILE", scratch.path().join("index"));
        Ok((git, scratch))
    }

    /// Stores these files and returns their tree.
    pub fn store(&self, files: &BTreeSet<PathBuf>) -> Result<String> {
        let (git, scratch) = self.git_with_index()?;
        let (kept, index) = (self.folder.join("index"), scratch.path().join("index"));
        // With the last index, only files that changed are read again.
        if fs::hard_link(&kept, &index).is_ok() {
            let stale: Vec<PathBuf> = git
                .paths(&["ls-files", "-z"])?
                .into_iter()
                .filter(|path| !files.contains(path))
                .collect();
            if !stale.is_empty() {
                git.feed(
                    &["update-index", "--force-remove", "-z", "--stdin"],
                    &git::joined(&stale),
                )?;
            }
        }
        let added = git.feed(
            &[
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "-z",
                "--stdin",
            ],
            &git::joined(files),
        );
        added.inspect_err(|_| self.remove_half_written())?;
        let tree = git.text(&["write-tree"])?;
        drop(fs::rename(index, kept));
        Ok(tree)
    }

    /// What git left behind would keep a full disk full.
    fn remove_half_written(&self) {
        let entries = walkdir::WalkDir::new(self.folder.join("objects"))
            .into_iter()
            .flatten();
        entries
            .filter(|entry| entry.file_name().as_bytes().starts_with(b"tmp_"))
            .for_each(|entry| drop(fs::remove_file(entry.path())));
    }

    pub fn store_bytes(&self, bytes: &[u8]) -> Result<String> {
        Ok(
            String::from_utf8_lossy(&self.git().feed(&["hash-object", "-w", "--stdin"], bytes)?)
                .trim()
                .to_owned(),
        )
    }

    pub fn bytes(&self, object: &str) -> Result<Vec<u8>> {
        self.git().feed(&["cat-file", "blob", object], &[])
    }

    pub fn files(&self, tree: &str) -> Result<Vec<PathBuf>> {
        self.git()
            .paths(&["ls-tree", "-r", "-z", "--name-only", tree])
    }

    pub fn differences(&self, from: &str, to: &str) -> Result<Vec<Difference>> {
        let output = if from == to {
            Vec::new()
        } else {
            self.git().feed(&["diff-tree", "-r", "-z", from, to], &[])?
        };
        let records: Vec<&[u8]> = git::records(&output).collect();
        let read = |pair: &[&[u8]]| {
            let summary = String::from_utf8_lossy(pair[0]);
            let [_, mode, _, object, status] = summary.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let change = match status {
                "A" => Change::Added,
                "D" => Change::Deleted,
                _ => Change::Modified,
            };
            Some(Difference {
                path: git::path_of(pair[1]),
                change,
                entry: format!("{mode} {object}"),
            })
        };
        Ok(records.chunks_exact(2).filter_map(read).collect())
    }

    pub fn changed_paths(&self, from: &str, to: &str) -> Result<BTreeSet<PathBuf>> {
        Ok(self
            .differences(from, to)?
            .into_iter()
            .map(|difference| difference.path)
            .collect())
    }

    /// What the ignore files in the work tree leave, without asking the user's repository.
    pub fn unignored_files(&self) -> Result<Vec<PathBuf>> {
        let (git, _scratch) = self.git_with_index()?;
        git.paths(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// One patch for each of [`Self::differences`], in the same order, until the limit is reached.
    pub fn patches(&self, from: &str, to: &str, prefix: &str) -> Result<Vec<String>> {
        let (source, destination) = (
            format!("--src-prefix=a/{prefix}"),
            format!("--dst-prefix=b/{prefix}"),
        );
        let command = [
            "-c",
            "core.bigFileThreshold=2m",
            "diff-tree",
            "-r",
            "-p",
            &source,
            &destination,
            from,
            to,
        ];
        let mut output = self.git().feed_keeping(&command, &[], PATCHES_BYTES)?;
        if output.len() == PATCHES_BYTES {
            output.extend(PATCH_CUT.bytes());
        }
        let mut patches: Vec<String> = Vec::new();
        for line in String::from_utf8_lossy(&output).split_inclusive('\n') {
            match patches.last_mut() {
                // A file that became a symlink has two parts under one heading.
                Some(patch) if !line.starts_with("diff --git ") || patch.starts_with(line) => {
                    patch.push_str(line)
                }
                _ => patches.push(line.to_owned()),
            }
        }
        Ok(patches)
    }

    /// The tree that results from making these changes to another.
    pub fn apply(&self, tree: &str, changes: &[Difference]) -> Result<String> {
        let (git, _scratch) = self.git_with_index()?;
        git.text(&["read-tree", tree])?;
        let lines = changes.iter().flat_map(|change| {
            [
                change.entry.as_bytes(),
                b"\t",
                change.path.as_os_str().as_bytes(),
                b"\0",
            ]
            .concat()
        });
        git.feed(
            &["update-index", "-z", "--index-info"],
            &lines.collect::<Vec<_>>(),
        )?;
        git.text(&["write-tree"])
    }

    /// Writes these files of a tree to disk.
    pub fn check_out(&self, tree: &str, files: &[PathBuf]) -> Result<()> {
        let (git, _scratch) = self.git_with_index()?;
        git.text(&["read-tree", tree])?;
        git.feed(
            &["checkout-index", "--force", "-z", "--stdin"],
            &git::joined(files),
        )
        .map(drop)
    }

    /// Keeps an object for as long as a run exists.
    pub fn keep(&self, run: &str, object: &str) -> Result<()> {
        let references = self.folder.join("refs/runs").join(run);
        fs::create_dir_all(&references)?;
        Ok(fs::write(
            references.join(format!("keep-{object}")),
            format!("{object}\n"),
        )?)
    }

    /// Unless Goalpost `is_idle`, a new object that nothing keeps may be one that a run is about to.
    pub fn release(&self, run: &str, is_idle: bool) -> Result<()> {
        fs::remove_dir_all(self.folder.join("refs/runs").join(run))?;
        if is_idle && fs::remove_dir(self.folder.join("refs/runs")).is_ok() {
            return Ok(fs::remove_dir_all(&self.folder)?);
        }
        self.git().text(&["prune", "--expire=1.hour.ago"]).map(drop)
    }
}
