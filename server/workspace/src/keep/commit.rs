//! A run's changes to one repository as commits, with none of the user's uncommitted work.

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
    starting_point::{StartingPoint, ensure_nothing_amended},
};
use crate::{
    changes::{Changes, some_of},
    git_folders::is_repository,
    merge::Tips,
    snapshot::{GitEntry, GitStart, Tracked, folder_gone},
    store::Snapshots,
    three_way::Trees,
};

/// The last of a series, with all before it.
pub struct Commit {
    pub repository: PathBuf,
    /// The branch that it builds on, without `refs/heads/`.
    pub base_branch: Option<String>,
    pub id: String,
    /// What the series starts on.
    pub(super) parent: Option<String>,
    /// Whether it has files of Git LFS, which a push must bring along.
    pub uses_lfs: bool,
    pub(super) tree: String,
    /// The tree and the message of each.
    pub(super) series: Vec<(String, Message)>,
    pub(super) drafting: Drafting,
}

/// All that is to be committed, and its parts.
pub struct Series {
    pub whole: Changes,
    /// Each starts where the one before has ended.
    pub parts: Vec<(Changes, Message)>,
}

/// What a series is put on.
#[derive(Clone, Copy)]
pub enum Base<'a> {
    /// Where the run started.
    Start,
    /// The tip of this branch, or of the one that is checked out.
    Branch(Option<&'a BranchName>),
    /// These commits, which are on the run's own branch.
    Tips(&'a Tips),
}

/// What a run has changed in one repository. Several of its folders may be parts of that.
struct Work<'a> {
    origin: &'a GitStart,
    folders: Vec<&'a Path>,
    series: &'a Series,
    snapshots: &'a Snapshots,
}

