//! The user's index as a list of entries, which can be compared and written back path by path.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::shadow::Shadow;
use crate::{
    Result,
    git::{self, Git},
};

const EMPTY_OBJECT: &str = " e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0";

/// Each entry is a tag, a mode, an object and a stage. A path in conflict has several.
pub struct Index(BTreeMap<PathBuf, Vec<String>>);

fn record(entry: &str, path: &Path) -> Vec<u8> {
    [entry.as_bytes(), b"\t", path.as_os_str().as_bytes(), b"\0"].concat()
}

impl Index {
    pub fn read(git: &Git) -> Result<Self> {
        git.feed(&["ls-files", "--stage", "-v", "-z"], &[])
            .map(|listing| Self::parse(&listing))
    }

    pub fn load(shadow: &Shadow, object: &str) -> Result<Self> {
        shadow.bytes(object).map(|listing| Self::parse(&listing))
    }

    fn parse(listing: &[u8]) -> Self {
        let mut entries: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in git::records(listing) {
            let tab = record.iter().position(|byte| *byte == b'\t').unwrap_or(0);
            entries
                .entry(git::path_of(&record[tab + 1..]))
                .or_default()
                .push(String::from_utf8_lossy(&record[..tab]).into_owned());
        }
        Self(entries)
    }

    pub fn store(&self, shadow: &Shadow) -> Result<String> {
        let records = self
            .0
            .iter()
            .flat_map(|(path, entries)| entries.iter().flat_map(|entry| record(entry, path)));
        shadow.store_bytes(&records.collect::<Vec<_>>())
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn differences(&self, other: &Self) -> BTreeSet<PathBuf> {
        self.0
            .keys()
            .chain(other.0.keys())
            .filter(|path| self.0.get(*path) != other.0.get(*path))
            .cloned()
            .collect()
    }

    pub fn take_from(&mut self, other: &Self, paths: &BTreeSet<PathBuf>) {
        self.0.retain(|path, _| !paths.contains(path));
        self.0.extend(
            paths
                .iter()
                .filter_map(|path| Some((path.clone(), other.0.get(path)?.clone()))),
        );
    }

    /// Gives these paths of the real index, which is `present`, the entries that they have here.
    pub fn write(&self, git: &Git, present: &Self, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let mut records = Vec::new();
        for path in paths {
            // Mode 0 removes an entry.
            let removals = present
                .0
                .get(path)
                .into_iter()
                .flatten()
                .filter_map(|entry| Some(format!("0 {}", entry.splitn(3, ' ').nth(2)?)));
            let additions = self
                .0
                .get(path)
                .into_iter()
                .flatten()
                .map(|entry| entry[2..].to_owned());
            records.extend(
                removals
                    .chain(additions)
                    .flat_map(|entry| record(&entry, path)),
            );
        }
        if !records.is_empty() {
            git.feed(&["update-index", "-z", "--index-info"], &records)?;
        }
        self.for_those(
            paths,
            |_, entry| entry.starts_with(['S', 's']),
            git,
            &["update-index", "--skip-worktree", "-z", "--stdin"],
        )?;
        self.for_those(
            paths,
            |_, entry| entry.starts_with(['h', 's']),
            git,
            &["update-index", "--assume-unchanged", "-z", "--stdin"],
        )
    }

    /// `git add -N` lists as an empty file. This tells the two apart again, once the files are back.
    pub fn mark_intents(&self, repository: &Path, paths: &BTreeSet<PathBuf>) -> Result<()> {
        let git = Git::at(repository).with("GIT_LITERAL_PATHSPECS", "1");
        let is_intent = |path: &Path, entry: &str| {
            entry.ends_with(EMPTY_OBJECT)
                && repository
                    .join(path)
                    .metadata()
                    .is_ok_and(|file| file.len() > 0)
                && git
                    .text(&["cat-file", "-e", &format!("HEAD:{}", path.display())])
                    .is_err()
        };
        self.for_those(
            paths,
            is_intent,
            &git,
            &["update-index", "--force-remove", "-z", "--stdin"],
        )?;
        self.for_those(
            paths,
            is_intent,
            &git,
            &[
                "add",
                "--force",
                "--intent-to-add",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
            ],
        )
    }

    fn for_those(
        &self,
        paths: &BTreeSet<PathBuf>,
        applies: impl Fn(&Path, &str) -> bool,
        git: &Git,
        command: &[&str],
    ) -> Result<()> {
        let those = git::joined(paths.iter().filter(|path| {
            self.0
                .get(*path)
                .is_some_and(|entries| applies(path, &entries[0]))
        }));
        if those.is_empty() {
            Ok(())
        } else {
            git.feed(command, &those).map(drop)
        }
    }
}
