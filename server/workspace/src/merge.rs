//! Puts the changes in a run's copy on top of what the user has now. It touches none of their files.

use std::path::{Path, PathBuf};

use fs_err as fs;
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};

use crate::{
    changes::Changes,
    git_folders::is_repository,
    scope::Scope,
    snapshot::{Coverage, Listing, Look, Snapshot, Tracked, folder_gone, is_real_folder},
    store::{Batch, Files, Mode, Shadow, Snapshots, Version, changed_files},
    three_way::{self, Merged, Trees},
};

/// How the sides of a conflict are labelled.
pub const USERS_SIDE: &str = "project";
const RUNS_SIDE: &str = "run";

pub struct Merge {
    /// As if the run had begun now: from the project's present state to the merged result.
    pub changes: Changes,
    /// The files that could not be merged, as users see them.
    pub conflicts: Vec<String>,
    /// Whether the project may no longer be what the run's check saw.
    pub has_project_moved_on: bool,
    /// Of each repository, only the files that the merge changes.
    pub(crate) touched: Vec<Tracked>,
}

impl Merge {
    pub fn of(changes: &Changes, snapshots: &Snapshots, scope: &Scope) -> Result<Self> {
        let mut merge = Self {
            changes: Changes {
                leftovers: changes.leftovers.clone(),
                conflicted: changes.conflicted.clone(),
                ..Changes::default()
            },
            conflicts: Vec::new(),
            // Nothing tells whether a read-only part has changed.
            has_project_moved_on: scope.has_read_only_parts(),
            touched: Vec::new(),
        };
        for tracked in changes.writable() {
            merge.add(tracked, &snapshots.open_stoppable(&tracked.folder)?, scope)?;
        }
        Ok(merge)
    }

    fn add(&mut self, tracked: &Tracked, shadow: &Shadow, scope: &Scope) -> Result<()> {
        let mut look = look_at_project(tracked, shadow, scope)?;
        let now = look.store(shadow)?;
        let Merged { tree, conflicts } = merge_trees(tracked, &now, shadow)?;
        self.has_project_moved_on |= now.tree != tracked.before.tree;
        for path in conflicts {
            self.conflicts.push(tracked.name_of(&path));
            self.changes
                .conflicted
                .insert(path_text(&tracked.folder.join(path)));
        }

        let mut files = look.files;
        let mut replaced = Files::default();
        let mut written = Files::default();
        for (path, merged) in changed_files(shadow, &now.tree, &tree)? {
            let present = files.remove(&path);
            if let Some(Version { id, mode }) = merged {
                let mode = mode_to_keep(tracked, &path, mode, present.as_ref());
                written.insert(path.clone(), Version { id, mode });
            }
            if let Some(present) = present {
                replaced.insert(path, present);
            }
        }
        for (path, version) in written.versions() {
            files.insert(path.clone(), version.clone());
        }

        let mut batch = Batch::new(shadow);
        let rebased = Tracked {
            coverage: Coverage::copy_of(&tracked.folder, &shadow.stop)?,
            before: now,
            after: Snapshot::of_files(&files, &mut batch)?,
            predecessors: Vec::new(),
            ..tracked.clone()
        };
        let touched = tracked.only_these_files(&replaced, &written, &mut batch)?;
        batch.finish(&[rebased.objects(), touched.objects()].concat())?;
        self.changes.repositories.push(rebased);
        self.touched.push(touched);
        Ok(())
    }
}

/// It also covers the run's files where git now ignores them, since they would be overwritten.
fn look_at_project(tracked: &Tracked, shadow: &Shadow, scope: &Scope) -> Result<Look> {
    let origin = tracked.origin();
    let has_lost_git = origin.is_some_and(|origin| !is_repository(&origin.repository));
    if !is_real_folder(&tracked.folder) || has_lost_git {
        return Err(folder_gone(&tracked.folder));
    }
    let listed = if origin.is_some() {
        let command = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        Listing::of_untracked(shadow.users_git().paths(&command)?)
    } else {
        Listing::without_repository(shadow)?
    };
    let apart = scope.parts_tracked_apart(&tracked.folder);
    let mut paths = tracked.known_paths(shadow)?;
    let is_own = |path: &PathBuf| !apart.iter().any(|part| path.starts_with(part));
    paths.extend(listed.files.into_iter().filter(is_own));
    Look::at_paths(shadow, paths)
}

pub(crate) fn merge_trees(tracked: &Tracked, now: &Snapshot, shadow: &Shadow) -> Result<Merged> {
    let (base, run) = (&tracked.before.tree, &tracked.after.tree);
    if now.tree == *base || run == base {
        let tree = if run == base { &now.tree } else { run };
        return Ok(Merged {
            tree: tree.clone(),
            conflicts: Vec::new(),
        });
    }
    let scratch = shadow.scratch()?;
    let git = git_with_own_branches(shadow, scratch.path())?;
    let trees = Trees {
        base: &base.to_string(),
        ours: &now.tree.to_string(),
        theirs: &run.to_string(),
    };
    let commits = trees.as_commits(&git)?;
    for (name, commit) in [USERS_SIDE, RUNS_SIDE].into_iter().zip(commits) {
        fs::write(scratch.path().join("refs/heads").join(name), commit)?;
    }
    // So that an attribute such as `merge=union` holds.
    let git = git.with("GIT_ATTR_SOURCE", USERS_SIDE);
    three_way::merge(&git, USERS_SIDE, RUNS_SIDE)
}

/// Git on the shadow's objects, with branches that no other merge shares.
fn git_with_own_branches(shadow: &Shadow, folder: &Path) -> Result<Git> {
    fs::create_dir_all(folder.join("refs/heads"))?;
    fs::create_dir(folder.join("info"))?;
    for name in ["HEAD", "config", "info/attributes"] {
        fs::copy(shadow.folder.join(name), folder.join(name))?;
    }
    let git = shadow.objects.git_at(folder).with("GIT_DIR", folder);
    Ok(git.with("GIT_OBJECT_DIRECTORY", shadow.objects.folder()))
}

/// Git merges only whether a file can be run. The other permissions stay the user's, unless the run
/// has set them.
fn mode_to_keep(tracked: &Tracked, path: &Path, merged: Mode, present: Option<&Version>) -> Mode {
    let name = path.to_string_lossy();
    let runs = tracked.after.permissions_of(&name);
    let permissions = match present.map(|version| version.mode) {
        Some(Mode::File(users)) if runs == tracked.before.permissions_of(&name) => users,
        _ => runs,
    };
    let wanted = Mode::File(permissions);
    if wanted.in_git() == merged.in_git() {
        wanted
    } else {
        merged
    }
}
