//! Lets any tool write the folders in which tools keep their things, and changes none of them.

use std::{
    collections::BTreeSet,
    fs,
    iter::repeat,
    path::{Path, PathBuf},
    sync::Mutex,
};

use goalpost_support::{Environment, lock, text::file_name};

use super::{
    bubblewrap, caches,
    rules::{Permission, Rules},
    seatbelt,
};
use crate::{git::is_bare_repository, program::Program};

/// Where a tool that is new to the machine makes its folder.
const COMMON_FOLDERS: [&str; 3] = [".cache", ".local/share", ".local/state"];
/// A write to these is better refused than lost. `.local` holds `bin`.
const NEVER_PRIVATE: [&str; 3] = [".ssh", ".gnupg", ".local"];
/// Each entry of an extensible folder is a mount.
const MOST_ENTRIES: usize = 300;

/// The folders in which tools keep their things, by their real paths.
pub struct ToolFolders {
    shared: Vec<PathBuf>,
    private: BTreeSet<PathBuf>,
    extensible: Vec<PathBuf>,
}

impl ToolFolders {
    /// Makes those that a tool could not make inside the boundary.
    pub fn prepare(environment: &Environment) -> Self {
        let mut shared = caches::prepare(caches::PACKAGES, environment);
        if cfg!(target_os = "macos") {
            shared.extend(seatbelt::everyday_folders(&environment.home));
        }
        let mut better_private = caches::prepare(caches::PROGRAMS, environment);
        better_private.push("/tmp".into());

        let mut extensible = common_folders(environment);
        let mut candidates = dot_folders(&environment.home);
        candidates.extend(extensible.iter().cloned());
        candidates.extend(Path::new("/tmp").canonicalize());
        let private = overlayable(&candidates);

        let is_private = |path: &Path| private.iter().any(|folder| path.starts_with(folder));
        let real = better_private
            .iter()
            .filter_map(|folder| folder.canonicalize().ok());
        shared.extend(real.filter(|folder| !is_private(folder)));
        extensible.retain(|folder| !private.contains(folder) && has_few_entries(folder));
        Self {
            shared,
            private,
            extensible,
        }
    }

    /// Before the run's own rules, which may guard parts of these.
    pub fn share_caches(&self, rules: &mut Rules) {
        for folder in &self.shared {
            rules.set(folder, Permission::Writable);
        }
    }

    /// After the run's own rules, since work in its `scope` must never be private, and so be lost.
    pub fn make_the_rest_private(&self, rules: &mut Rules, scope: &[&Path]) {
        let private = self.private.iter().zip(repeat(Permission::Private));
        let extensible = self.extensible.iter().zip(repeat(Permission::Extensible));
        for (folder, permission) in private.chain(extensible) {
            let is_spoken_for = rules.names(folder)
                || rules.permission_for(folder) != Permission::ReadOnly
                || rules.substitute_for(folder).is_some()
                || scope.iter().any(|root| folder.starts_with(root));
            if !is_spoken_for {
                rules.set(folder, permission);
            }
        }
    }
}

fn has_few_entries(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.nth(MOST_ENTRIES).is_none())
}

fn common_folders(environment: &Environment) -> Vec<PathBuf> {
    let prepare = |name: &&str| {
        let folder = caches::locate(name, environment);
        fs::create_dir_all(&folder).ok()?;
        folder.canonicalize().ok()
    };
    COMMON_FOLDERS.iter().filter_map(prepare).collect()
}

fn dot_folders(home: &Path) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::new();
    let home = home.canonicalize().unwrap_or_default();
    for entry in fs::read_dir(home).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), file_name(&entry.path()));
        if name.starts_with('.')
            && !NEVER_PRIVATE.contains(&name.as_str())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !is_repository(&path)
        {
            folders.insert(path);
        }
    }
    folders
}

fn is_repository(folder: &Path) -> bool {
    is_bare_repository(folder) || folder.join(".git").exists()
}

/// An overlay needs bubblewrap 0.11, and fails on some file systems and over other mounts.
fn overlayable(folders: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    struct Finding {
        mounts: String,
        tried: BTreeSet<PathBuf>,
        working: BTreeSet<PathBuf>,
    }
    static LAST: Mutex<Option<Finding>> = Mutex::new(None);

    let Ok(mounts) = fs::read_to_string("/proc/self/mountinfo") else {
        return BTreeSet::new();
    };
    let mut last = lock(&LAST);
    last.take_if(|last| last.mounts != mounts || last.tried != *folders);
    let finding = last.get_or_insert_with(|| {
        let mut working = folders.clone();
        working.retain(|folder| !has_mount_below(folder, &mounts));
        if !can_be_private(&working) {
            working.retain(|folder| can_be_private([folder]));
        }
        Finding {
            mounts,
            tried: folders.clone(),
            working,
        }
    });
    finding.working.clone()
}

/// An overlay would hide such a mount, where it does not fail.
fn has_mount_below(folder: &Path, mounts: &str) -> bool {
    let mut places = mounts.lines().filter_map(|line| line.split(' ').nth(4));
    places.any(|place| {
        let place = PathBuf::from(place.replace("\\040", " "));
        place != folder && place.starts_with(folder)
    })
}

fn can_be_private<'a>(folders: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let mut rules = Rules::default();
    for folder in folders {
        rules.set(folder, Permission::Private);
    }
    let trial = Program::new(bubblewrap::prefix(&rules, Path::new("/")));
    let output = trial.args(["/bin/sh", "-c", ":"]).probe();
    output.is_ok_and(|output| output.success)
}
