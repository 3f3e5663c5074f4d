//! What git itself knows of the user's work: branches, the index, stashes, and a merge or rebase under way.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{index::Index, shadow::Shadow};
use crate::{Result, git::Git, text::path_text};

/// The files and folders in which git keeps an operation that is under way.
const OPERATION: [&str; 8] = [
    "MERGE_HEAD",
    "MERGE_MSG",
    "MERGE_MODE",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
    "sequencer",
];
const WHY: &str = "goalpost: undo";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    /// The branch that is checked out, as a full name.
    pub branch: Option<String>,
    pub commit: Option<String>,
    branches: BTreeMap<String, String>,
    /// The object that holds the list of the index's entries.
    pub index: String,
    /// Each as its commit, a space and its message, the newest first.
    stashes: Vec<String>,
    /// The object that holds each file of the operation under way.
    operation: BTreeMap<String, String>,
    /// A hash of the settings, apart from those that everyday work changes.
    pub settings: String,
}

fn git_folder(repository: &Path) -> Result<PathBuf> {
    let usual = repository.join(".git");
    if usual.is_dir() {
        Ok(usual)
    } else {
        Git::at(repository)
            .text(&["rev-parse", "--absolute-git-dir"])
            .map(PathBuf::from)
    }
}

fn hash_settings(config: &str) -> String {
    let is_everyday = |section: &&str| {
        ["branch ", "remote ", "submodule "]
            .iter()
            .any(|name| section.starts_with(name))
    };
    hex::encode(
        &Sha256::digest(
            config
                .trim_end()
                .split("\n[")
                .filter(|section| !is_everyday(section))
                .collect::<String>(),
        )[..8],
    )
}

impl GitState {
    pub fn read(shadow: &Shadow, repository: &Path) -> Result<Self> {
        let (git, own) = (Git::at(repository), git_folder(repository)?);
        let listed = git.text(&[
            "for-each-ref",
            "--format=%(refname) %(objectname)",
            "refs/heads",
            "refs/stash",
        ])?;
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        let mut branches: BTreeMap<_, _> = pairs
            .map(|(name, commit)| (name.to_owned(), commit.to_owned()))
            .collect();
        let stashes = branches
            .remove("refs/stash")
            .map(|_| git.text(&["stash", "list", "--format=%H %gs"]))
            .transpose()?;
        let branch = git.text(&["symbolic-ref", "--quiet", "HEAD"]).ok();
        let commit = match &branch {
            Some(branch) => branches.get(branch).cloned(),
            None => git.text(&["rev-parse", "--verify", "HEAD"]).ok(),
        };
        let mut operation = BTreeMap::new();
        let entries = OPERATION
            .iter()
            .flat_map(|name| walkdir::WalkDir::new(own.join(name)).follow_root_links(false))
            .flatten();
        for file in entries
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path)
        {
            operation.insert(
                path_text(file.strip_prefix(&own).unwrap_or(&file)),
                shadow.store_bytes(&fs::read(&file)?)?,
            );
        }
        Ok(Self {
            branch,
            commit,
            branches,
            index: Index::read(&git)?.store(shadow)?,
            stashes: stashes
                .unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect(),
            operation,
            settings: hash_settings(&fs::read_to_string(own.join("config")).unwrap_or_default()),
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = &String> {
        self.operation.values().chain([&self.index])
    }

    /// A branch's name, or the commit if none is checked out.
    fn head(&self) -> Option<&String> {
        self.branch.as_ref().or(self.commit.as_ref())
    }

    /// Whether undo has anything to do between the two.
    pub fn differs_from(&self, other: &Self) -> bool {
        (&self.branch, &self.commit, &self.index, &self.operation)
            != (&other.branch, &other.commit, &other.index, &other.operation)
            || self
                .stashes
                .iter()
                .any(|stash| !other.stashes.contains(stash))
    }

    /// Makes to this state the changes that the user made between the other two.
    pub fn follow_user(&mut self, shadow: &Shadow, old: &Self, new: &Self) -> Result<()> {
        if (&old.branch, &old.commit, &old.operation) != (&new.branch, &new.commit, &new.operation)
        {
            *self = Self {
                index: self.index.clone(),
                stashes: self.stashes.clone(),
                ..new.clone()
            };
        }
        for name in old
            .branches
            .keys()
            .chain(new.branches.keys())
            .filter(|name| old.branches.get(*name) != new.branches.get(*name))
        {
            self.branches.remove(name);
            self.branches.extend(
                new.branches
                    .get(name)
                    .map(|commit| (name.clone(), commit.clone())),
            );
        }
        self.stashes
            .retain(|stash| new.stashes.contains(stash) || !old.stashes.contains(stash));
        self.stashes.splice(
            ..0,
            new.stashes
                .iter()
                .filter(|stash| !old.stashes.contains(stash))
                .cloned(),
        );
        self.settings.clone_from(&new.settings);
        let [mut own, old, new] = [
            Index::load(shadow, &self.index)?,
            Index::load(shadow, &old.index)?,
            Index::load(shadow, &new.index)?,
        ];
        own.take_from(&new, &old.differences(&new));
        self.index = own.store(shadow)?;
        Ok(())
    }
}

/// A way from one state to another, which starts from a third.
#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub from: &'a GitState,
    pub to: &'a GitState,
    pub now: &'a GitState,
}

impl Transition<'_> {
    /// Whether this part is to change, and somebody has changed it in another way since.
    fn clashes<T: PartialEq>(&self, part: impl Fn(&GitState) -> T) -> bool {
        part(self.from) != part(self.to)
            && part(self.now) != part(self.from)
            && part(self.now) != part(self.to)
    }

