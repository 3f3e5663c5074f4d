//! Works out the exceptions to a read-only file system.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use goalpost_model::scope::Access;

use super::{Scope, caches};
use crate::Engine;

/// What git would later obey outside the boundary.
const GIT_SETTINGS: [&str; 4] = ["hooks", "config", "config.worktree", "commondir"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mount {
    Writable,
    ReadOnly,
    Hidden,
}

/// Real paths. Their order puts a folder before what lies in it, so the nearest mount decides.
pub type Mounts = BTreeMap<PathBuf, Mount>;

impl Engine {
    pub(super) fn mounts(
        &self,
        scope: &Scope,
        state_folders: &[PathBuf],
        configured: &[PathBuf],
    ) -> Mounts {
        let home = &self.environment.home;
        let mut mounts = Mounts::new();
        for folder in state_folders {
            // One that cannot be made is left for the agent to complain of.
            drop(fs::create_dir_all(folder));
        }
        set(&mut mounts, [env::temp_dir()], Mount::Writable);
        // In case they lie in the temporary folder.
        set(
            &mut mounts,
            [home.clone()]
                .into_iter()
                .filter(|home| *home != env::temp_dir()),
            Mount::ReadOnly,
        );
        set(
            &mut mounts,
            caches::prepare(&self.environment).chain(state_folders.to_vec()),
            Mount::Writable,
        );
        let programs = env::split_paths(
            self.environment
                .variables
                .get("PATH")
                .map_or("", String::as_str),
        );
        let exposed: Vec<PathBuf> = programs
            .filter_map(|folder| folder.canonicalize().ok())
            .filter(|folder| is_writable(&mounts, folder))
            .collect();
        set(
            &mut mounts,
            exposed
                .into_iter()
                .filter(|folder| scope.access_to(folder) == Access::Read),
            Mount::ReadOnly,
        );
        set(
            &mut mounts,
            configured.iter().map(|folder| self.expand_home(folder)),
            Mount::Writable,
        );

        for (folder, access) in &scope.folders {
            set(
                &mut mounts,
                [folder.clone()],
                if *access == Access::Write {
                    Mount::Writable
                } else {
                    Mount::ReadOnly
                },
            );
        }
        // The writable ones come last, for they may share a git folder with a read-only one.
        for wanted in [Access::Read, Access::Write] {
            for (folder, _) in scope
                .folders
                .iter()
                .filter(|(_, access)| **access == wanted)
            {
                guard_git(&mut mounts, folder, wanted);
            }
        }
        set(&mut mounts, [self.home.path().to_owned()], Mount::Hidden);
        drop_redundant(&mut mounts);
        pin_parents(&mut mounts);
        mounts
    }
}

/// Paths that do not exist are left out.
fn set(mounts: &mut Mounts, paths: impl IntoIterator<Item = PathBuf>, mount: Mount) {
    mounts.extend(
        paths
            .into_iter()
            .filter_map(|path| Some((path.canonicalize().ok()?, mount))),
    );
}

fn nearest(mounts: &Mounts, path: &Path) -> Mount {
    path.ancestors()
        .find_map(|above| mounts.get(above))
        .copied()
        .unwrap_or(Mount::ReadOnly)
}

fn is_writable(mounts: &Mounts, path: &Path) -> bool {
    nearest(mounts, path) == Mount::Writable
}

fn guard_git(mounts: &mut Mounts, repository: &Path, access: Access) {
    let Some((own, common)) = git_folders(repository) else {
        return;
    };
    if access == Access::Read {
        return set(mounts, [own], Mount::ReadOnly);
    }
    // Without it, the agent could make the folder and fill it.
    drop(fs::create_dir(common.join("hooks")));
    let settings = [&own, &common]
        .into_iter()
        .flat_map(|folder| GIT_SETTINGS.map(|name| folder.join(name)));
    let pointer = Some(repository.join(".git")).filter(|path| path.is_file());
    set(mounts, settings.chain(pointer), Mount::ReadOnly);
    set(mounts, [own, common], Mount::Writable);
}

/// A repository's own git folder, and the one that it shares with its other worktrees.
fn git_folders(repository: &Path) -> Option<(PathBuf, PathBuf)> {
    let pointer = repository.join(".git");
    if pointer.symlink_metadata().ok()?.is_dir() {
        return Some((pointer.clone(), pointer));
    }
    let follow = |file: &Path, prefix| {
        file.parent()?
            .join(fs::read_to_string(file).ok()?.strip_prefix(prefix)?.trim())
            .canonicalize()
            .ok()
    };
    let own = follow(&pointer, "gitdir:")?;
    // An agent may have written the pointer, so it counts only if the folder it names points back.
    if follow(&own.join("gitdir"), "").is_some_and(|back| back == pointer) {
        let common = own
            .parent()
            .filter(|parent| parent.ends_with("worktrees"))?
            .parent()?
            .to_owned();
        return Some((own, common));
    }
    let config = fs::read_to_string(own.join("config")).ok()?;
    let work_tree = config
        .lines()
        .find_map(|line| line.trim().strip_prefix("worktree = "))?;
    (own.join(work_tree.trim_matches('"')).canonicalize().ok()? == repository)
        .then(|| (own.clone(), own))
}

/// What lies in a read-only folder needs no mount to be read-only too.
fn drop_redundant(mounts: &mut Mounts) {
    let all = mounts.clone();
    mounts.retain(|path, mount| {
        *mount != Mount::ReadOnly
            || path
                .parent()
                .is_some_and(|parent| nearest(&all, parent) != Mount::ReadOnly)
    });
}

/// A mount point cannot be renamed, so this keeps a guarded folder from being moved aside and replaced.
fn pin_parents(mounts: &mut Mounts) {
    let guarded = mounts
        .iter()
        .filter(|(_, mount)| **mount != Mount::Writable);
    let parents = guarded
        .flat_map(|(path, _)| path.ancestors().skip(1))
        .filter(|parent| is_writable(mounts, parent));
    let parents: Vec<PathBuf> = parents.map(Path::to_owned).collect();
    mounts.extend(parents.into_iter().map(|parent| (parent, Mount::Writable)));
}
