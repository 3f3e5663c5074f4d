//! Takes what git knows from one state to another, starting from a third.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};

use super::{
    staging::Staging,
    work_tree::{DRAFT, remove_if_there},
};
use crate::{
    snapshot::{GitReading, GitState, OPERATION, Stash, git_folder},
    store::{Shadow, snapshot_damaged},
};

/// The reason that git's log of references gives.
const WHY: &str = "goalpost: undo";

pub struct GitPlan {
    from: GitState,
    to: GitState,
    now: GitState,
    pub staging: Staging,
}

/// Something that the user's repository must still have.
struct Needed {
    /// A branch or a file, for the user.
    name: String,
    /// Asking git for this makes it read the object and check its hash.
    revision: String,
}

impl GitPlan {
    /// `run_files` are the files that the run changed.
    pub fn new(
        shadow: &Shadow,
        from: &GitState,
        to: &GitState,
        now: &GitReading,
        run_files: &BTreeSet<PathBuf>,
    ) -> Result<Self> {
        Ok(Self {
            staging: Staging::plan(shadow, from, to, now, run_files)?,
            from: from.clone(),
            to: to.clone(),
            now: now.state.clone(),
        })
    }

    /// Only a branch that was checked out counts. Any other may have been moved from another
    /// worktree.
    fn branches_to_move(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for name in self.from.branch.iter().chain(&self.to.branch) {
            let wanted = self.to.branches.get(name);
            if self.from.branches.get(name) != wanted && self.now.branches.get(name) != wanted {
                names.insert(name.as_str());
            }
        }
        names
    }

    fn moves_head(&self) -> bool {
        self.from.head() != self.to.head()
    }

    /// The oldest first. A stash is put back, but never dropped.
    fn stashes_to_put_back(&self) -> Vec<&Stash> {
        let mut stashes: Vec<&Stash> = self.to.stashes.iter().rev().collect();
        stashes.retain(|stash| {
            !self.from.stashes.contains(stash) && !self.now.stashes.contains(stash)
        });
        stashes
    }

    fn changes_operation(&self) -> bool {
        self.from.operation != self.to.operation
    }

    /// The branches and files where going ahead would destroy later work.
    pub fn conflicts(&self) -> Vec<String> {
        let Self { from, to, now, .. } = self;
        let mut conflicts = Vec::new();
        for name in self.branches_to_move() {
            if now.branches.get(name) != from.branches.get(name) {
                conflicts.push(name.to_owned());
            }
        }
        let head_is_elsewhere = now.head() != from.head() && now.head() != to.head();
        // A killed attempt leaves a part of one operation, which is no work of the user's.
        let has_other_operation = now.operation.iter().any(|(name, id)| {
            from.operation.get(name) != Some(id) && to.operation.get(name) != Some(id)
        });
        if (!from.is_at_the_same_commit(to) && head_is_elsewhere)
            || (self.changes_operation() && has_other_operation)
        {
            conflicts.push("HEAD".to_owned());
        }
        for path in &self.staging.conflicts {
            conflicts.push(path_text(path));
        }
        conflicts
    }

    /// The branches and files for which the shadow or the user's repository lacks a sound object.
    pub fn damaged(&self, shadow: &Shadow) -> Result<Vec<String>> {
        let mut damaged = unsound(&shadow.users_git(), &self.needed());
        if self.changes_operation() {
            for (name, id) in &self.to.operation {
                if !shadow.objects.verify(id)? {
                    damaged.push(format!(".git/{name}"));
                }
            }
        }
        Ok(damaged)
    }

    fn needed(&self) -> Vec<Needed> {
        let mut needed = Vec::new();
        let mut need = |name: &str, id: &str, kind: &str| {
            needed.push(Needed {
                name: name.to_owned(),
                revision: format!("{id}^{{{kind}}}"),
            });
        };
        // Git reads a commit on the way to its tree.
        for name in self.branches_to_move() {
            if let Some(commit) = self.to.branches.get(name) {
                need(name, &commit.to_string(), "tree");
            }
        }
        if self.moves_head()
            && let Some(commit) = &self.to.commit
        {
            need("HEAD", &commit.to_string(), "tree");
        }
        for stash in self.stashes_to_put_back() {
            need("refs/stash", stash.commit(), "tree");
        }
        for path in &self.staging.pending {
            for id in self.staging.wanted.objects_of(path) {
                need(&path_text(path), &id.to_string(), "blob");
            }
        }
        needed
    }

    pub fn carry_out(&self, shadow: &Shadow) -> Result<()> {
        let git = shadow.users_git();
        self.staging.carry_out(shadow)?;
        for name in self.branches_to_move() {
            match self.to.branches.get(name) {
                Some(commit) => git.text(&["update-ref", "-m", WHY, name, &commit.to_string()])?,
                None => git.text(&["update-ref", "-m", WHY, "-d", name])?,
            };
        }
        if self.moves_head() {
            if let Some(branch) = &self.to.branch {
                git.text(&["symbolic-ref", "-m", WHY, "HEAD", branch])?;
            } else if let Some(commit) = &self.to.commit {
                git.text(&[
                    "update-ref",
                    "-m",
                    WHY,
                    "--no-deref",
                    "HEAD",
                    &commit.to_string(),
                ])?;
            }
        }
        for stash in self.stashes_to_put_back() {
            git.text(&[
                "stash",
                "store",
                "--message",
                stash.message(),
                stash.commit(),
            ])?;
        }
        if self.changes_operation() {
            self.replace_operation(shadow, &git_folder(shadow)?)?;
        }
        Ok(())
    }

    fn replace_operation(&self, shadow: &Shadow, git_folder: &Path) -> Result<()> {
        for name in OPERATION {
            let path = git_folder.join(name);
            if path.is_dir() {
                fs::remove_dir_all(path)?;
            } else {
                remove_if_there(&path)?;
            }
        }
        let draft = git_folder.join(DRAFT);
        for (name, id) in &self.to.operation {
            let place = git_folder.join(name);
            let Some(content) = shadow.objects.read(id)? else {
                return Err(snapshot_damaged(&[path_text(&place)]));
            };
            fs::create_dir_all(place.parent().unwrap_or(git_folder))?;
            fs::write(&draft, content)?;
            fs::rename(&draft, place)?;
        }
        Ok(())
    }
}

/// The names of those that git cannot read. Some damage makes git give up on all that it was asked
/// for, so a failure is narrowed down by halves.
fn unsound(git: &Git, needed: &[Needed]) -> Vec<String> {
    if needed.is_empty() {
        return Vec::new();
    }
    let mut input = String::new();
    for object in needed {
        input.push_str(&object.revision);
        input.push('\n');
    }
    match git.feed(&["cat-file", "--batch-check"], input.as_bytes()) {
        Ok(output) => {
            let mut names = Vec::new();
            for (object, answer) in needed.iter().zip(String::from_utf8_lossy(&output).lines()) {
                if answer.ends_with(" missing") {
                    names.push(object.name.clone());
                }
            }
            names
        }
        Err(problem) if needed.len() == 1 => {
            tracing::warn!(revision = %needed[0].revision, %problem, "git cannot read an object");
            vec![needed[0].name.clone()]
        }
        Err(_) => {
            let (first, second) = needed.split_at(needed.len() / 2);
            [unsound(git, first), unsound(git, second)].concat()
        }
    }
}
