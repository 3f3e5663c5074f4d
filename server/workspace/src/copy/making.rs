//! Copies the user's folders as they are now.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Mutex,
};

use fs_err as fs;
use goalpost_sandbox::Stop;
use goalpost_support::{Result, lock};

use super::{
    bulk::{can_clone, can_link, overlays_work_in, sample_if_large},
    carrying::Carried,
    git_folder::GitCopier,
    own_path,
    private_copy::Manifest,
    roots::roots_of,
    transfer::{Method, Transfer},
};
use crate::{
    copy_layout::CopyLayout,
    git_folders::{is_repository, users_git},
    outside_git,
    scope::Scope,
    snapshot::ignored_paths,
};

pub struct CopyOrder<'a> {
    pub scope: &'a Scope,
    /// Whether programs are to see it at the project's own path.
    pub is_mounted: bool,
    /// Goalpost's own folder, by its real path. It may lie in the project.
    pub left_out: &'a Path,
}

/// The copy is whole only once the manifest is written.
pub fn make(
    layout: &CopyLayout,
    order: &CopyOrder,
    carried: Option<&Carried>,
    stop: &Stop,
) -> Result<Manifest> {
    fs::create_dir_all(layout.notes())?;
    let began_at = fs::metadata(layout.notes())?.modified()?;
    let is_mounted = order.is_mounted;
    let roots = roots_of(order.scope, stop);
    let mut maker = Maker {
        layout,
        order,
        roots: &roots,
        carried: carried.map_or(&[], |carried| &carried.entries),
        transfer: Transfer::new(stop),
        stop,
        can_overlay: (!is_mounted).then_some(false),
        is_cloned: false,
        frozen: Vec::new(),
    };
    let mut uncopied = roots.clone();
    while let Some(folder) = uncopied.pop() {
        uncopied.extend(maker.copy_up_to_inner_repositories(&folder)?);
    }
    if let Some(carried) = carried {
        maker.take_over(carried)?;
    }
    if !is_mounted {
        own_path::redirect(layout, &roots, carried.map(|carried| &carried.from.layout))?;
    }
    let Maker {
        frozen, is_cloned, ..
    } = maker;
    maker.transfer.finish()?;
    Ok(Manifest {
        roots,
        frozen,
        is_mounted,
        is_cloned,
        began_at,
    })
}

struct Maker<'a> {
    layout: &'a CopyLayout,
    order: &'a CopyOrder<'a>,
    roots: &'a [PathBuf],
    /// These come from an earlier copy instead.
    carried: &'a [PathBuf],
    transfer: Transfer,
    stop: &'a Stop,
    /// None until it has been tried.
    can_overlay: Option<bool>,
    is_cloned: bool,
    frozen: Vec<PathBuf>,
}

impl Maker<'_> {
    /// Returns the repositories in the folder, since each has its own ignore rules.
    fn copy_up_to_inner_repositories(&mut self, folder: &Path) -> Result<Vec<PathBuf>> {
        let large = self.large_ignored_in(folder)?;
        let inner = Mutex::new(Vec::new());
        let dot_git = folder.join(".git");
        let skip = |path: &Path, is_folder: bool| {
            if path == dot_git || large.contains_key(path) || self.is_left_out(path) {
                return true;
            }
            let is_inner = is_folder && is_repository(path);
            if is_inner {
                lock(&inner).push(path.to_owned());
            }
            is_inner
        };
        self.transfer
            .tree(folder, &self.layout.place_of(folder), Method::Copy, &skip)?;

        if is_repository(folder) {
            let copier = GitCopier {
                layout: self.layout,
                roots: self.roots,
                transfer: &self.transfer,
                stop: self.stop,
            };
            for store in copier.copy(folder)? {
                let sample = sample_if_large(&store.original);
                self.copy_bulk(&store.original, &store.path, sample.as_deref())?;
            }
        }
        for (path, sample) in &large {
            self.copy_bulk(path, path, Some(sample))?;
        }
        Ok(std::mem::take(&mut *lock(&inner)))
    }

    fn is_left_out(&self, path: &Path) -> bool {
        path == self.order.left_out || self.carried.iter().any(|entry| entry == path)
    }

    /// Each with a sample of its files.
    fn large_ignored_in(&self, folder: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let ignored = if is_repository(folder) {
            // Where git does not work, all is copied.
            ignored_paths(&users_git(folder, self.stop)).unwrap_or_default()
        } else {
            outside_git::contents_of(folder, self.order.left_out).tool_folders
        };
        let mut unjudged: Vec<PathBuf> = ignored.iter().map(|path| folder.join(path)).collect();
        let mut large = BTreeMap::new();
        while let Some(path) = unjudged.pop() {
            self.stop.check()?;
            let is_in_scope = self.order.scope.folders.contains_key(&path);
            if is_in_scope || self.is_left_out(&path) {
                continue;
            }
            let mut own_ways = self.order.scope.folders.keys().chain(self.carried);
            if own_ways.any(|inner| inner.starts_with(&path))
                || self.order.left_out.starts_with(&path)
            {
                let entries = path.read_dir().into_iter().flatten().flatten();
                unjudged.extend(entries.map(|entry| entry.path()));
            } else if let Some(sample) = sample_if_large(&path) {
                large.insert(path, sample);
            }
        }
        Ok(large)
    }

    /// Only what is large has a `sample`.
    fn copy_bulk(&mut self, original: &Path, path: &Path, sample: Option<&Path>) -> Result<()> {
        let (place, method) = self.place_for(original, path, sample)?;
        self.transfer.tree(original, &place, method, &|_, _| false)
    }

    fn take_over(&mut self, carried: &Carried) -> Result<()> {
        for path in &carried.entries {
            let upper = carried.from.layout.place_of(path);
            let lower = carried.from.layout.frozen_place_of(path);
            if !self.has_way_to(path) {
                continue;
            }
            let mut sample = None;
            if upper.is_dir() && !upper.is_symlink() {
                sample = sample_if_large(&lower).or_else(|| sample_if_large(&upper));
            }
            let (place, method) = self.place_for(&upper, path, sample.as_deref())?;
            carried.transfer(path, &place, method, &self.transfer)?;
        }
        Ok(())
    }

    /// False if the user has since put a file or a link where the path needs a folder.
    fn has_way_to(&self, path: &Path) -> bool {
        let place = self.layout.place_of(path);
        let mut above = place.ancestors().skip(1);
        above.all(|above| {
            above
                .symlink_metadata()
                .ok()
                .is_none_or(|found| found.is_dir())
        })
    }

    fn place_for(
        &mut self,
        original: &Path,
        path: &Path,
        sample: Option<&Path>,
    ) -> Result<(PathBuf, Method)> {
        let place = self.layout.place_of(path);
        let Some(sample) = sample else {
            return Ok((place, Method::Copy));
        };
        if !self.should_freeze(sample) {
            return Ok((place, Method::Copy));
        }
        if original.is_dir() {
            // An overlay shows the permissions and the time of the upper folder.
            self.transfer.entry(original, &place, Method::Copy)?;
        }
        self.frozen.push(path.to_owned());
        Ok((self.layout.frozen_place_of(path), Method::Freeze))
    }

    fn should_freeze(&mut self, sample: &Path) -> bool {
        let scratch = self.layout.notes();
        self.is_cloned = can_clone(sample, &scratch);
        if self.is_cloned || !can_link(sample, &scratch) {
            return false;
        }
        *self
            .can_overlay
            .get_or_insert_with(|| overlays_work_in(&scratch))
    }
}
