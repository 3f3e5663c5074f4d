//! A copy for one look.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use fs_err as fs;
use goalpost_proof::{Edit, Edits, Work};
use goalpost_sandbox::Stop;
use goalpost_support::Result;

use super::{
    freshness::{distrust_output, drop_bytecode},
    own_copy::put_files,
    work_files::WorkFiles,
};
use crate::{
    changes::Changes,
    copy::{
        Copies, CopyOrder, PrivateCopy,
        carrying::Carried,
        dates::renew,
        making::make,
        opening::{make_whole, open_trial_at},
        removal::remove,
        transfer::{Method, Transfer},
    },
    copy_layout::CopyLayout,
    file_writing::write_version,
    generated::holds_dependencies,
    scope::Scope,
    store::Snapshots,
};

/// What a look's edits are made to.
#[derive(Clone, Copy)]
pub enum Start {
    /// The project as it was.
    Original,
    Work,
    /// The work as keeping would bring it: with its packages, and with no other ignored file of its own.
    Kept,
}

/// Dropping it frees the copy.
pub struct Throwaway {
    pub copy: PrivateCopy,
    /// They say which files it holds.
    pub changes: Changes,
}

impl Throwaway {
    /// The user's folders as they are. It needs no snapshots.
    pub fn of_project(copies: &Copies, order: &CopyOrder, stop: &Stop) -> Result<Self> {
        let layout = copies.trial();
        remove(&layout)?;
        let made = make(&layout, order, None, stop)
            .and_then(|manifest| PrivateCopy::complete(&layout, &manifest));
        match made {
            Ok(copy) => Ok(Self {
                copy,
                changes: Changes::default(),
            }),
            Err(problem) => remove(&layout).and(Err(problem)),
        }
    }

    /// The files that the changes end with, as a keep would leave them. `copies` are those of the run that made them.
    pub fn of_snapshots(
        place: &CopyLayout,
        copies: &Copies,
        snapshots: &Snapshots,
        order: &CopyOrder,
        mut changes: Changes,
    ) -> Result<Self> {
        let copy = open_trial_at(place, copies, snapshots, order, &mut changes)?;
        Ok(Self { copy, changes })
    }

    /// Makes its files those that other changes of the same start end with.
    pub fn switch_to(&mut self, changes: &Changes, snapshots: &Snapshots) -> Result<()> {
        self.changes.go_back_to(changes);
        put_files(&self.copy, snapshots, &self.changes).map(drop)
    }

    pub fn of_work(
        copies: &Copies,
        order: &CopyOrder,
        work: &WorkFiles,
        start: Start,
        edits: &Edits,
    ) -> Result<Self> {
        let layout = copies.trial();
        let mut entries = ignored_entries(work, order.scope);
        match start {
            Start::Original => entries.clear(),
            Start::Work => {}
            Start::Kept => entries.retain(|entry| {
                let mut sources = work.writes.possible_sources.iter();
                holds_dependencies(&work.own_copy.place_of(entry))
                    && !sources.any(|file| file.starts_with(entry))
            }),
        }
        let carried = PrivateCopy::find(&copies.own())
            .filter(|_| !matches!(start, Start::Original))
            .map(|from| Carried { from, entries });
        let mut changes = work.changes.clone();
        let copy = make_whole(
            &layout,
            &work.snapshots,
            order,
            &mut changes,
            carried.as_ref(),
        )?;
        let throwaway = Self { copy, changes };

        let mut edits = edits.clone();
        match start {
            Start::Original => {
                edits.extend(
                    work.changed()
                        .iter()
                        .map(|name| (name.clone(), Edit::Original)),
                );
            }
            Start::Work => distrust_output(&layout, work)?,
            Start::Kept => {}
        }
        if let Some(carried) = &carried {
            carry_git(&carried.from.layout, &layout, &work.writes.of_git)?;
        }
        apply(&layout, work, &edits)?;
        Ok(throwaway)
    }
}

