//! What git itself knows of the user's work: branches, the index, stashes, and a merge or rebase
//! under way.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::index::Index;
use crate::store::{ObjectId, Shadow, blob_id};

/// The files and folders in which git keeps an operation that is under way.
pub const OPERATION: [&str; 8] = [
    "MERGE_HEAD",
    "MERGE_MSG",
    "MERGE_MODE",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
    "sequencer",
];
/// The sections of `.git/config` that everyday work changes.
const EVERYDAY_SETTINGS: [&str; 3] = ["branch ", "remote ", "submodule "];
const STASH: &str = "refs/stash";

/// A commit, a space and a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stash(String);

impl Stash {
    pub fn commit(&self) -> &str {
        self.0
            .split_once(' ')
            .map_or(self.0.as_str(), |(commit, _)| commit)
    }

    pub fn message(&self) -> &str {
        self.0.split_once(' ').map_or("", |(_, message)| message)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitState {
    /// The branch that is checked out, as a full name.
    pub branch: Option<String>,
    pub commit: Option<ObjectId>,
    pub branches: BTreeMap<String, ObjectId>,
    /// The shadow's object that lists the index's entries.
    pub index: ObjectId,
    /// The newest first.
    pub stashes: Vec<Stash>,
    /// The shadow's object for each file of the operation under way.
    pub operation: BTreeMap<String, ObjectId>,
    /// A hash of the settings, apart from those that everyday work changes.
    pub settings: String,
}

impl GitState {
    /// What the shadow must keep for this state.
    pub fn objects(&self) -> Vec<ObjectId> {
        let mut objects = vec![self.index.clone()];
        objects.extend(self.operation.values().cloned());
        objects
    }

    /// A branch's name, or the commit if none is checked out.
    pub fn head(&self) -> Option<String> {
        let commit = || self.commit.as_ref().map(ObjectId::to_string);
        self.branch.clone().or_else(commit)
    }

    pub fn is_at_the_same_commit(&self, other: &Self) -> bool {
        self.branch == other.branch && self.commit == other.commit
    }

    /// Whether undo has anything to do to get back here from `later`.
    pub fn is_changed_in(&self, later: &Self) -> bool {
        !self.is_at_the_same_commit(later)
            || self.index != later.index
            || self.operation != later.operation
            || self
                .stashes
                .iter()
                .any(|stash| !later.stashes.contains(stash))
    }
}

/// A state as it was just read, with the content of its objects.
pub struct GitReading {
    pub state: GitState,
    pub index: Index,
    pub contents: Vec<Vec<u8>>,
}

impl GitReading {
    pub fn take(shadow: &Shadow, index: Index) -> Result<Self> {
        let git = shadow.users_git();
        let git_folder = git_folder(shadow)?;
        let listing = index.to_bytes();
        let config = read_settings(&git_folder);
        let mut state = GitState {
            branch: None,
            commit: None,
            branches: BTreeMap::new(),
            index: blob_id(&listing),
            stashes: Vec::new(),
            operation: BTreeMap::new(),
            settings: hash_settings(&config),
        };
        read_references(&git, &mut state)?;

        let mut contents = vec![listing];
        for name in OPERATION {
            let entries = WalkDir::new(git_folder.join(name)).follow_root_links(false);
            for entry in entries.into_iter().flatten() {
                if entry.file_type().is_file()
                    && let Ok(name) = entry.path().strip_prefix(&git_folder)
                {
                    let content = fs::read(entry.path())?;
                    state.operation.insert(path_text(name), blob_id(&content));
                    contents.push(content);
                }
            }
        }
        Ok(Self {
            state,
            index,
            contents,
        })
    }
}

/// Usually takes one call to git.
fn read_references(git: &Git, state: &mut GitState) -> Result<()> {
    let format = "--format=%(objectname) %(refname) %(HEAD)";
    for line in git
        .text(&["for-each-ref", format, "refs/heads", STASH])?
        .lines()
    {
        let mut words = line.split(' ');
        let Some(commit) = words.next().and_then(ObjectId::parse) else {
            continue;
        };
        let name = words.next().unwrap_or_default();
        if name == STASH {
            let stashes = git.text(&["stash", "list", "--format=%H %gs"])?;
            state.stashes = stashes.lines().map(|line| Stash(line.to_owned())).collect();
            continue;
        }
        if words.next() == Some("*") {
            state.branch = Some(name.to_owned());
            state.commit = Some(commit.clone());
        }
        state.branches.insert(name.to_owned(), commit);
    }
    if state.branch.is_none() {
        // Either the branch has no commit yet, or no branch is checked out.
        state.branch = git.ask_text(&["symbolic-ref", "--quiet", "HEAD"])?;
    }
    if state.branch.is_none() {
        let commit = git.ask_text(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        state.commit = commit.as_deref().and_then(ObjectId::parse);
    }
    Ok(())
}

/// The user's own git folder.
pub fn git_folder(shadow: &Shadow) -> Result<PathBuf> {
    let usual = shadow.work_tree.join(".git");
    if usual.is_dir() {
        return Ok(usual);
    }
    let folder = shadow
        .users_git()
        .text(&["rev-parse", "--absolute-git-dir"])?;
    Ok(PathBuf::from(folder))
}

/// A linked worktree shares its repository's, and may have more of its own.
fn read_settings(git_folder: &Path) -> String {
    let read = |file: PathBuf| fs::read_to_string(file).unwrap_or_default();
    let common = git_folder.join(read(git_folder.join("commondir")).trim());
    read(common.join("config")) + &read(git_folder.join("config.worktree"))
}

fn hash_settings(config: &str) -> String {
    let mut hasher = Sha256::new();
    for section in config.trim_end().split("\n[") {
        if !EVERYDAY_SETTINGS
            .iter()
            .any(|name| section.starts_with(name))
        {
            hasher.update(section);
        }
    }
    hex::encode(&hasher.finalize()[..8])
}