impl Commit {
    /// One for each repository in which the run has something to commit, the inner ones first.
    pub fn draft_all(series: &Series, base: Base, snapshots: &Snapshots) -> Result<Vec<Self>> {
        let changes = &series.whole;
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
                folders: Vec::new(),
                series,
                snapshots,
            });
            work.folders.push(&tracked.folder);
        }

        let mut commits = Vec::new();
        for work in by_repository.values().rev() {
            let commit = Self::draft(work, base, &commits)?;
            commits.extend(commit);
        }
        Ok(commits)
    }

    fn draft(work: &Work, base: Base, inner: &[Self]) -> Result<Option<Self>> {
        let repository = &work.origin.repository;
        if !is_repository(repository) {
            return Err(folder_gone(repository));
        }
        let drafting = Drafting::open(repository, work.snapshots.open(work.folders[0])?)?;
        let start = match base {
            Base::Start => StartingPoint::find(&drafting.git(), work.origin)?,
            Base::Branch(name) => StartingPoint::at_tip(&drafting.git(), repository, name)?,
            Base::Tips(tips) => StartingPoint {
                parents: vec![tips.get(repository).cloned()],
                ..StartingPoint::find(&drafting.git(), work.origin)?
            },
        };
        let mut commit = Self {
            repository: repository.clone(),
            base_branch: start.branch,
            id: String::new(),
            parent: None,
            uses_lfs: false,
            tree: String::new(),
            series: Vec::new(),
            drafting,
        };
        let mut conflicts = Vec::new();
        for parent in start.parents {
            commit.parent = parent;
            conflicts = commit.add_series(work, inner)?;
            if conflicts.is_empty() {
                return Ok((!commit.series.is_empty()).then_some(commit));
            }
        }
        Err(match base {
            Base::Start => depends_on_uncommitted_work(&conflicts),
            Base::Branch(_) | Base::Tips(_) => does_not_fit_branch(&conflicts),
        })
    }

    /// Returns the files in conflict, if there are any.
    fn add_series(&mut self, work: &Work, inner: &[Self]) -> Result<Vec<String>> {
        let (drafting, all) = (&self.drafting, &work.series.parts);
        let git = drafting.git();
        let mut parent = self.parent.clone();
        self.series.clear();
        for (number, (changes, message)) in (1..).zip(all) {
            let mut folders: Vec<&Tracked> = changes.writable().collect();
            folders.retain(|tracked| work.folders.contains(&tracked.folder.as_path()));
            let inner = if number == all.len() { inner } else { &[] };
            if inner.is_empty() && !folders.iter().any(|tracked| tracked.has_changed_files()) {
                continue;
            }
            let parts = Parts {
                folders: &folders,
                drafting,
                parent: parent.as_deref(),
                snapshots: work.snapshots,
            };
            let mut sides = parts.changed_files()?;
            sides.after.extend(submodules_among(
                inner,
                &self.repository,
                drafting,
                parts.parent,
            )?);

            // From `base` to `ours` the uncommitted work goes, and to `theirs` the run's work comes.
            let trees = Trees {
                base: &drafting.tree_with(parts.parent, &sides.before)?,
                ours: &drafting.tree_with(parts.parent, &[])?,
                theirs: &drafting.tree_with(parts.parent, &sides.after)?,
            };
            let merged = trees.merge(&git)?;
            if !merged.conflicts.is_empty() {
                return Ok(merged
                    .conflicts
                    .iter()
                    .map(|path| path_text(path))
                    .collect());
            }
            let tree = merged.tree.to_string();
            if tree != trees.ours {
                self.id = drafting.commit(&tree, parts.parent, message)?;
                self.uses_lfs |= sides.uses_lfs;
                self.tree.clone_from(&tree);
                self.series.push((tree, message.clone()));
                parent = Some(self.id.clone());
            }
        }
        Ok(Vec::new())
    }

    /// Whether both make the same changes on top of the same commit.
    pub fn is_like(&self, other: &Self) -> bool {
        self.tree == other.tree && self.parent == other.parent
    }

    /// A branch that an earlier attempt made of the same changes is adopted.
    pub fn claim_name(&mut self, name: &BranchName) -> Result<()> {
        let git = self.users_git();
        let format = "--format=%(refname) %(objectname) %(tree)";
        let own = name.reference();
        for line in git.text(&["for-each-ref", format, "refs/heads"])?.lines() {
            let mut words = line.split_whitespace();
            let other = words.next().unwrap_or_default();
            let commit = words.next().unwrap_or_default();
            let start = format!("{commit}~{}", self.series.len());
            if other == own
                && words.next() == Some(&self.tree)
                && git.ask_text(&["rev-parse", "--quiet", "--verify", &start])? == self.parent
            {
                commit.clone_into(&mut self.id);
            } else if Path::new(other).starts_with(&own) || Path::new(&own).starts_with(other) {
                let name = other.trim_start_matches("refs/heads/");
                return Err(branch_exists(name, &path_text(&self.repository)));
            }
        }
        Ok(())
    }

    pub fn ensure_fit_to_push(&self) -> Result<()> {
        let parent = self.parent.as_deref();
        parent.map_or(Ok(()), |parent| {
            ensure_nothing_amended(&self.users_git(), parent)
        })
    }

    /// Of these series, which have been imported.
    pub fn all_ids(commits: &[Self]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for commit in commits {
            let count = commit.series.len().to_string();
            let listed = commit
                .users_git()
                .text(&["rev-list", "-n", &count, &commit.id])?;
            ids.extend(listed.lines().map(str::to_owned));
        }
        Ok(ids)
    }

    /// Adds the commit to the user's objects, where nothing points to it yet.
    pub fn import(&self) -> Result<()> {
        self.drafting.import(&self.id, self.parent.as_deref())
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

fn does_not_fit_branch(files: &[String]) -> Problem {
    let message = phrase!(
        "Nothing was committed, because the run's changes conflict with the branch, or build on your uncommitted work, in: %{files}",
        files = some_of(files)
    );
    Problem::conflict("keep-conflict", message).hint(phrase!(
        "Commit that work or bring the run up to date, then try again."
    ))
}

fn submodule_moved(folder: &str) -> Problem {
    branch_impossible(phrase!(
        "The run added or moved a submodule in %{folder}, and only its files can be kept.",
        folder
    ))
}