impl Drop for Throwaway {
    fn drop(&mut self) {
        if let Err(problem) = remove(&self.copy.layout) {
            tracing::warn!(%problem, "cannot free a throwaway copy");
        }
    }
}

/// All that git ignores in the run's own copy, with none inside another.
fn ignored_entries(work: &WorkFiles, scope: &Scope) -> Vec<PathBuf> {
    let mut entries: BTreeSet<PathBuf> = work.writes.entries.clone();
    for tracked in work.changes.writable() {
        entries.extend(
            tracked
                .ignored
                .paths()
                .map(|path| tracked.folder.join(path)),
        );
    }
    let mut entries: Vec<PathBuf> = entries.into_iter().collect();
    entries.retain(|entry| !scope.folders.keys().any(|inner| inner.starts_with(entry)));
    entries.dedup_by(|inner, outer| inner.starts_with(outer));
    entries
}

/// A check may ask git what the agent has committed.
fn carry_git(from: &CopyLayout, to: &CopyLayout, written: &[PathBuf]) -> Result<()> {
    let transfer = Transfer::new(&Stop::default());
    for path in written
        .iter()
        .filter(|path| !path.ends_with("info/alternates"))
    {
        clear(to, path)?;
        transfer.tree(
            &from.place_of(path),
            &to.place_of(path),
            Method::Copy,
            &|_, _| false,
        )?;
    }
    Ok(())
}

fn apply(copy: &CopyLayout, work: &WorkFiles, edits: &Edits) -> Result<()> {
    // All first, since a file may come to stand where a folder was.
    for name in edits.keys() {
        clear(copy, &work.path_of(name))?;
    }
    let transfer = Transfer::new(&Stop::default());
    for (name, edit) in edits {
        let path = work.path_of(name);
        let place = copy.place_of(&path);
        let original = work.original_place(&path);
        let version = work.earlier.get(name);
        let is_absent = match (edit, version) {
            (Edit::Text(_), _) => false,
            (Edit::Original, Some((_, version))) => version.is_none(),
            (Edit::Original, None) => original.symlink_metadata().is_err(),
        };
        if is_absent {
            // Python takes even an empty folder for a package.
            let project = copy.place_of(&work.path_of(""));
            let mut above = place
                .ancestors()
                .skip(1)
                .take_while(|above| !project.starts_with(above));
            while above
                .next()
                .is_some_and(|folder| fs::remove_dir(folder).is_ok())
            {}
            continue;
        }
        // An original that is a link may have been written on the way.
        clear(copy, &path)?;
        fs::create_dir_all(place.parent().unwrap_or(&place))?;
        match (edit, version) {
            (Edit::Text(text), _) => fs::write(&place, text)?,
            (Edit::Original, Some((repository, Some(version)))) => {
                write_version(
                    &work.snapshots.open(repository)?,
                    &place,
                    Path::new(name),
                    version,
                )?;
            }
            (Edit::Original, _) => transfer.tree(&original, &place, Method::Copy, &|_, _| false)?,
        }
        renew(&place)?;
    }
    let edited: Vec<PathBuf> = edits.keys().map(|name| work.path_of(name)).collect();
    drop_bytecode(copy, &edited)
}

/// Removes what lies at a path in both layers, and any file or link that stands in its way.
fn clear(copy: &CopyLayout, path: &Path) -> Result<()> {
    for place in [copy.place_of(path), copy.frozen_place_of(path)] {
        let above = place
            .ancestors()
            .take_while(|above| *above != copy.folder());
        let mut outermost_first: Vec<&Path> = above.collect();
        outermost_first.reverse();
        for part in outermost_first {
            match part.symlink_metadata() {
                Ok(found) if !found.is_dir() => fs::remove_file(part)?,
                Ok(_) if part == place => fs::remove_dir_all(part)?,
                Ok(_) => {}
                Err(_) => break,
            }
        }
    }
    Ok(())
}
