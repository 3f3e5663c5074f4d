//! Moves one of the user's branches on to a drafted commit. If it is checked out, the index follows,
//! and what the user has staged stays staged.

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};

use super::{
    commit::Commit,
    starting_point::{checked_out_branch, commit_named},
};
use crate::{changes::some_of, three_way::Trees};

pub struct Advance<'a> {
    commit: &'a Commit,
    reference: String,
    /// None for a branch that is new.
    tip: Option<String>,
    /// The index as a tree, now and afterwards. None unless the branch is checked out.
    index: Option<[String; 2]>,
}

impl<'a> Advance<'a> {
    /// Refuses what could not be carried out. It changes nothing that the user can see.
    pub fn prepare(commit: &'a Commit) -> Result<Self> {
        let git = commit.users_git();
        let branch = commit.base_branch.as_deref().unwrap_or_default();
        let reference = format!("refs/heads/{branch}");
        let tip = commit_named(&git, &reference)?;
        if tip.is_some() && tip != commit.parent {
            return Err(busy(commit));
        }
        commit.import()?;
        let is_checked_out = checked_out_branch(&git)?.as_ref() == Some(&reference);
        Ok(Self {
            index: is_checked_out.then(|| merged_index(commit)).transpose()?,
            commit,
            reference,
            tip,
        })
    }

    pub fn is_checked_out(&self) -> bool {
        self.index.is_some()
    }

    /// The working tree must have the run's changes by now, if the branch is checked out.
    pub fn carry_out(&self) -> Result<()> {
        let git = self.commit.users_git();
        let move_index = |from: &str, to: &str| {
            git.text(&["read-tree", "-m", "-i", "--no-recurse-submodules", from, to])
        };
        // The index first: one that lagged behind would undo the commit with the user's next.
        if let Some([now, later]) = &self.index {
            move_index(now, later)?;
        }
        let old = self.tip.as_deref().unwrap_or_default();
        let moved = git.text(&[
            "update-ref",
            "-m",
            "commit: goalpost keep",
            &self.reference,
            &self.commit.id,
            old,
        ]);
        let Some([now, later]) = &self.index else {
            return moved.map(drop);
        };
        if moved.is_err() {
            move_index(later, now)?;
            return moved.map(drop);
        }
        self.check_out_what_hooks_rewrote()?;
        git.attempt(&["update-index", "-q", "--refresh"])?;
        Ok(())
    }

    /// It runs in the user's own folder.
    pub fn run_post_commit_hook(&self) -> Result<()> {
        if self.is_checked_out() {
            let git = self.commit.users_git().with_hooks();
            git.attempt(&["hook", "run", "--ignore-missing", "post-commit"])?;
        }
        Ok(())
    }

    /// Otherwise the reverse of a formatter's changes would look like the user's own edit.
    fn check_out_what_hooks_rewrote(&self) -> Result<()> {
        let (commit, git) = (self.commit, self.commit.users_git());
        for (path, unhooked) in commit.drafting.differences(&commit.id, &commit.tree)? {
            let name = path_text(&path);
            let is_as_left = match unhooked {
                Some(entry) => git
                    .text(&["hash-object", "--", &name])
                    .is_ok_and(|id| id == entry.id),
                None => commit.repository.join(&path).symlink_metadata().is_err(),
            };
            if is_as_left {
                git.attempt(&["checkout-index", "--force", "--", &name])?;
            } else if !commit.repository.join(&path).is_symlink() {
                self.merge_rewrite_into(&name)?;
            }
        }
        Ok(())
    }

    /// Where the user has edited the same lines, the file stays as it is.
    fn merge_rewrite_into(&self, name: &str) -> Result<()> {
        let (commit, git) = (self.commit, self.commit.drafting.git());
        let mut files = vec![name.to_owned()];
        for (side, tree) in [("unhooked", &commit.tree), ("hooked", &commit.id)] {
            let content = git.attempt(&["cat-file", "--filters", &format!("{tree}:{name}")])?;
            if !content.success {
                return Ok(());
            }
            let file = commit.drafting.scratch().join(side);
            fs::write(&file, content.stdout)?;
            files.push(path_text(&file));
        }
        let merge =
            |flag| git.attempt(&["merge-file", flag, "--", &files[0], &files[1], &files[2]]);
        if merge("--stdout")?.success {
            merge("--quiet")?;
        }
        Ok(())
    }
}

fn merged_index(commit: &Commit) -> Result<[String; 2]> {
    let (drafting, git) = (&commit.drafting, commit.drafting.git());
    let index = commit
        .users_git()
        .text(&["rev-parse", "--git-path", "index"])?;
    let index = commit.repository.join(index);
    if index.with_extension("lock").exists() {
        return Err(busy(commit));
    }
    let base = drafting.tree_with(commit.parent.as_deref(), &[])?;
    let theirs = drafting.tree_with(Some(&commit.id), &[])?;
    if index.exists() {
        fs::copy(index, drafting.scratch().join("index"))?;
    } else {
        git.text(&["read-tree", "--empty"])?;
    }
    let staged = git.text(&["write-tree", "--missing-ok"])?;

    let merged = Trees {
        base: &base,
        ours: &staged,
        theirs: &theirs,
    }
    .merge(&git)?;
    if !merged.conflicts.is_empty() {
        let files: Vec<String> = merged
            .conflicts
            .iter()
            .map(|path| path_text(path))
            .collect();
        let message = phrase!(
            "Nothing was committed, because the run's changes conflict with what you have staged in: %{files}",
            files = some_of(&files)
        );
        return Err(Problem::conflict("keep-conflict", message)
            .hint(phrase!("Commit or unstage that, then try again.")));
    }
    let trees = [staged, merged.tree.to_string()];
    for tree in trees.iter().filter(|tree| ![&base, &theirs].contains(tree)) {
        drafting.import(tree, Some(&theirs))?;
    }
    Ok(trees)
}

fn busy(commit: &Commit) -> Problem {
    let message = phrase!(
        "Nothing was committed, because git is at work in %{folder}.",
        folder = commit.repository.display()
    );
    Problem::conflict("git-busy", message).hint(phrase!("Try again in a moment."))
}
