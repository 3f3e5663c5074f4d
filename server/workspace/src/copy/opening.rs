//! Has a copy hold what a run's snapshots say, making it first if need be.

use std::{collections::BTreeSet, path::Path};

use goalpost_model::scope::Access;

use goalpost_support::{Result, now};

use super::{
    carrying::Carried,
    copies::Copies,
    dates::{renew_all, renew_changed},
    leaks::drop_leaked_output,
    making::{CopyOrder, make},
    own_path::adopt_redirected_links,
    private_copy::PrivateCopy,
    removal::remove,
};
use crate::{
    changes::Changes,
    copy_layout::CopyLayout,
    file_writing::overwrite_copy,
    generated::{holds_dependencies, is_build_output},
    git_folders::{is_repository, users_git},
    snapshot::{GitEntries, GitStart, Tracked, first_scan},
    store::{Shadow, Snapshots},
};

/// The run's own copy. For a run that has not begun, this takes the snapshots that it starts from.
/// The caller has the claims, and stores the changes.
///
/// A new copy gets what git ignores from the run's copy before a sync, or from its `predecessor`'s.
pub fn open_copy(
    copies: &Copies,
    predecessor: Option<&Copies>,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &mut Changes,
) -> Result<PrivateCopy> {
    if changes.has_begun()
        && let Some(copy) = PrivateCopy::find(&copies.own())
    {
        drop_leaked_output(&copy, snapshots, changes)?;
        // An open one holds work that no snapshot has yet.
        if order.is_mounted || !copy.is_mounted() || changes.is_open {
            return Ok(copy);
        }
        copies.set_own_aside()?;
    }
    let earlier = predecessor.map_or_else(|| copies.earlier(), Copies::latest);
    let carried = PrivateCopy::find(&earlier).map(|from| Carried {
        from,
        entries: changes
            .leftovers
            .paths()
            .filter(|path| outlasts_sync(path, changes))
            .collect(),
    });
    let copy = make_whole(&copies.own(), snapshots, order, changes, carried.as_ref())?;
    remove(&copies.earlier())?;
    Ok(copy)
}

/// Whether the agent's version of something ignored is better than the user's present one. Merely
/// running the tests writes to a folder of packages.
pub(super) fn outlasts_sync(path: &Path, changes: &Changes) -> bool {
    if holds_dependencies(path) {
        return !changes.leftovers.dependency_files.is_empty() || !path.exists();
    }
    let mut new_sources = changes.leftovers.new_sources.iter();
    !is_build_output(path) || new_sources.any(|file| Path::new(file).starts_with(path))
}

/// A throwaway copy of the project with the later side of `changes`, in which to check that. It has
/// the user's ignored files, but the run's packages if the run has changed which are needed.
pub fn open_trial(
    copies: &Copies,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &mut Changes,
) -> Result<PrivateCopy> {
    open_trial_at(&copies.trial(), copies, snapshots, order, changes)
}

/// The same in any place. `copies` are those of the run that made the changes.
pub(super) fn open_trial_at(
    layout: &CopyLayout,
    copies: &Copies,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &mut Changes,
) -> Result<PrivateCopy> {
    let leftovers = &changes.leftovers;
    let mut carried = None;
    if !leftovers.dependency_files.is_empty() {
        carried = PrivateCopy::find(&copies.latest()).map(|from| Carried {
            from,
            entries: leftovers
                .paths()
                .filter(|path| holds_dependencies(path))
                .collect(),
        });
    }
    make_whole(layout, snapshots, order, changes, carried.as_ref())
}

/// A copy that fails half way is removed, since it may be what has filled the disk.
pub(super) fn make_whole(
    layout: &CopyLayout,
    snapshots: &Snapshots,
    order: &CopyOrder,
    changes: &mut Changes,
    carried: Option<&Carried>,
) -> Result<PrivateCopy> {
    remove(layout)?;
    let filler = Filler {
        snapshots: snapshots.clone().with_copy(layout),
        order,
        earlier: changes,
        carried,
        copied_at: now(),
    };
    let made = make(layout, order, carried, snapshots.stop()).and_then(|manifest| {
        let repositories = filler.fill(manifest.is_mounted)?;
        Ok((PrivateCopy::complete(layout, &manifest)?, repositories))
    });
    match made {
        Ok((copy, repositories)) => {
            changes.repositories = repositories;
            Ok(copy)
        }
        Err(problem) => {
            remove(layout)?;
            Err(problem)
        }
    }
}

