//! The undo or redo of one repository.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use goalpost_model::{Problem, phrase};
use goalpost_support::{Result, text::path_text};

use super::{
    drafts::Drafts, file_plan::FilePlan, git_plan::GitPlan, request::Direction, rescue::rescue,
    spellings::Spellings, work_tree,
};
use crate::{
    snapshot::{Coverage, Look, Sides, Snapshot, Tracked},
    store::{Batch, Content, Files, Shadow},
};

/// The times of files are this much behind the clock, at most.
const FILE_CLOCK_LAG_MS: i64 = 20;

pub struct Restoration<'a> {
    tracked: &'a mut Tracked,
    shadow: Shadow,
    direction: Direction,
    /// The files of the snapshot that is being left.
    from: Files,
    now: Look,
    files: FilePlan,
    drafts: Drafts,
    git: Option<GitPlan>,
}

impl<'a> Restoration<'a> {
    /// Changes none of the user's files.
    pub fn plan(tracked: &'a mut Tracked, shadow: Shadow, direction: Direction) -> Result<Self> {
        let sides = tracked.sides(&shadow)?;
        let now = tracked.look(&shadow)?;
        if tracked.coverage == Coverage::KeptFiles {
            Drafts::clear(&shadow.work_tree, sides.after.paths());
        }
        let files = match direction {
            Direction::Undo => plan_undo(tracked, &sides, &now.files),
            Direction::Redo => plan_redo(tracked, &sides, &now.files),
        };
        let mut git = None;
        if !tracked.history_is_lost
            && let Some(from) = &left_by(direction, tracked).git
            && let Some(to) = &reached_by(direction, tracked).git
            && let Some(now) = &now.git
        {
            let run_files = sides.before.differences(&sides.after);
            git = Some(GitPlan::new(&shadow, from, to, now, &run_files)?);
        }
        let from = match direction {
            Direction::Undo => sides.after,
            Direction::Redo => sides.before,
        };
        Ok(Self {
            tracked,
            shadow,
            direction,
            from,
            now,
            files,
            drafts: Drafts::default(),
            git,
        })
    }

    /// The files and branches that cannot be restored, for want of a sound object.
    pub fn damaged(&self) -> Result<BTreeSet<String>> {
        let mut damaged = BTreeSet::new();
        for (path, version) in self.files.writes.versions() {
            if !self.shadow.objects.verify(&version.id)? {
                damaged.insert(self.tracked.name_of(path));
            }
        }
        if let Some(git) = &self.git {
            for name in git.damaged(&self.shadow)? {
                damaged.insert(self.tracked.name_of(Path::new(&name)));
            }
        }
        Ok(damaged)
    }

    /// The files and branches where going ahead would destroy later work.
    pub fn conflicts(&self, is_forced: bool) -> BTreeSet<String> {
        let mut conflicts = BTreeSet::new();
        if !is_forced {
            conflicts.extend(
                self.files
                    .edited
                    .iter()
                    .map(|path| self.tracked.name_of(path)),
            );
        }
        // Force does not help with what cannot be rescued.
        let left = left_by(self.direction, self.tracked);
        for path in self.files.writes.paths() {
            let name = path_text(path);
            let hides_edit =
                self.now.unreadable.contains(&name) && !left.unreadable.contains(&name);
            if hides_edit || self.files.is_blocked(&self.tracked.folder, path) {
                conflicts.insert(self.tracked.name_of(path));
            }
        }
        if let Some(git) = &self.git {
            for name in git.conflicts() {
                conflicts.insert(self.tracked.name_of(Path::new(&name)));
            }
        }
        conflicts
    }

    /// Makes sure that the opposite step can bring back each file that is overwritten or deleted.
    /// The user's edits become part of the snapshot that is being left.
    pub fn save_what_will_go(&mut self) -> Result<()> {
        let mut batch = Batch::new(&self.shadow);
        for path in self.files.touched() {
            let Some(version) = self.now.files.get(path) else {
                continue;
            };
            if self.shadow.objects.verify(&version.id)? {
                continue;
            }
            let content = Content::of_file(&self.tracked.folder.join(path), version.mode)?;
            if batch.add(content)? != version.id {
                let message = phrase!(
                    "Nothing was restored, because these have changed since: %{files}",
                    files = self.tracked.name_of(path)
                );
                return Err(Problem::conflict("undo-conflict", message));
            }
        }
        if self.files.edited.is_empty() {
            return batch.finish(&[]);
        }

        for path in &self.files.edited {
            self.from.take_from(&self.now.files, path);
        }
        let left = left_by(self.direction, self.tracked).with_files(&self.from, &mut batch)?;
        batch.finish(&left.objects())?;
        match self.direction {
            Direction::Undo => self.tracked.after = left,
            Direction::Redo => self.tracked.before = left,
        }
        for path in &self.files.edited {
            self.tracked.contested.insert(path_text(path));
        }
        Ok(())
    }

