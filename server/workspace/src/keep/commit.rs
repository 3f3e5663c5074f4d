//! A run's changes to one repository as a commit, with none of the user's uncommitted work.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};

use super::{
    attributes::branch_impossible,
    branch_name::{BranchName, branch_exists},
    commit_files::Parts,
    drafting::{Drafting, Entry, Message},
    starting_point::{StartingPoint, amended_below},
};
use crate::{
    changes::{Changes, some_of},
    git_folders::is_repository,
    snapshot::{GitEntry, GitStart, Tracked, folder_gone},
    store::Snapshots,
    three_way::{self, Trees},
};

pub struct Commit {
    pub repository: PathBuf,
    /// The branch that the run started on, without `refs/heads/`.
    pub base_branch: Option<String>,
    pub id: String,
    pub(super) parent: Option<String>,
    /// Whether it has files of Git LFS, which a push must bring along.
    pub uses_lfs: bool,
    tree: String,
    drafting: Drafting,
}

/// What a run has changed in one repository. Several of its folders may be parts of that.
struct Work<'a> {
    origin: &'a GitStart,
    parts: Vec<&'a Tracked>,
}

impl Commit {
    /// One for each repository in which the run has something to commit, the inner ones first.
    pub fn draft_all(
        changes: &Changes,
        snapshots: &Snapshots,
        message: &Message,
    ) -> Result<Vec<Self>> {
        let moved = &changes.leftovers.moved_submodules;
        if !moved.is_empty() {
            return Err(submodule_moved(&some_of(moved)));
        }
        let mut by_repository: BTreeMap<&Path, Work> = BTreeMap::new();
        for tracked in changes
            .writable()
            .filter(|tracked| tracked.has_changed_files() || may_point_at_change(tracked, changes))
        {
            let origin = origin_for_branch(tracked, snapshots)?;
            let work = by_repository.entry(&origin.repository).or_insert(Work {
                origin,
                parts: Vec::new(),
            });
            work.parts.push(tracked);
        }
        let mut commits = Vec::new();
        for work in by_repository.values().rev() {
            let commit = Self::draft(work, &commits, snapshots, message)?;
            commits.extend(commit);
        }
        Ok(commits)
    }

    fn draft(
        work: &Work,
        inner: &[Self],
        snapshots: &Snapshots,
        message: &Message,
    ) -> Result<Option<Self>> {
        let repository = &work.origin.repository;
        if !is_repository(repository) {
            return Err(folder_gone(repository));
        }
        let drafting = Drafting::open(repository, snapshots.open(&work.parts[0].folder)?)?;
        let git = drafting.git();
        let mut conflicts = Vec::new();
        let start = StartingPoint::find(&git, work.origin)?;
        for parent in start.parents {
            let parts = Parts {
                folders: &work.parts,
                drafting: &drafting,
                parent: parent.as_deref(),
                snapshots,
            };
            let mut sides = parts.changed_files()?;
            sides.after.extend(submodules_among(
                inner,
                repository,
                &drafting,
                parent.as_deref(),
            )?);
            // From `base` to `ours` the uncommitted work goes, and to `theirs` the run's work comes.
            let trees = Trees {
                base: &drafting.tree_with(parent.as_deref(), &sides.before)?,
                ours: &drafting.tree_with(parent.as_deref(), &[])?,
                theirs: &drafting.tree_with(parent.as_deref(), &sides.after)?,
            };
            let mut tree = trees.theirs.to_owned();
            if trees.base != trees.ours {
                let [ours, theirs] = trees.as_commits(&git)?;
                let merged = three_way::merge(&git, &ours, &theirs)?;
                conflicts = merged
                    .conflicts
                    .iter()
                    .map(|path| path_text(path))
                    .collect();
                if !conflicts.is_empty() {
                    continue;
                }
                tree = merged.tree.to_string();
            }
            if tree == trees.ours {
                return Ok(None);
            }
            return Ok(Some(Self {
                repository: repository.clone(),
                base_branch: start.branch,
                uses_lfs: sides.uses_lfs,
                id: drafting.commit(&tree, parent.as_deref(), message)?,
                parent,
                tree,
                drafting,
            }));
        }
        Err(depends_on_uncommitted_work(&conflicts))
    }

    /// Whether both make the same changes on top of the same commit.
    pub fn is_like(&self, other: &Self) -> bool {
        self.tree == other.tree && self.parent == other.parent
    }

    /// A branch that an earlier attempt made of the same changes is adopted.
    pub fn claim_name(&mut self, name: &BranchName) -> Result<()> {
        let git = self.users_git();
        let format = "--format=%(refname) %(objectname) %(tree) %(parent)";
        let own = name.reference();
        for line in git.text(&["for-each-ref", format, "refs/heads"])?.lines() {
            let mut words = line.split_whitespace();
            let other = words.next().unwrap_or_default();
            let commit = words.next().unwrap_or_default();
            let has_same_changes =
                words.next() == Some(&self.tree) && words.next() == self.parent.as_deref();
            if other == own && has_same_changes {
                commit.clone_into(&mut self.id);
            } else if Path::new(other).starts_with(&own) || Path::new(&own).starts_with(other) {
                let name = other.trim_start_matches("refs/heads/");
                return Err(branch_exists(name, &path_text(&self.repository)));
            }
        }
        Ok(())
    }

