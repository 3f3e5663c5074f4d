//! Puts the changes in a run's copy on top of what the user has now. It touches none of their files.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_sandbox::git::Git;
use goalpost_support::{Result, text::path_text};

use crate::{
    changes::Changes,
    git_folders::is_repository,
    outside_git,
    restore::{KeptFiles, KeptWork},
    scope::Scope,
    snapshot::{
        GitStart, Listing, Scan, Snapshot, Tracked, folder_gone, is_real_folder, snapshot_of_commit,
    },
    steps::add_packages,
    store::{
        Batch, Files, Mode, ObjectId, Shadow, Snapshots, Version, changed_files, unignored_files,
        users_files,
    },
    three_way::{self, Merged, RUNS_SIDE, Trees, USERS_SIDE},
};

/// A commit for each of some repositories.
pub type Tips = BTreeMap<PathBuf, String>;

pub struct Merge {
    /// As if the run had begun now: from the project's present state to the merged result.
    pub changes: Changes,
    /// The files that could not be merged, as users see them.
    pub conflicts: Vec<String>,
    /// Whether the project's files differ from those that the run started on.
    pub has_project_moved_on: bool,
    /// What is to be written into the user's folders.
    pub files: Vec<KeptFiles>,
}

/// One folder, as the changes find it.
struct Target {
    snapshot: Snapshot,
    files: Files,
    origin: Option<GitStart>,
    is_users: bool,
}

impl Merge {
    pub fn of(changes: &Changes, snapshots: &Snapshots, scope: &Scope) -> Result<Self> {
        Self::onto_commits(changes, &Tips::new(), snapshots, scope)
    }

    /// Puts them on top of these commits instead, in the repositories that have one.
    pub fn onto_commits(
        changes: &Changes,
        tips: &Tips,
        snapshots: &Snapshots,
        scope: &Scope,
    ) -> Result<Self> {
        Self::with(changes, snapshots, |tracked, shadow| {
            let mut scan = scan_project(tracked, shadow, scope)?;
            let snapshot = scan.store(shadow)?;
            let origin = tracked.origin.as_ref();
            let Some((origin, tip)) =
                origin.and_then(|own| Some((own, tips.get(&own.repository)?)))
            else {
                return Ok(Target {
                    snapshot,
                    files: scan.files,
                    origin: GitStart::of(&tracked.folder, &shadow.stop)?,
                    is_users: true,
                });
            };
            let is_own = own_paths(tracked, shadow, scope);
            let (snapshot, files) =
                snapshot_of_commit(shadow, &origin.repository, tip, &scan.files, is_own)?;
            Ok(Target {
                snapshot,
                files,
                origin: Some(GitStart {
                    commit: ObjectId::parse(tip),
                    ..origin.clone()
                }),
                is_users: false,
            })
        })
    }

    /// Puts a task's changes on top of its plan's instead.
    pub fn onto_plan(changes: &Changes, plan: &Changes, snapshots: &Snapshots) -> Result<Self> {
        let mut merge = Self::with(changes, snapshots, |tracked, shadow| {
            let tip = plan.writable().find(|tip| tip.folder == tracked.folder);
            let (snapshot, origin) = tip.map_or((&tracked.before, &tracked.origin), |tip| {
                (&tip.after, &tip.origin)
            });
            Ok(Target {
                files: snapshot.files(shadow)?,
                snapshot: snapshot.clone(),
                origin: origin.clone(),
                is_users: false,
            })
        })?;
        add_packages(&mut merge.changes.leftovers, &plan.leftovers);
        Ok(merge)
    }

    fn with(
        changes: &Changes,
        snapshots: &Snapshots,
        target_of: impl Fn(&Tracked, &Shadow) -> Result<Target>,
    ) -> Result<Self> {
        let mut merge = Self {
            changes: Changes {
                leftovers: changes.leftovers.clone(),
                conflicted: changes.conflicted.clone(),
                ..Changes::default()
            },
            conflicts: Vec::new(),
            has_project_moved_on: false,
            files: Vec::new(),
        };
        for tracked in changes.writable() {
            let shadow = snapshots.open_stoppable(&tracked.folder)?;
            merge.add(tracked, &shadow, target_of(tracked, &shadow)?)?;
        }
        // The merged result has the user's versions.
        merge.changes.leftovers.not_put_back.clear();
        Ok(merge)
    }