    /// Only a branch that was checked out counts. Any other may have been moved from another worktree.
    fn moved_branches(&self) -> impl Iterator<Item = &String> {
        let checked_out: BTreeSet<&String> =
            self.from.branch.iter().chain(&self.to.branch).collect();
        checked_out
            .into_iter()
            .filter(|name| self.from.branches.get(*name) != self.to.branches.get(*name))
    }

    pub fn conflicts(&self) -> Vec<String> {
        let Self { from, to, now } = *self;
        let mut conflicts: Vec<String> = self
            .moved_branches()
            .filter(|name| self.clashes(|state| state.branches.get(*name).cloned()))
            .cloned()
            .collect();
        let history_differs = (&from.branch, &from.commit) != (&to.branch, &to.commit);
        if history_differs && now.head() != from.head() && now.head() != to.head()
            || self.clashes(|state| state.operation.clone())
        {
            conflicts.push("HEAD".to_owned());
        }
        conflicts
    }

    pub fn carry_out(&self, shadow: &Shadow, repository: &Path) -> Result<()> {
        let (Self { from, to, now }, git) = (*self, Git::at(repository));
        for name in self
            .moved_branches()
            .filter(|name| now.branches.get(*name) != to.branches.get(*name))
        {
            match to.branches.get(name) {
                Some(commit) => git.text(&["update-ref", "-m", WHY, name, commit])?,
                None => git.text(&["update-ref", "-m", WHY, "-d", name])?,
            };
        }
        match (&to.branch, &to.commit) {
            _ if from.head() == to.head() => {}
            (Some(branch), _) => drop(git.text(&["symbolic-ref", "-m", WHY, "HEAD", branch])?),
            (None, commit) => drop(git.text(&[
                "update-ref",
                "-m",
                WHY,
                "--no-deref",
                "HEAD",
                commit.as_deref().unwrap_or_default(),
            ])?),
        }
        // A stash is put back, but never dropped.
        for stash in to
            .stashes
            .iter()
            .rev()
            .filter(|stash| !from.stashes.contains(stash) && !now.stashes.contains(stash))
        {
            let (commit, message) = stash.split_once(' ').unwrap_or((stash, WHY));
            git.text(&["stash", "store", "--message", message, commit])?;
        }
        if from.operation != to.operation {
            let own = git_folder(repository)?;
            for path in OPERATION.map(|name| own.join(name)) {
                drop(fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)));
            }
            for (name, object) in &to.operation {
                fs::create_dir_all(own.join(name).parent().unwrap_or(&own))?;
                fs::write(own.join(name), shadow.bytes(object)?)?;
            }
        }
        Ok(())
    }
}
