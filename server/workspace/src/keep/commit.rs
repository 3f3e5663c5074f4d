//! A run's changes to one repository as a commit, with none of the user's uncommitted work.
//!
//! It is drafted apart from the user's objects, index and files, so a refusal leaves no trace.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_model::{Problem, phrase};
use goalpost_sandbox::git::{Git, joined};
use goalpost_support::{Result, text::path_text};
use tempfile::TempDir;

use super::branch_name::{BranchName, branch_exists};
use crate::{
    changes::{Changes, some_of},
    copy::PrivateCopy,
    git_folders::{is_repository, users_git},
    restore::write_file,
    snapshot::{Origin, Tracked, folder_gone},
    store::{Shadow, Snapshots, changed_files},
    three_way::{self, Trees},
};

/// These would make git write into the user's git folder, or pass over some files.
const PLAIN_INDEX: [&str; 4] = [
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.sparseCheckout=false",
];

pub struct Message {
    pub text: String,
    /// In seconds since 1970. With a fixed time, trying again gives the same commit.
    pub time: i64,
}

pub struct Commit {
    pub repository: PathBuf,
    /// The branch that the run started on, without `refs/heads/`.
    pub base_branch: Option<String>,
    pub(super) id: String,
    parent: Option<String>,
    tree: String,
    desk: Desk,
}

/// Git on one of the user's repositories, writing only to a scratch folder.
struct Desk {
    git_folder: PathBuf,
    scratch: TempDir,
    /// Keeps the scratch folder from being cleared.
    shadow: Shadow,
}

/// The run's changed files in one state, written out for git to read.
struct Side {
    folder: PathBuf,
    present: Vec<PathBuf>,
    absent: Vec<PathBuf>,
}

impl Commit {
    /// One for each repository in which the run has something to commit.
    pub fn draft_all(
        changes: &Changes,
        snapshots: &Snapshots,
        message: &Message,
    ) -> Result<Vec<Self>> {
        let mut by_repository: BTreeMap<&Path, (&Origin, Vec<&Tracked>)> = BTreeMap::new();
        for tracked in changes
            .writable()
            .filter(|tracked| tracked.has_changed_files())
        {
            let Some(origin) = tracked.origin() else {
                let folder = tracked.folder.display();
                let message = phrase!(
                    "The run changed files in %{folder}, which is not under git.",
                    folder
                );
                return Err(Problem::conflict("branch-impossible", message)
                    .hint(phrase!("Keep it as files.")));
            };
            let entry = by_repository.entry(&origin.repository);
            entry.or_insert((origin, Vec::new())).1.push(tracked);
        }
        let mut commits = Vec::new();
        for (origin, parts) in by_repository.into_values() {
            commits.extend(Self::draft(origin, &parts, snapshots, message)?);
        }
        Ok(commits)
    }

    fn draft(
        origin: &Origin,
        parts: &[&Tracked],
        snapshots: &Snapshots,
        message: &Message,
    ) -> Result<Option<Self>> {
        let repository = &origin.repository;
        if !is_repository(repository) {
            return Err(folder_gone(repository));
        }
        let desk = Desk::open(repository, snapshots.open(&parts[0].folder)?)?;
        let mut before = Side::new(desk.scratch.path().join("before"))?;
        let mut after = Side::new(desk.scratch.path().join("after"))?;
        for tracked in parts {
            let shadow = snapshots.open(&tracked.folder)?;
            let part = tracked
                .folder
                .strip_prefix(repository)
                .unwrap_or(Path::new(""));
            before.add(&shadow, part, tracked, true)?;
            after.add(&shadow, part, tracked, false)?;
        }

        let mut conflicts = Vec::new();
        for parent in desk.possible_parents(origin)? {
            let parent_tree = desk.tree_with(parent.as_deref(), None)?;
            let trees = Trees {
                base: &desk.tree_with(parent.as_deref(), Some(&before))?,
                ours: &parent_tree,
                theirs: &desk.tree_with(parent.as_deref(), Some(&after))?,
            };
            let tree = match desk.without_uncommitted_work(&trees)? {
                Ok(tree) if tree == parent_tree => return Ok(None),
                Ok(tree) => tree,
                Err(files) => {
                    conflicts = files;
                    continue;
                }
            };
            let base_branch = origin
                .branch
                .as_deref()
                .and_then(|name| name.strip_prefix("refs/heads/"));
            return Ok(Some(Self {
                repository: repository.clone(),
                base_branch: base_branch.map(str::to_owned),
                id: desk.commit(&tree, parent.as_deref(), message)?,
                parent,
                tree,
                desk,
            }));
        }
        Err(depends_on_uncommitted_work(&conflicts))
    }

    /// Takes the user's uncommitted work out of a throwaway copy that has the run's result. False if
    /// there was none.
    pub fn check_out_in(&self, trial: &PrivateCopy) -> Result<bool> {
        let git = self.desk.git_in(&trial.layout.place_of(&self.repository));
        let plain = |command: &[&str]| git.ask(&[&PLAIN_INDEX, command].concat(), &[]);
        plain(&["read-tree", &self.tree])?;
        plain(&["add", "--all", "--ignore-errors"])?;
        if git.text(&["write-tree"])? == self.tree {
            return Ok(false);
        }
        plain(&[
            "read-tree",
            "--reset",
            "-u",
            "--no-recurse-submodules",
            &self.tree,
        ])?;
        Ok(true)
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
        let pack = self.desk.git().feed(&command, wanted.as_bytes())?;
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
        users_git(&self.repository, &self.desk.shadow.stop)
    }
}