    /// What was amended away may be a secret, and a push cannot be taken back.
    pub fn ensure_fit_to_push(&self) -> Result<()> {
        let Some(parent) = &self.parent else {
            return Ok(());
        };
        let Some(mut commit) = amended_below(&self.users_git(), parent)? else {
            return Ok(());
        };
        commit.truncate(10);
        let message = phrase!(
            "The branch would publish the commit %{commit}, which you have since amended.",
            commit
        );
        Err(branch_impossible(message).hint(phrase!(
            "Keep the run as files, or as a branch that you push yourself."
        )))
    }

    /// How many of the user's own commits a push of this one would be the first to publish.
    pub fn unpushed_below(&self) -> Result<usize> {
        let Some(parent) = &self.parent else {
            return Ok(0);
        };
        let count =
            self.users_git()
                .text(&["rev-list", "--count", parent, "--not", "--remotes"])?;
        Ok(count.parse().unwrap_or(0))
    }

    /// Adds the commit to the user's objects, where nothing points to it yet.
    pub fn import(&self) -> Result<()> {
        let mut wanted = format!("{}\n", self.id);
        if let Some(parent) = &self.parent {
            wanted = format!("{wanted}^{parent}\n");
        }
        let command = [
            "pack-objects",
            "--quiet",
            "--revs",
            "--local",
            "--missing=allow-any",
            "--stdout",
        ];
        let pack = self.drafting.git().feed(&command, wanted.as_bytes())?;
        self.users_git().feed(&["unpack-objects", "-q"], &pack)?;
        Ok(())
    }

    /// Needs [`Self::import`] to be done. False if the branch was there already.
    pub fn create_branch(&self, name: &BranchName) -> Result<bool> {
        let git = self.users_git();
        let reference = name.reference();
        let present = git.ask_text(&["rev-parse", "--quiet", "--verify", &reference])?;
        if present.as_ref() == Some(&self.id) {
            return Ok(false);
        }
        // The empty old value makes git refuse a branch that exists.
        git.text(&[
            "update-ref",
            "-m",
            "goalpost: keep",
            &reference,
            &self.id,
            "",
        ])?;
        Ok(true)
    }

    pub fn delete_branch(&self, name: &BranchName) -> Result<()> {
        self.users_git()
            .text(&["update-ref", "-d", &name.reference(), &self.id])?;
        Ok(())
    }

    pub fn users_git(&self) -> Git {
        self.drafting.users_git()
    }
}

/// Whether the run has changed a repository inside this folder, which may be its submodule.
fn may_point_at_change(outer: &Tracked, changes: &Changes) -> bool {
    let mut changed = changes.writable().filter(|inner| inner.has_changed_files());
    outer.origin.is_some()
        && changed.any(|inner| inner.folder.starts_with(&outer.folder))
        && outer
            .origin
            .iter()
            .any(|own| own.repository.join(".gitmodules").exists())
}

/// Points the repository's submodules at the commits that were drafted in them.
fn submodules_among(
    inner: &[Commit],
    repository: &Path,
    drafting: &Drafting,
    parent: Option<&str>,
) -> Result<Vec<(PathBuf, Option<Entry>)>> {
    let mut entries = Vec::new();
    for commit in inner {
        if let (Ok(path), Some(parent)) = (commit.repository.strip_prefix(repository), parent)
            && drafting
                .find_in(parent, path)?
                .is_some_and(|(mode, _)| mode == GitEntry::SUBMODULE_MODE)
        {
            let entry = Entry {
                mode: GitEntry::SUBMODULE_MODE,
                id: commit.id.clone(),
            };
            entries.push((path.to_owned(), Some(entry)));
        }
    }
    Ok(entries)
}

/// Refuses changes that no commit could stand for.
fn origin_for_branch<'a>(tracked: &'a Tracked, snapshots: &Snapshots) -> Result<&'a GitStart> {
    let folder = tracked.folder.display();
    let Some(origin) = &tracked.origin else {
        return Err(branch_impossible(phrase!(
            "The run changed files in %{folder}, which is not under git.",
            folder
        )));
    };
    if !tracked.after.nested.is_empty()
        && tracked
            .changed_paths(&snapshots.open(&tracked.folder)?)?
            .contains(Path::new(".gitmodules"))
    {
        return Err(submodule_moved(&folder.to_string()));
    }
    Ok(origin)
}

fn depends_on_uncommitted_work(files: &[String]) -> Problem {
    let files = some_of(files);
    let message = phrase!(
        "No branch was made, because the run's changes build on your uncommitted work in: %{files}",
        files
    );
    Problem::conflict("keep-conflict", message).hint(phrase!(
        "Commit that work and try again, or keep the run as files."
    ))
}

fn submodule_moved(folder: &str) -> Problem {
    branch_impossible(phrase!(
        "The run added or moved a submodule in %{folder}, and only its files can be kept.",
        folder
    ))
}
