//! Brings the changes that schemas 1 to 5 stored into today's form. Only the migration calls it.
//!
//! A run could then work in the user's own folder. Its two snapshots were of that folder, with git's
//! state. Here they become the snapshots of a run whose files have been kept.

use std::{
    collections::{BTreeMap, BTreeSet},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use goalpost_model::scope::Access;
use goalpost_sandbox::git::{path_of, records};
use goalpost_support::{Result, text::path_text};
use serde::Deserialize;
use serde_json::Value;

pub use crate::copy::remove as remove_copy;
use crate::{
    changes::{Changes, Leftovers},
    restore::{KeptFiles, Rescue},
    snapshot::{
        GitStart, LeftOutPaths, Listing, Predecessor, Scan, Snapshot, Tracked, folder_gone,
        is_real_folder,
    },
    store::{Batch, Files, ObjectId, Shadow, Snapshots, unignored_files, users_files},
};

/// After a crash, a file written this long after the run's last event is taken for the user's.
const UNHEARD_WORK_MS: i64 = 10_000;

#[derive(Deserialize)]
pub struct OldChanges {
    repositories: Vec<OldTracked>,
    #[serde(default)]
    kept: Vec<OldTracked>,
    #[serde(default)]
    leftovers: Leftovers,
    #[serde(default)]
    conflicted: BTreeSet<String>,
    pub is_open: bool,
}

#[derive(Deserialize)]
struct OldTracked {
    folder: PathBuf,
    name: String,
    access: Access,
    ignored: LeftOutPaths,
    #[serde(default)]
    apart: LeftOutPaths,
    before: OldSnapshot,
    after: OldSnapshot,
    at_follow_up: Option<ObjectId>,
    contested: BTreeSet<String>,
    #[serde(default)]
    users_versions: BTreeMap<String, ObjectId>,
    /// Absent in schema 1.
    began_at: Option<i64>,
    #[serde(default)]
    coverage: Value,
    #[serde(default)]
    predecessors: Vec<Predecessor>,
}

#[derive(Deserialize)]
struct OldSnapshot {
    #[serde(flatten)]
    files: Snapshot,
    git: Option<OldGit>,
}

#[derive(Deserialize)]
struct OldGit {
    branch: Option<String>,
    commit: Option<ObjectId>,
    index: ObjectId,
}

/// What the run's record says.
pub struct OldRun<'a> {
    pub snapshots: &'a Snapshots,
    pub is_undone: bool,
    /// Whether the user's edits that an undo overwrote have been rescued.
    pub has_rescued: bool,
    pub last_heard: i64,
    pub rescue_folder: &'a Path,
}

impl OldChanges {
    /// A folder whose snapshots are damaged stays as it was stored, and is reported when it is used.
    pub fn upgrade(self, run: &OldRun) -> Result<Changes> {
        let mut changes = Changes {
            kept: self.kept.iter().map(OldTracked::as_kept).collect(),
            leftovers: self.leftovers,
            conflicted: self.conflicted,
            ..Changes::default()
        };
        for mut old in self.repositories {
            if let Some(copy) = old.coverage.get("copy") {
                changes.is_open = self.is_open;
                let origin = GitStart::deserialize(&copy["origin"]).ok();
                changes.repositories.push(old.into_tracked(origin));
                continue;
            }
            let shadow = run.snapshots.open(&old.folder)?;
            if old.access == Access::Write {
                let kept = match old.read_work_in_place(&shadow, self.is_open, run) {
                    Err(problem) if problem.code != "snapshot-damaged" => return Err(problem),
                    read => read.unwrap_or_else(|_| old.as_kept()),
                };
                if !kept.is_empty() {
                    changes.kept.push(kept);
                }
            }
            let origin = old.origin_in_place(&shadow);
            changes.repositories.push(old.into_tracked(origin));
        }
        Ok(changes)
    }
}

impl OldTracked {
    fn into_tracked(self, origin: Option<GitStart>) -> Tracked {
        Tracked {
            ignored: self.ignored,
            apart: self.apart,
            after: self.after.files,
            at_follow_up: self.at_follow_up,
            predecessors: self.predecessors,
            ..Tracked::unchanged(
                &self.folder,
                self.name,
                self.access,
                origin,
                self.before.files,
            )
        }
    }

    fn as_kept(&self) -> KeptFiles {
        KeptFiles {
            folder: self.folder.clone(),
            name: self.name.clone(),
            before: self.before.files.clone(),
            after: self.after.files.clone(),
            mixed: self.contested.clone(),
        }
    }

    fn origin_in_place(&self, shadow: &Shadow) -> Option<GitStart> {
        let Some(git) = &self.before.git else {
            return GitStart::of(&self.folder, &shadow.stop).ok()?;
        };
        Some(GitStart {
            repository: self.folder.clone(),
            branch: git.branch.clone(),
            commit: git.commit.clone(),
        })
    }