impl Desk {
    fn open(repository: &Path, shadow: Shadow) -> Result<Self> {
        let git = users_git(repository, &shadow.stop);
        let objects = repository.join(git.text(&["rev-parse", "--git-path", "objects"])?);
        let scratch = shadow.scratch()?;
        let info = scratch.path().join("objects/info");
        fs::create_dir_all(&info)?;
        fs::create_dir(scratch.path().join("empty"))?;
        fs::write(info.join("alternates"), path_text(&objects) + "\n")?;
        Ok(Self {
            git_folder: git.text(&["rev-parse", "--absolute-git-dir"])?.into(),
            scratch,
            shadow,
        })
    }

    fn git(&self) -> Git {
        self.git_in(&self.scratch.path().join("empty"))
    }

    /// It has the user's settings, so their line endings and filters apply.
    fn git_in(&self, work_tree: &Path) -> Git {
        Git::at(work_tree)
            .with("GIT_DIR", &self.git_folder)
            .with("GIT_WORK_TREE", work_tree)
            .with("GIT_INDEX_FILE", self.scratch.path().join("index"))
            .with("GIT_OBJECT_DIRECTORY", self.scratch.path().join("objects"))
    }

    /// The commit that the run started at, then where its branch is now: the user may since have
    /// committed what the run builds on.
    fn possible_parents(&self, origin: &Origin) -> Result<Vec<Option<String>>> {
        let find = |name: &str| {
            let commit = format!("{name}^{{commit}}");
            self.git()
                .ask_text(&["rev-parse", "--quiet", "--verify", &commit])
        };
        let tip = find(origin.branch.as_deref().unwrap_or("HEAD"))?;
        let start = match &origin.commit {
            Some(commit) => find(&commit.to_string())?,
            None => None,
        };
        let mut parents = vec![start.or(tip.clone()), tip];
        parents.dedup_by(|tip, start| tip.is_none() || tip == start);
        Ok(parents)
    }

    /// The parent's tree, with the run's files as one side has them.
    fn tree_with(&self, parent: Option<&str>, side: Option<&Side>) -> Result<String> {
        let git = side.map_or_else(|| self.git(), |side| self.git_in(&side.folder));
        let plain =
            |command: &[&str], input: &[u8]| git.feed(&[&PLAIN_INDEX, command].concat(), input);
        plain(&["read-tree", parent.unwrap_or("--empty")], &[])?;
        if let Some(side) = side {
            plain(
                &["update-index", "--force-remove", "-z", "--stdin"],
                &joined(&side.absent),
            )?;
            plain(
                &["update-index", "--add", "--replace", "-z", "--stdin"],
                &joined(&side.present),
            )?;
        }
        let tree = plain(&["write-tree"], &[])?;
        Ok(String::from_utf8_lossy(&tree).trim_end().to_owned())
    }

    /// From `base` to `ours` the uncommitted work goes, and from `base` to `theirs` the run's work
    /// comes. The inner error has the files in which the two cannot be told apart.
    fn without_uncommitted_work(&self, trees: &Trees) -> Result<Result<String, Vec<String>>> {
        if trees.base == trees.ours {
            return Ok(Ok(trees.theirs.to_owned()));
        }
        let git = self.git();
        let [ours, theirs] = trees.as_commits(&git)?;
        let merged = three_way::merge(&git, &ours, &theirs)?;
        if merged.conflicts.is_empty() {
            return Ok(Ok(merged.tree.to_string()));
        }
        Ok(Err(merged
            .conflicts
            .iter()
            .map(|path| path_text(path))
            .collect()))
    }

    fn commit(&self, tree: &str, parent: Option<&str>, message: &Message) -> Result<String> {
        let date = format!("@{}", message.time);
        let git = self
            .git()
            .with("GIT_AUTHOR_DATE", &date)
            .with("GIT_COMMITTER_DATE", &date);
        if git.text(&["var", "GIT_AUTHOR_IDENT"]).is_err() {
            let message = phrase!("Git does not know your name and address, which a commit needs.");
            let hint = phrase!(
                "Set `user.name` and `user.email` with `git config`, then keep the run again."
            );
            return Err(Problem::conflict("git-identity-missing", message).hint(hint));
        }
        let mut command = vec!["commit-tree", tree];
        if let Some(parent) = parent {
            command.extend(["-p", parent]);
        }
        // Unlike `git commit`, this command does not read the setting.
        if git
            .ask_text(&["config", "--bool", "commit.gpgSign"])?
            .as_deref()
            == Some("true")
        {
            command.push("--gpg-sign");
        }
        let id = git.feed(&command, message.text.as_bytes())?;
        Ok(String::from_utf8_lossy(&id).trim_end().to_owned())
    }
}

impl Side {
    fn new(folder: PathBuf) -> Result<Self> {
        fs::create_dir(&folder)?;
        Ok(Self {
            folder,
            present: Vec::new(),
            absent: Vec::new(),
        })
    }

    fn add(
        &mut self,
        shadow: &Shadow,
        part: &Path,
        tracked: &Tracked,
        is_before: bool,
    ) -> Result<()> {
        let (before, after) = (&tracked.before.tree, &tracked.after.tree);
        let (other, own) = if is_before {
            (after, before)
        } else {
            (before, after)
        };
        for (path, version) in changed_files(shadow, other, own)? {
            let path = part.join(path);
            if let Some(version) = version {
                write_file(shadow, &self.folder.join(&path), &version)?;
                self.present.push(path);
            } else {
                self.absent.push(path);
            }
        }
        Ok(())
    }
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