struct Filler<'a> {
    snapshots: Snapshots,
    order: &'a CopyOrder<'a>,
    earlier: &'a Changes,
    carried: Option<&'a Carried>,
    /// When the making of the copy began.
    copied_at: i64,
}

impl Filler<'_> {
    fn fill(&self, is_mounted: bool) -> Result<Vec<Tracked>> {
        let scope = self.order.scope;
        let mut repositories = Vec::new();
        for (folder, &access) in &scope.folders {
            // Only a mount can keep a part of the project from being written.
            let shadow_is_needed = access == Access::Write
                || (!is_mounted && folder.starts_with(&scope.project) && is_repository(folder));
            if shadow_is_needed && scope.is_tracked_apart(folder) {
                let shadow = self.snapshots.open_in_copy(folder, self.snapshots.stop())?;
                let tracked = self.fill_repository(&shadow, access, is_mounted)?;
                if !is_mounted {
                    // What was built from these has the user's path in it.
                    renew_all(&tracked.after.files(&shadow)?, &shadow.work_tree)?;
                }
                repositories.push(tracked);
            }
        }
        Ok(repositories)
    }

    fn fill_repository(
        &self,
        shadow: &Shadow,
        access: Access,
        is_mounted: bool,
    ) -> Result<Tracked> {
        let folder = &shadow.users_folder;
        let scope = self.order.scope;
        let origin = GitStart::of(folder, &shadow.stop)?;
        let apart = scope.parts_tracked_apart(folder);
        let Some(earlier) = self
            .earlier
            .writable()
            .find(|tracked| tracked.folder == *folder)
        else {
            let (mut scan, left_out) = first_scan(
                shadow,
                origin.as_ref(),
                &apart,
                BTreeSet::new(),
                self.copied_at,
            )?;
            let start = scan.store(shadow)?;
            return Ok(Tracked {
                ignored: left_out.ignored,
                apart: left_out.apart,
                ..Tracked::unchanged(folder, scope.name_of(folder), access, origin, start)
            });
        };

        let paths = earlier.after.paths(shadow)?;
        let (scan, left_out) = first_scan(shadow, origin.as_ref(), &apart, paths, self.copied_at)?;
        let mut earlier = earlier.clone();
        if !is_mounted {
            adopt_redirected_links(&mut earlier, &scan.files, shadow)?;
        }
        let wanted = earlier.after.files(shadow)?;
        overwrite_copy(shadow, &scan.files, &wanted)?;
        if let Some(then) = &earlier.origin
            && origin.as_ref() != Some(then)
            && let Err(problem) = check_out(shadow, then)
        {
            tracing::info!(%problem, "the copy stays at the project's present commit");
        }
        if let Some(carried) = self.carried.filter(|carried| !carried.entries.is_empty()) {
            renew_changed(
                &wanted,
                &carried.from.layout.place_of(folder),
                &shadow.work_tree,
            )?;
        }
        Ok(Tracked {
            ignored: left_out.ignored,
            apart: left_out.apart,
            ..earlier
        })
    }
}

/// Moves `HEAD` and the index of a copy that no agent has touched yet, and leaves its files.
fn check_out(shadow: &Shadow, origin: &GitStart) -> Result<()> {
    let Some(copy) = &shadow.copy else {
        return Ok(());
    };
    let (repository, stop) = (&copy.place_of(&origin.repository), &shadow.stop);
    let Some(commit) = origin.commit.as_ref().filter(|_| is_repository(repository)) else {
        return Ok(());
    };
    let git = users_git(repository, stop);
    git.text(&["read-tree", "--no-recurse-submodules", &commit.to_string()])?;
    let index = users_git(&shadow.work_tree, stop).feed(&["ls-files", "-z", "--stage"], &[])?;
    GitEntries::note_index_at_start(shadow, &index)?;
    let reference = origin.branch.as_deref().unwrap_or("HEAD");
    git.text(&["update-ref", "--no-deref", reference, &commit.to_string()])?;
    if let Some(branch) = &origin.branch {
        git.text(&["symbolic-ref", "HEAD", branch])?;
    }
    Ok(())
}