    /// Needs [`Self::save_what_will_go`] to be done.
    pub fn rescue_edits(&self, into: &Path) -> Result<()> {
        for path in &self.files.edited {
            if let Some(version) = self.now.files.get(path) {
                rescue(self.tracked, &self.shadow, path, &version.id, into)?;
            }
            if let Some(earlier) = self.tracked.users_versions.get(&path_text(path))
                && self.shadow.objects.verify(earlier)?
            {
                rescue(self.tracked, &self.shadow, path, earlier, into)?;
            }
        }
        Ok(())
    }

    /// Only for keeping. An undo may need the room that its deletions free.
    pub fn write_drafts(&mut self) -> Result<()> {
        if self.tracked.coverage == Coverage::KeptFiles && self.direction == Direction::Redo {
            self.drafts = Drafts::write(&self.shadow, &self.files.writes)?;
        }
        Ok(())
    }

    pub fn carry_out(&self) -> Result<()> {
        // First, since a locked index or branch is the likeliest failure.
        if let Some(git) = &self.git {
            git.carry_out(&self.shadow)?;
        }
        work_tree::carry_out(
            &self.files,
            &self.shadow,
            &self.tracked.unheld,
            &self.drafts.0,
        )?;
        if let Some(git) = &self.git {
            git.staging.mark_intents(&self.shadow)?;
        }
        Ok(())
    }
}

fn left_by(direction: Direction, tracked: &Tracked) -> &Snapshot {
    match direction {
        Direction::Undo => &tracked.after,
        Direction::Redo => &tracked.before,
    }
}

fn reached_by(direction: Direction, tracked: &Tracked) -> &Snapshot {
    match direction {
        Direction::Undo => &tracked.before,
        Direction::Redo => &tracked.after,
    }
}

fn plan_undo(tracked: &Tracked, sides: &Sides, now: &Files) -> FilePlan {
    // A file that is older than the run, with content that the first snapshot does not hold, was
    // only moved here: out of an ignored folder, say.
    let held: HashSet<_> = sides
        .before
        .versions()
        .map(|(_, version)| &version.id)
        .collect();
    let was_only_moved_here = |path: &Path| {
        now.get(path)
            .is_some_and(|version| !held.contains(&version.id))
            && is_older_than_run(tracked, path)
    };
    let spellings = Spellings::of(&sides.before);
    let must_stay =
        |path: &Path| was_only_moved_here(path) || spellings.has_same_file(&tracked.folder, path);
    let mut plan = FilePlan::new(&sides.after, &sides.before, now, must_stay);
    let contested: Vec<_> = plan
        .touched()
        .filter(|path| tracked.contested.contains(&path_text(path)))
        .cloned()
        .collect();
    plan.edited.extend(contested);
    plan
}

fn plan_redo(tracked: &Tracked, sides: &Sides, now: &Files) -> FilePlan {
    let mut after = sides.after.clone();
    // An older undo may have deleted these, and this is the way to get them back.
    for path in sides.mistaken.paths() {
        if !now.contains(path) {
            after.take_from(&sides.mistaken, path);
        }
    }
    let was_only_made_unreadable =
        |path: &Path| tracked.after.unreadable.contains(&path_text(path));
    FilePlan::new(&sides.before, &after, now, was_only_made_unreadable)
}

/// Whether a file was both created and last written before the run began.
fn is_older_than_run(tracked: &Tracked, path: &Path) -> bool {
    let Some(began_at) = tracked.began_at else {
        return false;
    };
    let Ok(file) = tracked.folder.join(path).symlink_metadata() else {
        return false;
    };
    let since_1970 = u64::try_from(began_at - FILE_CLOCK_LAG_MS).unwrap_or_default();
    let is_earlier = |time: SystemTime| time < UNIX_EPOCH + Duration::from_millis(since_1970);
    file.created().is_ok_and(is_earlier) && file.modified().is_ok_and(is_earlier)
}
