//! What happens between two stretches of work is the user's doing. It is made to the `before`
//! snapshot too, so that the diff leaves it out and undo keeps it.

use std::{collections::BTreeSet, path::Path};

use goalpost_support::{Result, text::path_text};

use crate::{
    snapshot::{GitState, Index, Sides, Snapshot, Tracked},
    store::{Batch, Files, Kind, Mode, Shadow, Version, merge_texts},
};

/// Takes the snapshot that a further stretch of work starts from.
pub fn resume(tracked: &mut Tracked, shadow: &Shadow) -> Result<()> {
    if let Err(problem) = tracked.unheld.add_ignored(&tracked.folder, &shadow.stop) {
        shadow.stop.check()?;
        tracing::debug!(%problem, "cannot list the ignored files");
    }
    let sides = tracked.sides(shadow)?;
    let mut look = tracked.look(shadow)?;
    let now = look.store(shadow)?;
    tracked
        .unheld
        .add_the_rest(&tracked.folder, &look.files, &shadow.stop)?;

    let mut batch = Batch::new(shadow);
    let files = follow_files(tracked, &sides, &look.files, shadow, &mut batch)?;
    let mut before = tracked.before.with_files(&files, &mut batch)?;
    before
        .nested
        .extend(now.nested.difference(&tracked.after.nested).cloned());
    follow_git(&mut before, &tracked.after, &now, shadow, &mut batch)?;

    tracked.before = before;
    tracked.after = now;
    batch.finish(&tracked.objects())
}

/// Returns the files from before the run with the user's edits. A file whose edit cannot be told
/// apart from the run's stays as it was, and is contested.
fn follow_files(
    tracked: &mut Tracked,
    sides: &Sides,
    now: &Files,
    shadow: &Shadow,
    batch: &mut Batch,
) -> Result<Files> {
    let Sides { before, after, .. } = sides;
    let mut followed = before.clone();
    let paths: BTreeSet<_> = after.paths().chain(now.paths()).collect();
    for path in paths {
        shadow.stop.check()?;
        if after.get(path) == now.get(path) {
            continue;
        }
        let name = path_text(path);
        if before.get(path) == now.get(path) {
            // The user has taken the run's change back.
            tracked.contested.remove(&name);
            tracked.users_versions.remove(&name);
        } else if let (Some(target), Some(old), Some(new)) =
            (before.get(path), after.get(path), now.get(path))
            && let Some(merged) = merge(shadow, batch, target, old, new)?
        {
            followed.insert(path.clone(), merged);
        } else if !is_changed_by_run(sides, path) {
            followed.take_from(now, path);
        } else if after.differs_at(now, path) {
            tracing::info!(file = %tracked.name_of(path), "both the user and the run edited a file");
            if let Some(version) = now.get(path) {
                tracked
                    .users_versions
                    .insert(name.clone(), version.id.clone());
            }
            tracked.contested.insert(name);
        }
    }
    Ok(followed)
}

/// Also true where undo would bring back a file that this one is in the way of.
fn is_changed_by_run(sides: &Sides, path: &Path) -> bool {
    let is_changed = |path: &Path| sides.before.differs_at(&sides.after, path);
    let obstacles = sides.before.in_the_way_of(path);
    is_changed(path) || obstacles.iter().any(|obstacle| is_changed(obstacle))
}

/// Makes to `target` the edit that leads from `old` to `new`. None if that cannot be done.
fn merge(
    shadow: &Shadow,
    batch: &mut Batch,
    target: &Version,
    old: &Version,
    new: &Version,
) -> Result<Option<Version>> {
    let (Mode::File(target_bits), Mode::File(old_bits), Mode::File(new_bits)) =
        (target.mode, old.mode, new.mode)
    else {
        return Ok(None);
    };
    let edited_bits = old_bits ^ new_bits;
    let mode = Mode::File((target_bits & !edited_bits) | (new_bits & edited_bits));

    let id = if new.id == old.id || new.id == target.id {
        target.id.clone()
    } else if target.id == old.id {
        new.id.clone()
    } else if let Some(text) = merge_texts(shadow, &target.id, &old.id, &new.id)? {
        batch.add_bytes(Kind::Blob, &text)?
    } else {
        return Ok(None);
    };
    Ok(Some(Version { id, mode }))
}

/// Makes to git's state in `before` the changes that the user made from `old` to `new`.
fn follow_git(
    before: &mut Snapshot,
    old: &Snapshot,
    new: &Snapshot,
    shadow: &Shadow,
    batch: &mut Batch,
) -> Result<()> {
    if old.git.is_some() != new.git.is_some() {
        // The user has made or removed the repository.
        before.git.clone_from(&new.git);
        return Ok(());
    }
    let (Some(state), Some(old), Some(new)) = (&mut before.git, &old.git, &new.git) else {
        return Ok(());
    };
    follow_branches(state, old, new);
    follow_stashes(state, old, new);
    state.settings.clone_from(&new.settings);
    if old.index != new.index {
        let mut index = Index::load(shadow, &state.index)?;
        let staged = Index::load(shadow, &new.index)?;
        for path in Index::load(shadow, &old.index)?.differences(&staged) {
            index.take_from(&staged, &path);
        }
        state.index = batch.add_bytes(Kind::Blob, &index.to_bytes())?;
    }
    Ok(())
}

fn follow_branches(state: &mut GitState, old: &GitState, new: &GitState) {
    if !old.is_at_the_same_commit(new) || old.operation != new.operation {
        // The user has built on the history so far, so undo no longer goes behind it.
        state.branch.clone_from(&new.branch);
        state.commit.clone_from(&new.commit);
        state.branches.clone_from(&new.branches);
        state.operation.clone_from(&new.operation);
        return;
    }
    for name in old.branches.keys() {
        if !new.branches.contains_key(name) {
            state.branches.remove(name);
        }
    }
    for (name, commit) in &new.branches {
        if old.branches.get(name) != Some(commit) {
            state.branches.insert(name.clone(), commit.clone());
        }
    }
}

fn follow_stashes(state: &mut GitState, old: &GitState, new: &GitState) {
    let mut stashes = new.stashes.clone();
    stashes.retain(|stash| !old.stashes.contains(stash));
    for stash in &state.stashes {
        let was_dropped = old.stashes.contains(stash) && !new.stashes.contains(stash);
        if !was_dropped {
            stashes.push(stash.clone());
        }
    }
    state.stashes = stashes;
}