    fn add(&mut self, tracked: &Tracked, shadow: &Shadow, target: Target) -> Result<()> {
        let Target {
            snapshot: now,
            mut files,
            origin,
            is_users,
        } = target;
        let base = tracked.merge_base();
        let Merged {
            tree,
            mut conflicts,
        } = merge_trees(base, &now, &tracked.after, shadow)?;
        self.has_project_moved_on |= now.tree != base.tree;
        let mut changed = changed_files(shadow, &now.tree, &tree)?;
        let not_put_back = &self.changes.leftovers.not_put_back;
        let lacking_users_work =
            changed.extract_if(.., |path, _| not_put_back.contains(&tracked.name_of(path)));
        conflicts.extend(lacking_users_work.map(|(path, _)| path));
        conflicts.sort();
        conflicts.dedup();
        for path in conflicts {
            self.conflicts.push(tracked.name_of(&path));
            self.changes
                .conflicted
                .insert(path_text(&tracked.folder.join(path)));
        }

        let mut replaced = Files::default();
        let mut written = Files::default();
        for (path, merged) in changed {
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
            origin,
            before: now,
            after: Snapshot::of_files(&files, &mut batch)?,
            merged: None,
            original: None,
            predecessors: Vec::new(),
            steps: Vec::new(),
            ..tracked.clone()
        };
        batch.finish(&rebased.objects())?;
        self.changes.repositories.push(rebased);
        if is_users && replaced != written {
            let kept = KeptFiles::store(shadow, &tracked.name, &replaced, &written)?;
            self.files.push(kept);
        }
        Ok(())
    }

    /// The changes of a run that goes on from here. What the user's files have of its `earlier` ones
    /// still counts as its work.
    pub fn into_changes(self, earlier: &Changes, snapshots: &Snapshots) -> Result<Changes> {
        let mut changes = self.changes;
        changes.kept.clone_from(&earlier.kept);
        for (tracked, earlier) in changes.repositories.iter_mut().zip(earlier.writable()) {
            let Some(after) = &earlier.merged else {
                continue;
            };
            let shadow = &snapshots.open(&tracked.folder)?;
            let users = tracked.before.files(shadow)?;
            let since = |before| KeptWork {
                shadow,
                before,
                after,
            };
            let before = since(&earlier.before).taken_out_of(&users)?;
            let original = since(earlier.original()).reverted_in(&users)?;
            let mut batch = Batch::new(shadow);
            if original != before {
                tracked.original = Some(Snapshot::of_files(&original, &mut batch)?);
            }
            let before = Snapshot::of_files(&before, &mut batch)?;
            tracked.merged = Some(std::mem::replace(&mut tracked.before, before));
            batch.finish(&tracked.objects())?;
        }
        Ok(changes)
    }
}

/// It also covers the run's files where git now ignores them, since they would be overwritten.
fn scan_project(tracked: &Tracked, shadow: &Shadow, scope: &Scope) -> Result<Scan> {
    let folder = &tracked.folder;
    let origin = tracked.origin.as_ref();
    if !is_real_folder(folder) || origin.is_some_and(|origin| !is_repository(&origin.repository)) {
        return Err(folder_gone(folder));
    }
    let listed = if origin.is_some() {
        users_files(shadow)?
    } else {
        let scratch = shadow.scratch()?;
        let rules = scratch.path().join("rules");
        fs::write(&rules, outside_git::ignore_rules())?;
        unignored_files(shadow, folder, folder, &rules)?
    };
    let mut paths = tracked.known_paths(shadow)?;
    paths.extend(
        Listing::of(listed)
            .files
            .into_iter()
            .filter(own_paths(tracked, shadow, scope)),
    );
    Scan::at_paths(shadow, paths)
}

/// Tells whether a path belongs in this folder's snapshots.
fn own_paths(tracked: &Tracked, shadow: &Shadow, scope: &Scope) -> impl Fn(&PathBuf) -> bool {
    let apart = scope.parts_tracked_apart(&tracked.folder);
    move |path| !apart.iter().any(|part| path.starts_with(part)) && !shadow.is_goalposts_own(path)
}

pub(crate) fn merge_trees(
    base: &Snapshot,
    now: &Snapshot,
    run: &Snapshot,
    shadow: &Shadow,
) -> Result<Merged> {
    let (base, run) = (&base.tree, &run.tree);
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
        Some(Mode::File(users)) if runs == tracked.merge_base().permissions_of(&name) => users,
        _ => runs,
    };
    let wanted = Mode::File(permissions);
    if wanted.in_git() == merged.in_git() {
        wanted
    } else {
        merged
    }
}