    fn read_work_in_place(
        &mut self,
        shadow: &Shadow,
        is_open: bool,
        run: &OldRun,
    ) -> Result<KeptFiles> {
        let before = self.before.files.files(shadow)?;
        // A folder that is gone keeps the last snapshot that was taken of it.
        if is_open && let Err(problem) = self.take_last_snapshot(shadow, &before, run.last_heard) {
            tracing::warn!(%problem, "cannot read the last changes of a run");
        }
        let mut after = self.after.files.files(shadow)?;
        self.drop_files_of_inner_repositories(shadow, &before, &mut after, run)?;
        self.rescue_users_edits(shadow, &after, run)?;

        let (mut replaced, mut written) = (Files::default(), Files::default());
        for path in before.paths().chain(after.paths()) {
            let was_only_hidden = self.after.files.unreadable.contains(&path_text(path));
            let was_only_moved =
                !before.contains(path) && self.was_only_moved_to(path, &before, &after);
            if before.get(path) != after.get(path) && !was_only_hidden && !was_only_moved {
                replaced.take_from(&before, path);
                written.take_from(&after, path);
            }
        }
        Ok(KeptFiles {
            mixed: self.contested.clone(),
            ..KeptFiles::store(shadow, &self.name, &replaced, &written)?
        })
    }

    fn take_last_snapshot(
        &mut self,
        shadow: &Shadow,
        before: &Files,
        last_heard: i64,
    ) -> Result<()> {
        if !is_real_folder(&self.folder) {
            return Err(folder_gone(&self.folder));
        }
        let listed = users_files(shadow).or_else(|_| {
            unignored_files(shadow, &self.folder, &self.folder, Path::new("/dev/null"))
        })?;
        let mut paths: BTreeSet<PathBuf> = Listing::of(listed).files.into_iter().collect();
        paths.retain(|path| !self.ignored.covers(path));
        paths.extend(before.paths().cloned());
        paths.extend(self.after.files.paths(shadow)?);
        let mut scan = Scan::at_paths(shadow, paths)?;
        scan.nested.clone_from(&self.after.files.nested);
        self.after.files = scan.store(shadow)?;
        for path in before.differences(&scan.files) {
            let file = self.folder.join(&path).symlink_metadata();
            if file.is_ok_and(|file| file.ctime() > (last_heard + UNHEARD_WORK_MS) / 1000) {
                self.contested.insert(path_text(&path));
            }
        }
        Ok(())
    }

    /// Schema 1 took them for new if their `.git` was removed, and its undo then deleted them.
    fn drop_files_of_inner_repositories(
        &mut self,
        shadow: &Shadow,
        before: &Files,
        after: &mut Files,
        run: &OldRun,
    ) -> Result<()> {
        if self.began_at.is_some() {
            return Ok(());
        }
        let mut inner: Vec<PathBuf> = self.before.files.nested.iter().map(PathBuf::from).collect();
        if let Some(git) = &self.before.git {
            let index = shadow.objects.read(&git.index)?.unwrap_or_default();
            let submodules = records(&index).filter(|record| record.get(2..8) == Some(b"160000"));
            let paths =
                submodules.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
            inner.extend(paths.map(path_of));
        }
        let mut mistaken: Vec<PathBuf> = inner
            .iter()
            .flat_map(|top| after.inside(top))
            .cloned()
            .collect();
        mistaken.retain(|path| !before.contains(path));
        for path in &mistaken {
            if let Some(version) = after.remove(path).filter(|_| run.is_undone) {
                self.rescue(shadow, path, &version.id, run)?;
            }
        }
        if !mistaken.is_empty() {
            let mut batch = Batch::new(shadow);
            self.after.files = Snapshot::of_files(after, &mut batch)?;
            batch.finish(std::slice::from_ref(&self.after.files.tree))?;
        }
        Ok(())
    }

    /// Those that only the snapshots have, and that would go with the run.
    fn rescue_users_edits(&self, shadow: &Shadow, after: &Files, run: &OldRun) -> Result<()> {
        for (name, id) in &self.users_versions {
            self.rescue(shadow, Path::new(name), id, run)?;
        }
        for name in self
            .contested
            .iter()
            .filter(|_| run.is_undone && !run.has_rescued)
        {
            if let Some(version) = after.get(Path::new(name)) {
                self.rescue(shadow, Path::new(name), &version.id, run)?;
            }
        }
        Ok(())
    }

    fn rescue(&self, shadow: &Shadow, path: &Path, id: &ObjectId, run: &OldRun) -> Result<()> {
        Rescue::new(run.rescue_folder, &self.name).copy_stored(shadow, id, path)
    }

    /// Such as an ignored `.env` under a new name. It exists nowhere else, so undo must leave it.
    fn was_only_moved_to(&self, path: &Path, before: &Files, after: &Files) -> bool {
        let mut places = path.ancestors().map(|above| self.folder.join(above));
        let began = self.began_at.and_then(|time| u64::try_from(time).ok());
        let began = began.map(|time| UNIX_EPOCH + Duration::from_millis(time.saturating_sub(20)));
        let written = self
            .folder
            .join(path)
            .symlink_metadata()
            .and_then(|file| file.modified());
        let is_older = written.is_ok_and(|written| Some(written) < began);
        let id = after.get(path).map(|version| &version.id);
        let is_known = || {
            before
                .versions()
                .any(|(_, version)| Some(&version.id) == id)
        };
        places.any(|place| self.ignored.knows(&place)) || (is_older && !is_known())
    }
}
