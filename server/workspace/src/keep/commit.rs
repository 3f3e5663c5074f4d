//! A run's changes to one repository as a commit, with none of the user's uncommitted work.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use goalpost_model::{Phrase, Problem, phrase};
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};

use super::{
    branch_name::{BranchName, branch_exists},
    drafting::{Drafting, Entry, Message},
};
use crate::{
    changes::{Changes, some_of},
    git_folders::is_repository,
    snapshot::{Origin, Tracked, folder_gone},
    store::{Snapshots, changed_files},
    three_way::{self, Trees},
};

const SUBMODULE_MODE: &str = "160000";

pub struct Commit {
    pub repository: PathBuf,
    /// The branch that the run started on, without `refs/heads/`.
    pub(super) base_branch: Option<String>,
    pub(super) id: String,
    pub(super) parent: Option<String>,
    tree: String,
    drafting: Drafting,
}

/// What a run has changed in one repository. Several of its folders may be parts of that.
struct Work<'a> {
    origin: &'a Origin,
    parts: Vec<&'a Tracked>,
}

/// The changed files, by their paths in the repository.
#[derive(Default)]
struct Sides {
    before: Vec<(PathBuf, Option<Entry>)>,
    after: Vec<(PathBuf, Option<Entry>)>,
}

impl Commit {
    /// One for each repository in which the run has something to commit, the inner ones first.
    pub fn draft_all(
        changes: &Changes,
        snapshots: &Snapshots,
        message: &Message,
    ) -> Result<Vec<Self>> {
        let mut by_repository: BTreeMap<&Path, Work> = BTreeMap::new();
        for tracked in changes
            .writable()
            .filter(|tracked| tracked.has_changed_files())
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
        for parent in drafting.possible_parents(work.origin)? {
            let mut sides = work.sides(&drafting, parent.as_deref(), snapshots)?;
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
            let base_branch = work
                .origin
                .branch
                .as_deref()
                .and_then(|name| name.strip_prefix("refs/heads/"));
            return Ok(Some(Self {
                repository: repository.clone(),
                base_branch: base_branch.map(str::to_owned),
                id: drafting.commit(&tree, parent.as_deref(), message)?,
                parent,
                tree,
                drafting,
            }));
        }
        Err(depends_on_uncommitted_work(&conflicts))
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
        let command = ["pack-objects", "--quiet", "--revs", "--local", "--stdout"];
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

    pub(super) fn users_git(&self) -> Git {
        self.drafting.users_git()
    }
}

impl Work<'_> {
    fn sides(
        &self,
        drafting: &Drafting,
        parent: Option<&str>,
        snapshots: &Snapshots,
    ) -> Result<Sides> {
        let mut sides = Sides::default();
        for tracked in &self.parts {
            let shadow = snapshots.open(&tracked.folder)?;
            let part = tracked
                .folder
                .strip_prefix(&self.origin.repository)
                .unwrap_or(Path::new(""));
            let mut earlier = changed_files(&shadow, &tracked.after.tree, &tracked.before.tree)?;
            for (path, after) in changed_files(&shadow, &tracked.before.tree, &tracked.after.tree)?
            {
                let before = earlier.remove(&path).flatten();
                let path = part.join(path);
                let mut is_converted = true;
                let mut entry = None;
                if let Some(version) = &before {
                    let converted = entry.insert(drafting.store(&shadow, &path, version, true)?);
                    let exact = version.id.to_string();
                    // Git leaves the line endings of a file that was committed with them.
                    if let Some(parent) = parent.filter(|_| converted.id != exact)
                        && drafting
                            .find_in(parent, &path)?
                            .is_some_and(|(_, id)| id == exact)
                    {
                        converted.id = exact;
                        is_converted = false;
                    }
                }
                let after =
                    after.map(|version| drafting.store(&shadow, &path, &version, is_converted));
                sides.before.push((path.clone(), entry));
                sides.after.push((path, after.transpose()?));
            }
        }
        Ok(sides)
    }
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
                .is_some_and(|(mode, _)| mode == SUBMODULE_MODE)
        {
            let entry = Entry {
                mode: SUBMODULE_MODE,
                id: commit.id.clone(),
            };
            entries.push((path.to_owned(), Some(entry)));
        }
    }
    Ok(entries)
}

/// Refuses changes that no commit could stand for.
fn origin_for_branch<'a>(tracked: &'a Tracked, snapshots: &Snapshots) -> Result<&'a Origin> {
    let impossible = |message: Phrase| {
        Problem::conflict("branch-impossible", message).hint(phrase!("Keep it as files."))
    };
    let folder = tracked.folder.display();
    let Some(origin) = tracked.origin() else {
        return Err(impossible(phrase!(
            "The run changed files in %{folder}, which is not under git.",
            folder
        )));
    };
    if !tracked.after.nested.is_empty()
        && tracked
            .changed_paths(&snapshots.open(&tracked.folder)?)?
            .contains(Path::new(".gitmodules"))
    {
        return Err(impossible(phrase!(
            "The run added or moved a submodule in %{folder}, and only its files can be kept.",
            folder
        )));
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
