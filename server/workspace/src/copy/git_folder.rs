//! Gives each repository in a copy a git folder of its own, so that nothing leads back to the user's.

use std::{
    io::Write,
    path::{Path, PathBuf},
    sync::Mutex,
};

use fs_err as fs;
use goalpost_sandbox::{Stop, contents::secrets::without_passwords, git::Git};
use goalpost_support::{
    Result, lock, random_word,
    text::{file_name, path_text},
};

use super::transfer::{Method, Transfer};
use crate::{
    copy_layout::CopyLayout,
    git_folders::{GitFolders, users_git},
};

/// What belongs to one worktree of a repository, besides an operation that is under way.
const OF_ONE_WORKTREE: [&str; 7] = [
    "HEAD",
    "ORIG_HEAD",
    "FETCH_HEAD",
    "index",
    "logs/HEAD",
    "config.worktree",
    "info/sparse-checkout",
];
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
/// In a worktree's own folder, these point to the user's.
const POINTERS: [&str; 5] = ["commondir", "gitdir", "locked", "reftable", "modules"];
/// The index names the inodes of the user's files. Without this, git would take all files for changed.
const SETTINGS: &str = "\n[core]\n\tbare = false\n\tcheckStat = minimal\n\ttrustctime = false\n";

pub struct GitCopier<'a> {
    pub layout: &'a CopyLayout,
    pub roots: &'a [PathBuf],
    pub transfer: &'a Transfer,
    pub stop: &'a Stop,
}

/// A folder in a git folder that was not copied with the rest.
pub struct Store {
    pub original: PathBuf,
    /// As a program in the copy names it.
    pub path: PathBuf,
}

impl GitCopier<'_> {
    /// Returns the stores of Git LFS, which are yet to be copied.
    pub fn copy(&self, repository: &Path) -> Result<Vec<Store>> {
        let dot_git = repository.join(".git");
        let place = self.layout.place_of(&dot_git);
        let mut stores = Vec::new();
        if dot_git.is_dir() && !dot_git.is_symlink() {
            stores = self.copy_folder(&dot_git, &dot_git, &[])?;
        } else if let Some(GitFolders { own, common }) = self.folders_behind(repository) {
            if self.is_copied_with_superproject(&dot_git, &own) {
                self.transfer.entry(&dot_git, &place, Method::Copy)?;
                return Ok(stores);
            }
            let mut left_out = vec!["modules"];
            if own != common {
                left_out.extend(OF_ONE_WORKTREE.into_iter().chain(OPERATION));
            }
            stores = self.copy_folder(&common, &dot_git, &left_out)?;
            if own != common {
                self.copy_folder(&own, &dot_git, &POINTERS)?;
            }
        }
        if place.is_dir() {
            adjust_settings(&place)?;
        }

        let (objects, large_files) = stores
            .into_iter()
            .partition(|store| store.path.ends_with("objects"));
        // After the references, so that a commit that the user makes meanwhile is whole.
        for store in &objects as &Vec<Store> {
            self.share_objects(store)?;
        }
        Ok(large_files)
    }

    /// None where git does not work. The copy then has no `.git` there.
    fn folders_behind(&self, repository: &Path) -> Option<GitFolders> {
        let git = users_git(repository, self.stop);
        let find = |option| {
            let answer = git.text(&["rev-parse", option]).ok()?;
            repository.join(answer).canonicalize().ok()
        };
        Some(GitFolders {
            own: find("--git-dir")?,
            common: find("--git-common-dir")?,
        })
    }

    /// A submodule's `.git` file then leads to the right place in the copy too.
    fn is_copied_with_superproject(&self, pointer: &Path, git_folder: &Path) -> bool {
        let is_relative =
            fs::read_to_string(pointer).is_ok_and(|line| line.starts_with("gitdir: ../"));
        let shares_root =
            |root: &PathBuf| pointer.starts_with(root) && git_folder.starts_with(root);
        let is_module = git_folder
            .ancestors()
            .any(|above| above.ends_with(".git/modules"));
        is_relative && is_module && self.roots.iter().any(shares_root)
    }

    fn copy_folder(&self, original: &Path, path: &Path, left_out: &[&str]) -> Result<Vec<Store>> {
        let stores = Mutex::new(Vec::new());
        let skip = |entry: &Path, is_folder: bool| {
            let relative = entry.strip_prefix(original).unwrap_or(entry);
            let name = file_name(entry);
            if left_out.iter().any(|name| relative == *name) {
                return true;
            }
            if !is_folder {
                return entry.extension().is_some_and(|ending| ending == "lock");
            }
            let has = |file| entry.with_file_name(file).is_file();
            if !["objects", "lfs", "worktrees"].contains(&name.as_str())
                || !has("HEAD")
                || !has("config")
            {
                return false;
            }
            if name != "worktrees" {
                lock(&stores).push(Store {
                    original: entry.canonicalize().unwrap_or_else(|_| entry.to_owned()),
                    path: path.join(relative),
                });
            }
            true
        };
        let place = self.layout.place_of(path);
        self.transfer
            .tree(original, &place, Method::CopyThroughLinks, &skip)?;
        Ok(std::mem::take(&mut *lock(&stores)))
    }

    /// The links lie apart, as an alternate. Under an overlay, git would copy a whole pack each time it
    /// renews the pack's date.
    fn share_objects(&self, store: &Store) -> Result<()> {
        let own = self.layout.place_of(&store.path);
        let shared = self.layout.shared_objects().join(random_word());
        let keep_all = &|_: &Path, _| false;
        if self.roots.iter().any(|root| shared.starts_with(root)) {
            // The mounted copy would hide them.
            return self
                .transfer
                .tree(&store.original, &own, Method::Copy, keep_all);
        }
        self.transfer
            .tree(&store.original, &shared, Method::Link, keep_all)?;
        fs::create_dir_all(own.join("pack"))?;
        fs::create_dir_all(own.join("info"))?;
        Ok(fs::write(
            own.join("info/alternates"),
            path_text(&shared) + "\n",
        )?)
    }
}

/// With a token in a remote's address, the agent could push.
fn without_sign_ins(settings: &str) -> String {
    let signs_in = |line: &&str| line.trim_start().to_lowercase().starts_with("extraheader");
    let lines = settings
        .split_inclusive('\n')
        .filter(|line| !signs_in(line));
    without_passwords(&lines.collect::<String>())
}

fn adjust_settings(git_folder: &Path) -> Result<()> {
    for name in ["config", "config.worktree"] {
        let settings = fs::read(git_folder.join(name)).unwrap_or_default();
        let settings = String::from_utf8_lossy(&settings);
        let clean = without_sign_ins(&settings);
        if clean != settings {
            // It may be a link to the user's own.
            fs::remove_file(git_folder.join(name))?;
            fs::write(git_folder.join(name), clean)?;
        }
        if settings.contains("worktree") {
            // It fails if the word stood for something else.
            let unset = ["config", "--file", name, "--unset-all", "core.worktree"];
            let _ = Git::at(git_folder)
                .with("GIT_DIR", "/dev/null")
                .text(&unset);
        }
    }
    let mut options = fs::OpenOptions::new();
    let mut config = options
        .create(true)
        .append(true)
        .open(git_folder.join("config"))?;
    Ok(config.write_all(SETTINGS.as_bytes())?)
}
